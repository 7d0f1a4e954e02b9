for value in [nil, false, true, 0, -0, 0 / 0, 1, -1, "", " ", "0", [], {}, fn() { }, error("")] {
  let branch = "else"
  if value { branch = "if" }
  log [value, !value, !!value, value && "and", value || "or", branch]
}

fn noisy(value) { log "evaluated", value; return value }
log noisy(0) && noisy(1)
log noisy(2) || noisy(3)
log noisy(nil) || noisy(4) && noisy(false) || noisy(5)
log (noisy(6) || noisy(7)) && noisy(8)
if noisy(0) || !noisy(0) && noisy(9) { log "taken" }
if !(noisy(1) && noisy(0)) { log "negated" }

fn overwrite(a, b) {
  a = b && a
  b = nil || [b, a]
  return b
}
log overwrite(1, 2), overwrite(1, 0)
