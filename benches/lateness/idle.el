# Beats every 10 ms, with nothing else to do.
let beats = 0
let beat = interval 10 {
  log "beat"
  beats += 1
  if beats == 320 { exit() }
}
