# Rounds of every kind of work. Each callback has a slot, which it must fill exactly once.
let seconds = 600

fn triangle(n) {
  let sum = 0
  for i in 0..n { sum += i }
  return {sum: sum}
}

let server = listen 0 as socket {
  on socket.data as chunk { write socket, chunk { } }
}

fn start_round(slots, done) {
  let left = 0
  fn expect() {
    let slot = push(slots, 0) - 1
    left += 1
    return fn() {
      slots[slot] += 1
      left -= 1
      if left == 0 { done() }
    }
  }
  for i in 0..50 {
    let fired = expect()
    timeout i % 4 { fired() }
    let never = timeout 1 + i * 997 { throw "a cancelled timer ran" }
    cancel never

    let settled = expect()
    let cycle = deferred()
    cycle.back = cycle
    cycle.promise.then as value { if value.back == cycle { settled() } }
    immediate { tick { cycle.resolve(cycle) } }
    # One that never settles, and refers to itself.
    let stuck = deferred()
    stuck.promise.then { stuck.resolve(stuck) }
  }
  for i in 0..5 {
    let was_read = expect()
    read "../programs/kilobyte.txt" as text { if len(text) == 1024 { was_read() } }
    let worked = expect()
    work triangle(100) as result { if result.sum == 4950 { worked() } }
    let echoed = expect()
    let closed = expect()
    connect server.port as socket {
      write socket, "ping" { }
      on socket.data as chunk {
        if str(chunk) == "ping" { echoed() }
        end(socket)
      }
      on socket.close { closed() }
    }
  }
}

async fn soak() {
  let rounds = 0
  while now() < seconds * 1000 {
    let slots = []
    let round = deferred()
    start_round(slots, round.resolve)
    await round.promise
    await sleep(10)
    for count in slots { if count != 1 { throw "a callback ran " + count + " times" } }
    rounds += 1
  }
  close(server)
  log rounds, "rounds"
}
on server.listening { soak() }
