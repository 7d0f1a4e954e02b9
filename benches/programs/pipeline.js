// 8 pipelines of three stages, joined by queues of 16. A stage waits while the next queue is full.
const nextImmediate = () => new Promise((resolve) => setImmediate(resolve));
const channel = () => ({ items: [], reader: null, writer: null });

async function send(queue, item) {
  while (queue.items.length >= 16) {
    queue.writer = Promise.withResolvers();
    await queue.writer.promise;
  }
  queue.items.push(item);
  const reader = queue.reader;
  if (reader) {
    queue.reader = null;
    reader.resolve();
  }
}

async function receive(queue) {
  while (queue.items.length === 0) {
    queue.reader = Promise.withResolvers();
    await queue.reader.promise;
  }
  const writer = queue.writer;
  if (writer) {
    queue.writer = null;
    writer.resolve();
  }
  return queue.items.shift();
}

async function produce(output, count) {
  for (let id = 0; id < count; id++) await send(output, { id, size: id % 1500 });
  await send(output, null);
}

async function transform(input, output) {
  let row = await receive(input);
  while (row) {
    if (row.size > 100) await send(output, { id: row.id, size: row.size + 40, kind: row.id % 4 });
    row = await receive(input);
  }
  await send(output, null);
}

// The slow stage: it gives up a turn of the loop for each batch, as a write would.
async function store(input) {
  let bytes = 0;
  let rows = 0;
  let row = await receive(input);
  while (row) {
    bytes += row.size;
    rows += 1;
    if (rows % 50 === 0) await nextImmediate();
    row = await receive(input);
  }
  return bytes;
}

const stores = [];
for (let i = 0; i < 8; i++) {
  const raw = channel();
  const cooked = channel();
  produce(raw, 100000);
  transform(raw, cooked);
  stores.push(store(cooked));
}
Promise.all(stores).then((bytes) => console.log(bytes.length, bytes[7]));
