let whole = toChunk("a☕b\n☕")
let head = slice(whole, 0, 2)
let tail = slice(whole, 2)
log len(whole), whole[0], whole[99], head, concat(head, tail), typeOf(tail), [head]
log toChunk([head, tail, "é", 33]), len(toChunk([])), concat(toChunk(""), "x")
log indexOf(whole, "☕"), indexOf(whole, "☕", 2), indexOf(whole, 10), indexOf(whole, tail), indexOf(whole, "a", -2)
log includes(whole, "b\n"), indexOf(whole, "", 99), indexOf(whole, "", -1)
for part in [256, 0.5, nil, [1]] {
  try { toChunk([part]) } catch as problem { log problem }
}

# An offset counts as for `slice`, in lists and strings too.
log indexOf([1, 2, 1], 1, 1), indexOf([1, 2, 1], 1, -1), indexOf([1, 2, 1], 2, 9), indexOf([1], 1, 0 / 0)
log indexOf("a😀a😀", "a", 1), indexOf("a😀a😀", "😀", 2), indexOf("a😀a", "", 2), indexOf("abc", "a", -2)
