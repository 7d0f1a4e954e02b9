#!/usr/bin/env evloop
# Prints the commonest words of files and folders, or of standard input:  TOP=5 ./main.el notes

import { commonest, countInto, countPath } from "./words.el"

let counts = newMap()

while len(args()) == 0 {
  let line = await readLine()
  if line == nil { break }
  countInto(counts, line)
}

for path in args() {
  try {
    await countPath(counts, path)
  } catch as problem {
    logError(`cannot count ${path}: ${problem.code}`)
    exitCode(1)
  }
}

for entry in commonest(counts, num(env("TOP") || 10)) {
  log padStart(entry[1], 7), entry[0]
}
