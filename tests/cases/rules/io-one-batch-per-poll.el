# A request made in a pool callback is never delivered in the same poll phase, however soon it completes.
# A read of a missing file stands in for fs.stat: each is one round trip.
read "missing.txt" { } catch {
  log "outer"
  read "missing.txt" { } catch { log "inner" }
  immediate { log "immediate" }
  busy 10
}
