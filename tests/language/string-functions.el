fn attempt(f) { try { log f() } catch as problem { log problem } }
log [trim(" \t\n a b\u{a0}\u{feff}"), trim("\u{85}"), upper("straße é"), lower("ÉΣ ΑΣ İ")]
log startsWith("abc", "ab"), startsWith("abc", "b"), endsWith("abc", ""), endsWith("é", "e")
log indexOf("\u{1F600}éa", "a"), indexOf("abc", ""), indexOf("abc", "x"), includes("abc", "bc")
log replace("a.b.c", ".", "$&"), replace("aaa", "aa", "b"), replace("a\u{1F600}b", "", "-"), [replace("", "", "x")]
log [repeat("ab", 3), repeat("ab", 0), repeat("", 1e9)]
log [padStart(7, 3, "0"), padEnd("a", 6, "xy"), padStart("long", 2), padEnd(nil, 4.9), padStart("a", 5, "")]
log [padStart("a", 4, "\u{1F600}"), padEnd([1], -1), padEnd("é", 0 / 0)]
attempt(fn() { return trim(1) })
attempt(fn() { return upper(nil) })
attempt(fn() { return startsWith("a", 1) })
attempt(fn() { return includes("a", 1) })
attempt(fn() { return replace("a", "a", 1) })
attempt(fn() { return repeat("a", -1) })
attempt(fn() { return repeat("a", 1.5) })
attempt(fn() { return padStart("a", "3") })
attempt(fn() { return padEnd("a", 3, 0) })
