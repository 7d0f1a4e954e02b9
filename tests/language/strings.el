log "a\tb", 'it\'s', "say \"hi\"", "back\\slash", "two\nlines", "\u{41}\u{e9}"
log ["\n", "\r", "\t", "\0", "\\", "\"", "'", "\u{8}", "\u{c}", "\u{1f}", "\u{7f}", "/"]
log "%s %d %%", 1, "${x} `y` $"
log "%% alone"
log "", "", "after two empty strings"

let word = "schedule"
log len(word), len(""), word[0], word[7], word[8], word[-1], word[1.5]
log [slice(word, 2), slice(word, 2, 5), slice(word, -3), slice(word, 5, 2), slice(word, 0, 99), slice("", 0)]
log split("a,b,,c,", ","), split("abc", ""), split("", ","), split("", ""), split("abc", "x"), split("aaa", "aa")
log join(split("a--b--c", "--"), "+")

let built = ""
for i in 0..200 { built += i % 10 }
let before = built
built += "end"
log len(before), len(built), built[199], slice(built, -6), slice(before, -3)
