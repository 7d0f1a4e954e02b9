# An interval's next period counts from just before its callback; Node 10 moves it if the callback overran.
let count = 0
let beat = interval 10 {
  count += 1
  log "interval", count
  if count == 2 {
    cancel beat
    return
  }
  timeout 20 { log "timeout, due 20 after the start" }
  busy 30
}
