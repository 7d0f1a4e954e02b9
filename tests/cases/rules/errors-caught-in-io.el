# A handled throw in an I/O callback skips its drain; only Node 18 to 24 always drain again as check begins.
# A read of a missing file stands in for fs.stat: each is one round trip.
on uncaughtException as error { log "caught", error.message }
immediate {
  read "missing.txt" { } catch {
    immediate { log "immediate" }
    tick { log "tick" }
    throw error("a")
  }
}
