# As try-jumps, with the function suspended in every block.
let ways = ["end", "break", "continue", "return", "throw", "reject"]

async fn leave(inTry, inCatch, inFinally, steps) {
  for round in [0, 1] {
    try {
      push(steps, await "try")
      if inTry == "break" { break }
      if inTry == "continue" { continue }
      if inTry == "return" { return await "from try" }
      if inTry == "throw" { throw await "thrown in try" }
      if inTry == "reject" { await reject("rejected in try") }
    } catch as problem {
      await nil
      push(steps, problem)
      if inCatch == "break" { break }
      if inCatch == "continue" { continue }
      if inCatch == "return" { return "from catch" }
      if inCatch == "throw" { throw "thrown in catch" }
      if inCatch == "reject" { await reject("rejected in catch") }
    } finally {
      push(steps, await resolve("finally"))
      if inFinally == "break" { break }
      if inFinally == "continue" { continue }
      if inFinally == "return" { return "from finally" }
      if inFinally == "throw" { throw "thrown in finally" }
      if inFinally == "reject" { await reject("rejected in finally") }
    }
    push(steps, "after")
  }
  return "from the end"
}

async fn returnsRejection() { try { return reject("not caught inside") } catch { return "unreached" } }
async fn awaitsRejection() { try { return await reject("caught inside") } catch as problem { return problem } }
async fn holds(value) { try { return [value] } finally { await nextImmediate() } }

async fn main() {
  for inTry in ways {
    for inCatch in inTry == "reject" && ways || ["end"] {
      for inFinally in ways {
        let steps = []
        try { push(steps, await leave(inTry, inCatch, inFinally, steps)) } catch as problem { push(steps, problem) }
        log inTry, inCatch, inFinally + ":", join(steps, ", ")
      }
    }
  }
  log await allSettled([returnsRejection(), awaitsRejection()])
  log await all([holds(1), holds(2)])
}
main()
