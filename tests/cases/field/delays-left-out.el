# Timers and an interval with no delay given, mixed with immediates and a tick queued from an immediate.
let left = 3
let bell = interval nil {
  if left > 0 {
    left -= 1
    log "钟声，还剩", left
  } else {
    cancel bell
  }
}
immediate {
  tick { log "插队的客人" }
  log "一号窗口"
}
immediate { log "二号窗口" }
timeout nil { log "打烊" }
tick { log "取号" }
log "开门"
