# Promise.race with a deadline does not cancel the slow job, which still finishes and holds the process open.
fn withDeadline(job, ms) {
  let deadline = deferred()
  let handle = timeout ms { deadline.reject(error("too slow")) }
  return race([deadline.promise, job]).then as value {
    cancel handle
    return value
  }
}

fn bake(name, ms) {
  let baked = deferred()
  timeout ms {
    log "out of the oven:", name
    baked.resolve(name)
  }
  return baked.promise
}

async fn serve() {
  try {
    log "served", await withDeadline(bake("scone", 5), 30)
    log "served", await withDeadline(bake("loaf", 60), 30)
  } catch as problem {
    log "gave up:", problem.message
  } finally {
    log "kitchen closed"
  }
}

serve()
