for text in ["12", " 12\n", "", "  ", "-1.5e2", "+3", ".5", "5.", ".", "1e", "0x1F", "-0x1F", "0b101", "0o17", "017", "1_000",
  "12px", "1 2", "Infinity", "-Infinity", "infinity", "inf", "NaN", "1e999", "\u{a0}7\u{FEFF}", "\u{85}7", "٣"] {
  log [text], num(text)
}
log num(nil), num(true), num(false), num(2.5), 1 / num("-0")

for n in [2.7, -2.7, 4, 0.25, 1e21, 1 / 0, 0 / 0] { log n, floor(n), abs(n), sqrt(n) }
log 1 / floor(-0), 1 / abs(-0), 1 / sqrt(-0)
log min(1, 2), max(1, 2), min(-1, -2), min(1, 0 / 0), max(0 / 0, 1), 1 / min(0, -0), 1 / max(-0, 0)

let inRange = true
let first = random(); let varies = false
for i in 0..50 {
  let n = random()
  inRange = inRange && n >= 0 && n < 1
  varies = varies || n != first
}
log inRange, varies

let start = now()
busy 3
log start >= 0, start == floor(start), now() - start >= 2
busy 0; busy -1
