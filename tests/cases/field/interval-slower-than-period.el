# An interval whose callback outlasts its period is due again at once, yet other callbacks get a turn.
let round = 0
let drum = interval 10 {
  let began = now()
  round += 1
  log "beat", round
  while now() - began < 15 { }
  immediate { log "echo", round }
  if round >= 3 { cancel drum }
}

timeout 32 { log "cymbal after", round, "beats" }
