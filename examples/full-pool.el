# The pool has four threads, so the fifth job waits for one of the first four to end.
fn hold(ms) { busy ms }

for job in 1..6 {
  work hold(100 + 10 * job) { log "job", job, "ended after about", floor(now() / 100) * 100, "ms" }
}
