# Request deadlines: 3,000,000 timers of 50,000 different delays, 100,000 pending, none fires.
let pending = []
fn expired() { log "expired" }
for i in 0..100_000 { push(pending, timeout 60_000 { expired() }) }
for i in 0..3_000_000 {
  let slot = i % 100_000
  cancel pending[slot]
  pending[slot] = timeout 60_000 + i * 7919 % 50_000 { expired() }
}
for timer in pending { cancel timer }
log len(pending)
