let name = "world"
log `hello ${name}, ${1 + 2} ${nil} ${[1, "a"]} ${{k: "v"}} ${error("why")} ${len} ${-0}`
log `${1}${2}`, len(``), `{name} $name $ {name} \${name} \` \\ \u{e9}\t"'`
log "${name} {name} `", '${name}'
log `outer ${`inner ${name + "}"}`} ${map([1, 2], fn(n) { return `<${n}>` })}`
log `two
  lines ${
  name # a comment
}`

# Each value is printed when its turn comes.
let list = []
log `${list} ${push(list, 1)} ${list}`
fn twice(text) {
  text = `${text}-${text}`
  return text
}
log twice("a"), `${name}`[0], `${1}` == "1"
