async fn main() {
  let text = await readFile("unicode.txt")
  log len(text), split(text, "\n")
  log [await readFile("empty.txt"), await readFile("invalid-utf8.txt")]
  for path in ["missing.txt", "unicode.txt/below", ""] {
    try { await readFile(path) } catch as problem { log problem, problem.code, keys(problem) }
  }
  try { await readFile(".") } catch as problem { log problem.code }

  let error = "outer error"; let problem = "outer problem"
  log read "unicode.txt" as again {
    log again == text, error, problem
    read "missing.txt" as text { log "unreached" } catch as problem {
      log problem.name, problem.code, len(text)
      read "empty.txt" { log "no name", error }
    }
  } catch as problem { log "unreached" }
}
main()
