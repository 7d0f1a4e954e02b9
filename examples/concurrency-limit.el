# Five downloads, at most two at a time: each worker takes the next job when its own is done.
async fn mapLimited(items, limit, action) {
  let results = []
  async fn worker() {
    while len(results) < len(items) {
      let index = push(results, nil) - 1
      results[index] = await action(items[index])
    }
  }
  let workers = []
  for i in 0..limit { push(workers, worker()) }
  await all(workers)
  return results
}

async fn download(file) {
  log "start", file.name
  await sleep(file.ms)
  log "done ", file.name
  return file.name
}

let files = [
  {name: "video", ms: 200},
  {name: "icon", ms: 40},
  {name: "page", ms: 80},
  {name: "photo", ms: 160},
  {name: "font", ms: 40},
]
mapLimited(files, 2, download).then as names { log "in the order asked:", names }
