# Even after a spin long enough for a file read to finish, whether it beats an immediate depends on the Node version.
immediate { log "stamp" }
read "read-against-immediate-after-spin.el" { log "parcel" }
timeout 0 { log "doorbell" }
then { log "label" }
tick { log "tape" }

for n in 0..20_000_000 { }
