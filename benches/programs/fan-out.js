// 100,000 messages on 20 topics, each with 25 subscribers. A message is done when all have answered.
const topics = {};
const accounts = [];

function subscribe(topic, handler) {
  if (!topics[topic]) topics[topic] = [];
  topics[topic].push(handler);
}

// Each handler is called in an immediate of its own, so that a slow one does not hold up the publisher.
function publish(message) {
  const handlers = topics[message.topic];
  const done = Promise.withResolvers();
  let left = handlers.length;
  for (const handler of handlers) {
    setImmediate(() => {
      handler(message).then(() => {
        left -= 1;
        if (left === 0) done.resolve();
      });
    });
  }
  return done.promise;
}

async function publisher(first) {
  for (let id = 0; id < 2000; id++)
    await publish({ topic: "orders." + ((first + id) % 20), id, amount: id % 97 });
}

for (let i = 0; i < 500; i++) {
  const account = { seen: 0, total: 0 };
  accounts.push(account);
  subscribe("orders." + (i % 20), async (message) => {
    account.seen += 1;
    account.total += message.amount;
  });
}
const publishers = [];
for (let i = 0; i < 50; i++) publishers.push(publisher(i));
Promise.all(publishers).then(() => console.log(accounts[499].seen, accounts[499].total));
