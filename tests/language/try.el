try { log "body" } catch { log "unreached" }
try { throw 1; log "unreached" } catch { log "caught without a name" }
try { log "body" } finally { log "finally" }
try { try { throw "inner" } finally { log "on the way out" } } catch as problem { log problem }
try { try { throw "first" } catch as problem { throw problem + ", second" } finally { log "between" } } catch as problem { log problem }
try { try { throw "lost" } finally { throw "replaced" } } catch as problem { log problem }
try {
  try { throw "kept" } finally { try { throw "passing" } catch as problem { log problem } }
} catch as problem { log problem }

fn descend(n) {
  try { if n == 0 { throw "bottom" }; descend(n - 1) } finally { log "leaving", n }
}
try { descend(2) } catch as problem { log problem }

fn fail() { throw "failed" }
fn partial() {
  let value = "old"
  try { value = [1, 2, fail()] } catch { log value }
  try { value = "new"; value = value + "er" + fail() } catch { log value }
  try { value = value && fail() } catch { log value }
}
partial()

fn resultIsFixed() {
  let n = 1
  try { return n } finally { n = 2 }
}
log resultIsFixed()

# A handler that was left by a jump no longer catches.
fn leftBehind() {
  for i in 0..2 { try { if i == 0 { continue }; break } catch { log "unreached" } }
  fn() { try { return } catch { log "unreached" } }()
  throw "escapes"
}
try { leftBehind() } catch as problem { log problem }

# Nor does one around the code that scheduled the thrower.
try { then { throw "later" }.catch as problem { log problem } } catch { log "unreached" }
