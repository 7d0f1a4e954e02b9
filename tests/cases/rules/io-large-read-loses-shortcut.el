# Node 26 reads up to 512 KiB in one round trip; one byte more and an immediate always comes first.
let half = "x"
for i in 0..19 { half += half }
fn contest(text, next) {
  write "large-read.tmp", text {
    immediate {
      read "large-read.tmp" {
        log "read", len(text)
        immediate { next() }
      }
      immediate { log "immediate" }
      busy 10
    }
  }
}
contest(half, fn() { contest(half + "x", fn() { remove "large-read.tmp" { } }) })
