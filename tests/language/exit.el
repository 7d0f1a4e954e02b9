# `exit` is not an error: no catch or finally block runs, and no queued work.
on beforeExit { log "unreached" }
on exit as code { log "exit", code }
exitCode(3)
async fn main() {
  await nextImmediate()
  tick { log "unreached" }
  then { log "unreached" }
  try { for i in 0..2 { log i; exit(0) } } catch { log "unreached" } finally { log "unreached" }
}
main()
