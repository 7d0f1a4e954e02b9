# Calls that wait at one `await` trade their registers. Each must get its own back, however many it has.
async fn narrow(name) {
  for i in 0..3 { log name, await i }
}
async fn wide(a) {
  let b = a + 1; let c = a + 2; let d = a + 3; let e = a + 4; let f = a + 5; let g = a + 6
  let h = a + 7; let j = a + 8; let k = a + 9; let m = [a]
  for i in 0..3 {
    k += await i
    log a, b, c, d, e, f, g, h, j, k, m[0]
  }
}
fn capturing(name) {
  return async fn() {
    for i in 0..3 { log name, await resolve(i) }
  }
}
# The second `await` needs more room than the first.
async fn growing(name) {
  for round in 0..2 {
    await nil
    for i in 0..2 { log name, round, [i, name, await i] }
  }
}
async fn main() {
  await all([narrow("a"), narrow("b"), narrow("c")])
  await all([wide(0), wide(100), wide(200)])
  await all([capturing("x")(), capturing("y")()])
  await all([growing("p"), growing("q"), narrow("r")])
}
main()
