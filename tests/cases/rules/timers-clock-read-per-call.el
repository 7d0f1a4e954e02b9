# Every setTimeout reads the clock afresh, so time spent blocking counts against a later, shorter timer.
timeout 10 { log "10 ms, set early" }
busy 15
timeout 1 { log "1 ms, set late" }
