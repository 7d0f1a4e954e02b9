# Two updates read a file and write it back. `evloop test` finds the order that loses one.

async fn addOne(path) {
  let count = num(await readFile(path))
  await writeFile(path, str(count + 1))
}

test "a later update sees the earlier" {
  await writeFile("count.txt", "0")
  let first = addOne("count.txt")
  await sleep(20)
  await all([first, addOne("count.txt")])
  assertEqual(await readFile("count.txt"), "2")
}
