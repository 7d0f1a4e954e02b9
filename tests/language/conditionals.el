fn sign(n) { return n < 0 ? "minus" : n == 0 ? "zero" : "plus" }
log sign(-1), sign(0), sign(1)
for value in [nil, false, 0, 0 / 0, "", "0", [], {}] { log value ? "yes" : "no" }

fn say(value) { log "evaluated", value; return value }
log say(0) ? say(1) : say(2) ? say(3) : say(4)
log true ? false ? 1 : 2 : 3, (true ? 0 : 1) ? "a" : "b", 1 + (nil ? 1 : 2), nil || 1 ? "c" : "d"
log {k: true ? nil : 1, nil: false ? 1 : {true: 2}}
log (true ? fn() { return "called" } : len)()

fn swap(a, b) {
  a = b ? [a, b] : a
  return a
}
log swap(1, 2), swap(1, nil)

let size = 12
log size > 10
  ? "large"
  : "small"
timeout size > 10 ? 1 : 2 { log "timeout" }
async fn pick(flag) { return 1 + ((await flag) ? await 10 : await 20) }
all([pick(true), pick(false)]).then as both { log both }
