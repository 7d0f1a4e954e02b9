fn table(a, b) { log [a, b], a < b, a <= b, a > b, a >= b, a == b, a != b }
table(1, 2); table(2, 2); table(3, 2); table(0, -0); table(0 / 0, 1); table(0 / 0, 0 / 0); table(-1 / 0, 1 / 0)
table("a", "b"); table("a", "a"); table("", "a"); table("B", "a"); table("10", "9"); table("ab", "a")

# A comparison with NaN is false in a condition too, so it cannot be turned round.
let nan = 0 / 0
if nan < 1 { log "less" } else if nan >= 1 { log "not less" } else if nan <= nan { log "same" } else { log "unordered" }
if !(nan > 1) { log "not greater" }
while nan < 1 { log "unreached" }

let list = []; let record = {}; let action = fn() { }
let values = [nil, false, true, 0, 1, "", "0", "1", list, [], record, {}, action, fn() { }, len, push]
for a in values {
  let row = ""
  for b in values { row += a == b && "=" || "." }
  log row
}
log "ab" == "a" + "b", "12" == str(12), slice("xab", 1) != "ab", len == len
log 1 < 2 == true, 1 + 1 == 2 != false
