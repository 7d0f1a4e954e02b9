# A delay of 0 counts as 1, and a shorter timer set later does not always overtake a longer one.
timeout 4 { log "north, asked for 4" }
timeout 3 { log "east, asked for 3" }
timeout 1 { log "south, asked for 1" }
timeout 0 { log "west, asked for 0" }
