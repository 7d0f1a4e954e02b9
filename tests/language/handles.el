# Each step waits for the one before, so that none races another.
async fn main() {
  log tick { }, then { }

  let dropped = timeout 1 { log "unreached" }
  cancel dropped; cancel dropped; cancel nil
  refresh dropped
  await sleep(1)

  let skipped
  let first = immediate { log "first immediate"; cancel skipped; cancel first }
  skipped = immediate { log "unreached" }
  await nextImmediate()

  # The handles of finished work stay harmless, whatever is scheduled afterwards.
  immediate { log "not cancelled by an old handle" }
  cancel first; unref first; ref skipped
  await nextImmediate()

  let done = deferred(); let beats = 0
  let beat = interval 1 {
    beats += 1
    log "beat", beats
    if beats == 3 { cancel beat; done.resolve() }
  }
  await done.promise

  let fired = timeout 1 { log "fired" }
  await sleep(1)
  refresh fired
  await sleep(1)
  cancel fired; refresh fired
  await sleep(1)

  let moved = timeout 2 { log "refreshed goes last" }
  timeout 2 { log "set later goes first" }
  refresh moved
  await sleep(2)

  for delay in [0, nil, true, false, "1", "", 1.9] { timeout delay { log "delay", [delay] } }
  await sleep(nil)

  let kept = timeout 2 { log "referenced again" }
  unref kept; unref kept; ref kept
  unref timeout 1_000_000 { log "unreached" }
  log kept == kept, kept == moved
}
main()
