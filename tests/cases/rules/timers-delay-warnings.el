# Overflow warns every time; Node 24+ also warns once for negative and once for NaN. Warnings are ticks.
on warning as warning { log warning.name }
tick { log "tick before" }
for round in 0..2 {
  timeout -1 { }
  timeout 0 / 0 { }
  timeout 2147483648 { }
  timeout 0 { }
  timeout nil { }
}
tick { log "tick after" }
