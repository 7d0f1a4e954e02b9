# A delay that is not a number from 1 to 2^31-1 becomes 1 and joins the 1 ms list; strings are converted.
timeout 1 { log "one" }
timeout 0 { log "zero" }
timeout -5 { log "negative" }
timeout 0 / 0 { log "NaN" }
timeout nil { log "missing" }
timeout 2147483648 { log "too large" }
timeout 0.5 { log "half" }
timeout "30" { log "string 30" }
timeout "soon" { log "word" }
