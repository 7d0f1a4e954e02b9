# What is written and appended can be read, measured and removed.
let path = "round-trip.tmp"
append path, "made by append" {
  write path, "é" {
    append path, "+" {
      read "./" + path as text {
        log text
        stat path as info {
          log info
          write path, "" {
            read path as text {
              log [text]
              remove path { stat path { } catch as error { log error.message } }
            }
          }
        }
      }
    }
  }
}
