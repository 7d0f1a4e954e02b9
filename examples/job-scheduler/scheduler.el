# Runs jobs a few at a time, each after the jobs that it needs.

# Gives a function that runs an async function once one of `limit` places is free.
fn limiter(limit) {
  let free = limit
  let waiting = []
  return async fn(task) {
    if free > 0 {
      free -= 1
    } else {
      let turn = deferred()
      push(waiting, turn)
      await turn.promise
    }
    try {
      return await task()
    } finally {
      if len(waiting) > 0 { shift(waiting).resolve() } else { free += 1 }
    }
  }
}

async fn attempt(job, perform) {
  let tries = 0
  while true {
    tries += 1
    try {
      await perform(job, tries)
      return {state: "done", tries: tries}
    } catch as problem {
      if tries > (job.retries || 0) { return {state: "failed", tries: tries, reason: problem.message} }
    }
  }
}

# Gives the jobs in an order that has each after those it needs. It throws if there is none.
fn inOrder(jobs) {
  let byName = newMap(map(jobs, fn(job) { return [job.name, job] }))
  let ordered = newMap()
  fn place(name, path) {
    if includes(path, name) { throw error(`these jobs need each other: ${join(path, ", ")}`) }
    if !has(byName, name) { throw error(`there is no job called ${name}`) }
    if has(ordered, name) { return }
    for need in byName[name].needs || [] { place(need, concat(path, [name])) }
    ordered[name] = byName[name]
  }
  for job in jobs { place(job.name, []) }
  return values(ordered)
}

# Gives a map from each job's name to its result. `perform` gets a job and the number of the try.
export async fn runJobs(jobs, limit, perform) {
  let limited = limiter(limit)
  let promises = newMap()
  async fn run(job) {
    let earlier = await all(map(job.needs || [], fn(name) { return promises[name] }))
    if some(earlier, fn(result) { return result.state != "done" }) { return {state: "skipped", tries: 0} }
    return await limited(fn() { return attempt(job, perform) })
  }
  for job in inOrder(jobs) { promises[job.name] = run(job) }
  let results = newMap()
  for name, promise in promises { results[name] = await promise }
  return results
}

test "a job starts after the jobs that it needs have ended" {
  let ended = []
  let jobs = [{name: "link", needs: ["a", "b"], ms: 1}, {name: "a", ms: 5}, {name: "b", ms: 2}]
  await runJobs(jobs, 3, async fn(job) {
    assert(every(job.needs || [], fn(name) { return includes(ended, name) }), job.name)
    await sleep(job.ms)
    push(ended, job.name)
  })
  assertEqual(sort(ended), ["a", "b", "link"])
}

test "no more jobs run at once than the limit" {
  let running = 0
  let most = 0
  await runJobs(map([3, 1, 2, 1], fn(ms, i) { return {name: i, ms: ms} }), 2, async fn(job) {
    running += 1
    most = max(most, running)
    await sleep(job.ms)
    running -= 1
  })
  assertEqual(most, 2)
}

test "a job that keeps failing is given up, and what needs it is skipped" {
  let jobs = [{name: "fetch", retries: 2}, {name: "build", needs: ["fetch"]}]
  let results = await runJobs(jobs, 2, fn() { return reject(error("offline")) })
  assertEqual(results["fetch"], {state: "failed", tries: 3, reason: "offline"})
  assertEqual(results["build"].state, "skipped")
}

test "jobs that need each other are refused" {
  let jobs = [{name: "a", needs: ["b"]}, {name: "b", needs: ["a"]}]
  let message = await runJobs(jobs, 1, resolve).catch as problem { return problem.message }
  assertEqual(message, "these jobs need each other: a, b")
}
