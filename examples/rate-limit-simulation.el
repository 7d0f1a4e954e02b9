# A million requests reach a service through a token bucket. One that is refused backs off and tries again.
# That takes about three minutes, which virtual time does not wait for:
#
#   evloop run --virtual examples/rate-limit-simulation.el
let requests = 1_000_000
let bucket = {size: 100, perMs: 5.5, tokens: 100, filledAt: now()}
let mostTries = 5

# Lehmer's generator, so that every run draws the same numbers.
let seed = 1
fn uniform() {
  seed = seed * 48_271 % 2_147_483_647
  return seed / 2_147_483_647
}
fn exponential(mean) { return -mean * ln(uniform()) }

fn takeToken() {
  let time = now()
  bucket.tokens = min(bucket.size, bucket.tokens + (time - bucket.filledAt) * bucket.perMs)
  bucket.filledAt = time
  if bucket.tokens < 1 { return false }
  bucket.tokens -= 1
  return true
}

let latencies = []
let retries = 0
let dropped = 0
let done = deferred()

async fn request() {
  let start = now()
  let tries = 1
  while !takeToken() {
    if tries == mostTries { dropped += 1; return }
    await sleep(ceil(uniform() * 10 * pow(2, tries)))
    tries += 1
    retries += 1
  }
  await sleep(2 + round(exponential(8)))
  push(latencies, now() - start)
}

# Arrivals are random, at 8 a millisecond in the first 300 ms of each second and at 4 in the rest.
let began = now()
let due = 0
for i in 0..requests {
  due += exponential(due % 1000 < 300 ? 1 / 8 : 1 / 4)
  let early = due - (now() - began)
  if early >= 1 { await sleep(floor(early)) }
  request().then { if len(latencies) + dropped == requests { done.resolve() } }
}
await done.promise

sort(latencies)
fn percentile(p) { return latencies[ceil(len(latencies) * p / 100) - 1] }
log toJson({
  requests: requests,
  served: len(latencies),
  dropped: dropped,
  droppedShare: `${fixed(100 * dropped / requests, 2)}%`,
  retries: retries,
  seconds: round((now() - began) / 1000, 1),
  latencyMs: {
    mean: round(sum(latencies) / len(latencies), 2),
    p50: percentile(50),
    p90: percentile(90),
    p99: percentile(99),
    p999: percentile(99.9),
    max: percentile(100),
  },
}, 2)
