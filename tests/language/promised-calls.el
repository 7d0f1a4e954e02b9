log await writeFile("promised.tmp", "é"), await appendFile("promised.tmp", "b")
log await readFile("promised.tmp"), await statFile("promised.tmp"), (await statFile(".")).isDirectory
log await writeFile("promised.tmp", ""), await statFile("promised.tmp"), await removeFile("promised.tmp")
for call in [statFile, removeFile, fn(path) { return writeFile(path, "a") }, fn(path) { return appendFile(path, "") }] {
  try { await call("missing/promised.tmp") } catch as problem { log problem.code, problem.message }
}

fn fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
log await all(map([10, 5, 1], fn(n) { return runWork(fib, n) }))
log await allSettled([runWork(fn() { throw nil }), runWork(fn(a, b) { return [a, b] }, 1)])
log await runWork(fn() { return {then: fn(yes) { yes("adopted") }} })
log await all(map(["empty.txt", "empty.txt"], readFile))

fn attempt(f) { try { log f() } catch as problem { log problem } }
attempt(fn() { return writeFile(1, "a") })
attempt(fn() { return appendFile("promised.tmp", nil) })
attempt(fn() { return statFile([]) })
attempt(fn() { return removeFile(nil) })
attempt(fn() { return runWork("fib") })
