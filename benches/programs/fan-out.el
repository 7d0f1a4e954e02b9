# 100,000 messages on 20 topics, each with 25 subscribers. A message is done when all have answered.
let topics = {}
let accounts = []

fn subscribe(topic, handler) {
  if !topics[topic] { topics[topic] = [] }
  push(topics[topic], handler)
}

# Each handler is called in an immediate of its own, so that a slow one does not hold up the publisher.
fn publish(message) {
  let handlers = topics[message.topic]
  let done = deferred()
  let left = len(handlers)
  for handler in handlers {
    immediate {
      handler(message).then {
        left -= 1
        if left == 0 { done.resolve(nil) }
      }
    }
  }
  return done.promise
}

async fn publisher(first) {
  for id in 0..2000 { await publish({topic: "orders." + (first + id) % 20, id: id, amount: id % 97}) }
}

for i in 0..500 {
  let account = {seen: 0, total: 0}
  push(accounts, account)
  subscribe("orders." + i % 20, async fn(message) {
    account.seen += 1
    account.total += message.amount
  })
}
let publishers = []
for i in 0..50 { push(publishers, publisher(i)) }
all(publishers).then { log accounts[499].seen, accounts[499].total }
