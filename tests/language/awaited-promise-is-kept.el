async fn one() { return 1 }
async fn main() {
  let p = one()
  await p
  p.then as value { log value }
  let q = one()
  log await q, await q, q
  let r = one()
  let got = await r
  return r
}
main().then as value { log "main", value }
