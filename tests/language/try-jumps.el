# Every way out of a try block, against every way out of its catch and finally blocks.
let ways = ["end", "break", "continue", "return", "throw"]

fn leave(inTry, inCatch, inFinally, steps) {
  for round in 0..2 {
    try {
      push(steps, "try")
      if inTry == "break" { break }
      if inTry == "continue" { continue }
      if inTry == "return" { return "from try" }
      if inTry == "throw" { throw "thrown in try" }
    } catch {
      push(steps, "catch")
      if inCatch == "break" { break }
      if inCatch == "continue" { continue }
      if inCatch == "return" { return "from catch" }
      if inCatch == "throw" { throw "thrown in catch" }
    } finally {
      push(steps, "finally")
      if inFinally == "break" { break }
      if inFinally == "continue" { continue }
      if inFinally == "return" { return "from finally" }
      if inFinally == "throw" { throw "thrown in finally" }
    }
    push(steps, "after")
  }
  return "from the end"
}

for inTry in ways {
  for inCatch in inTry == "throw" && ways || ["-"] {
    for inFinally in ways {
      let steps = []
      try { push(steps, leave(inTry, inCatch, inFinally, steps)) } catch as problem { push(steps, problem) }
      log inTry, inCatch, inFinally + ":", join(steps, ", ")
    }
  }
}

# A jump runs the finally blocks that it leaves, and only those.
fn nested(way) {
  try {
    for item in ["a", "b"] {
      try {
        try {
          if way == "break" { break }
          if way == "continue" { continue }
          if way == "return" { return item }
          if way == "throw" { throw item }
        } finally {
          while true { try { break } finally { log way, item, "loop in finally" } }
        }
      } finally { log way, item, "middle" }
    }
    log way, "after the loop"
  } catch as problem { log way, "caught", problem } finally { log way, "outer" }
}
for way in ways { log nested(way) }

fn cancelledReturn() {
  try { return "kept" } finally {
    while true { try { return "dropped" } finally { break } }
  }
}
log cancelledReturn()
