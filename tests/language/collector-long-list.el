# New objects that only a long, old list keeps alive, stored one at a time and in bursts.
let slots = []
for i in 0..600 { push(slots, nil) }
let block = "x"
for i in 0..18 { block += block }

fn makeGarbage() {
  for i in 0..20 { slice(block + i, 1) }
  for i in 0..600 { let filler = {round: -1, text: "filler " + i} }
}

for round in 0..4 {
  let count = round % 2 == 0 ? 600 : 7
  for i in 0..count { slots[i] = {round: round, text: "item " + i} }
  makeGarbage()
  let rounds = 0
  let letters = 0
  for item in slots {
    rounds += item.round
    letters += len(item.text)
  }
  log rounds, letters, slots[6].text, slots[599].text
}
