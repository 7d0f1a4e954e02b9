# Rejections are reported together, in order, at the end of a drain; Node 10 drains only after the batch.
on unhandledRejection as reason {
  log "unhandled", reason
  tick { log "tick", reason }
}
on rejectionHandled { log "handled late" }
let late
immediate {
  reject("a")
  late = reject("b")
}
immediate { late.catch { log "caught b" } }
