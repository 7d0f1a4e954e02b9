on exit as code { log "exit", code; tick { log "unreached" } }
on exit { log "second exit listener" }

on uncaughtException as problem { log "uncaught", problem }
on uncaughtException { log "second listener" }
on unhandledRejection as reason { log "unhandled", reason }
let late
on rejectionHandled as promise { log "handled late", promise == late }
on warning as warning { log warning.name }

let steps = [
  fn() { immediate { throw {any: "value"} } },
  fn() { immediate { nil.field } },
  fn() { immediate { late = reject("nobody listens") } },
  fn() { immediate { late.catch { } } },
  fn() { immediate { async fn() { await nil; throw error("async") }() } },
  fn() { read "missing.txt" { log "unreached" } },
  fn() { timeout 2147483648 { log "overflowed" } },
  fn() { on beforeExit { log "added meanwhile" }; immediate { } },
]
on beforeExit as code {
  log "beforeExit", code
  if len(steps) > 0 { shift(steps)() }
}
