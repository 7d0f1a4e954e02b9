#!/usr/bin/env evloop
# Runs the jobs of a plan, as many at once as JOBS says:  JOBS=2 ./main.el plan.json

import { runJobs } from "./scheduler.el"

if len(args()) != 1 {
  logError("usage: main.el PLAN")
  exit(2)
}

# A job of the plan only takes time, and fails as often as its `failures` says.
async fn perform(job, tries) {
  await sleep(job.ms)
  writeStderr(".")
  if tries <= (job.failures || 0) { throw error(`try ${tries} went wrong`) }
}

let plan = parseJson(await readFile(args()[0]))
let results = await runJobs(plan, num(env("JOBS") || 4), perform)
writeStderr("\n")

for name, result in results {
  let when = result.tries > 0 ? ` at try ${result.tries}` : ""
  log `${padEnd(name, 10)} ${result.state}${when}${result.reason ? ": " + result.reason : ""}`
  if result.state != "done" { exitCode(1) }
}
