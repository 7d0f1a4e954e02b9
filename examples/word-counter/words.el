# Counts words in any script that puts spaces between them.

let separators = split("\t\r\n.,;:!?()[]\"“”«»", "")

export fn wordsOf(text) {
  let spaced = reduce(separators, fn(text, mark) { return replace(text, mark, " ") }, lower(text))
  return filter(split(spaced, " "), len)
}

# Adds to a map from each word to its count.
export fn countInto(counts, text) {
  for word in wordsOf(text) { counts[word] = (counts[word] || 0) + 1 }
}

# Gives a `[word, count]` for each of the commonest. Equally common words are in the order of their letters.
export fn commonest(counts, most) {
  let byWord = sortBy(entries(counts), fn(entry) { return entry[0] })
  return slice(sortBy(byWord, fn(entry) { return -entry[1] }), 0, most)
}

# Counts a file, or all the files in and under a folder, which are read side by side.
export async fn countPath(counts, path) {
  if (await statFile(path)).isDirectory {
    await all(map(await listFolder(path), fn(name) { return countPath(counts, `${path}/${name}`) }))
  } else {
    countInto(counts, await readFile(path))
  }
}

test "case and punctuation make no difference" {
  assertEqual(wordsOf("Été, «été»!\r\nÉTÉ"), ["été", "été", "été"])
}

test "the commonest word comes first" {
  let counts = newMap()
  countInto(counts, "b c a c constructor")
  assertEqual(commonest(counts, 3), [["c", 2], ["a", 1], ["b", 1]])
}

# A test's files are only in memory.
test "the result does not depend on which file is read first" {
  await writeFile("one.tmp", "tea cake")
  await writeFile("two.tmp", "scone tea")
  let counts = newMap()
  await all([countPath(counts, "one.tmp"), countPath(counts, "two.tmp")])
  assertEqual(commonest(counts, 3), [["tea", 2], ["cake", 1], ["scone", 1]])
}
