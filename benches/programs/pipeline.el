# 8 pipelines of three stages, joined by queues of 16. A stage waits while the next queue is full.
fn channel() { return {items: [], reader: nil, writer: nil} }

async fn send(queue, item) {
  while len(queue.items) >= 16 {
    queue.writer = deferred()
    await queue.writer.promise
  }
  push(queue.items, item)
  let reader = queue.reader
  if reader {
    queue.reader = nil
    reader.resolve(nil)
  }
}

async fn receive(queue) {
  while len(queue.items) == 0 {
    queue.reader = deferred()
    await queue.reader.promise
  }
  let writer = queue.writer
  if writer {
    queue.writer = nil
    writer.resolve(nil)
  }
  return shift(queue.items)
}

async fn produce(output, count) {
  for id in 0..count { await send(output, {id: id, size: id % 1500}) }
  await send(output, nil)
}

async fn transform(input, output) {
  let row = await receive(input)
  while row {
    if row.size > 100 { await send(output, {id: row.id, size: row.size + 40, kind: row.id % 4}) }
    row = await receive(input)
  }
  await send(output, nil)
}

# The slow stage: it gives up a turn of the loop for each batch, as a write would.
async fn store(input) {
  let bytes = 0
  let rows = 0
  let row = await receive(input)
  while row {
    bytes += row.size
    rows += 1
    if rows % 50 == 0 { await nextImmediate() }
    row = await receive(input)
  }
  return bytes
}

let stores = []
for i in 0..8 {
  let raw = channel()
  let cooked = channel()
  produce(raw, 100_000)
  transform(raw, cooked)
  push(stores, store(cooked))
}
all(stores).then as bytes { log len(bytes), bytes[7] }
