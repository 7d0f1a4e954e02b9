# 100 tasks that each call and await an async function 50,000 times.
async fn add(a, b) { return a + b }
async fn task() {
  let sum = 0
  for i in 0..50_000 { sum = await add(sum, i) }
  return sum
}
let tasks = []
for i in 0..100 { push(tasks, task()) }
all(tasks).then as sums { log len(sums), sums[99] }
