# Lengths and indexes count UTF-16 units, and half of a pair reads as U+FFFD.
let text = "aé世😀z"
log text, [text], len(text), len("😀"), len("e\u{301}"), "\u{1F600}" == "😀"
for i in 0..7 { log i, text[i] }
log text[3] == "\u{FFFD}", text[3] + text[4], len(text[3])
log [slice(text, 1, 3), slice(text, 3, 5), slice(text, 0, 4), slice(text, 4), slice(text, -3), slice(text, 4, 4)]
log split(text, ""), split(text, "😀"), split("é世é世é", "世")
log len(text + text), (text + "!")[6], len(join([text, text], "😀"))

# By UTF-16 units a pair sorts before U+FF5E; by code points it would sort after.
log "😀" < "\u{FF5E}", "😀" > "\u{D7FF}", "z" < "é", "😀" < "😁", "é" == "e\u{301}"
log len("\u{2028}"), {größe: "\u{a0}"}
