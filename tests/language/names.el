# Names that mean something in JavaScript, or to evloop, are ordinary variables and fields.
let größe = 1; let 数 = 2; let _hidden = 3
log größe + 数 + _hidden
let class = 1; let new = 2; let this = 3; let null = 4; let undefined = 5; let arguments = 6
log class, new, this, null, undefined, arguments, nil
let console = "c"; let process = "p"; let Promise = "P"; let require = "r"; let show = "s"; let Math = "M"
tick { log console, process, Promise, require, [show], Math, floor(1.5) }
then { log "then still works" }

fn shadowed() {
  let len = fn(x) { return "mine" }
  fn max(a) { return a }
  return [len([]), max(1, 2, 3)]
}
log shadowed(), len([]), max(1, 2)

let words = {if: 1, log: 2, then: 3, catch: 4, timeout: 5, nil: 6}
words.while = 7
log words, words.if + words.log + words.then + words.catch

let inherited = {}
log inherited.constructor, inherited.toString, inherited["__proto__"], inherited.length
inherited.constructor = 1; inherited["__proto__"] = 2; inherited["valueOf"] = 3
log inherited, inherited.valueOf, {toString: 4}

let i = 2
for i in 0..i { log "inner", i }
let items = [1, 2]
for items in items { log "item", items }
