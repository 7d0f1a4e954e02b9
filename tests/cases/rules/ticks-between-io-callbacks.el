# Every version drains after each I/O callback, even when several complete in one poll phase.
# A read of a missing file stands in for fs.stat: each is one round trip.
fn done() {
  log "stat"
  then { log "then" }
  tick { log "tick" }
}
read "missing.txt" { } catch { done() }
read "missing.txt" { } catch { done() }
busy 10
