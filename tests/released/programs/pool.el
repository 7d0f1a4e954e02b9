fn double(n) { return 2 * n }
work double(21) as answer { log answer }
stat "data.txt" { log "stat" }
immediate { log "immediate" }
