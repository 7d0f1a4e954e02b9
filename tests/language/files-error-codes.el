# Each failure has Node's code and message.
let calls = [
  fn(next) { write ".", "x" { } catch as error { next(error) } },
  fn(next) { append ".", "x" { } catch as error { next(error) } },
  fn(next) { write "missing/file", "x" { } catch as error { next(error) } },
  fn(next) { write "", "x" { } catch as error { next(error) } },
  fn(next) { write "missing/", "x" { } catch as error { next(error) } },
  fn(next) { stat "missing" { } catch as error { next(error) } },
  fn(next) { remove "missing" { } catch as error { next(error) } },
  fn(next) { remove "." { } catch as error { next(error) } },
  fn(next) { write "codes.tmp/below", "x" { } catch as error { next(error) } },
  fn(next) { stat "codes.tmp/below" { } catch as error { next(error) } },
  fn(next) { read "codes.tmp/" { } catch as error { next(error) } },
]
fn run() {
  if len(calls) == 0 { return remove "codes.tmp" { } }
  shift(calls)(fn(error) { log error.code, error.message; run() })
}
stat "." as info {
  log info.isFile, info.isDirectory
  write "codes.tmp", "" { run() }
}
