write "data.txt", "new" { }
read "data.txt" as text { log "read", len(text) }
