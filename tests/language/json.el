fn attempt(f) { try { log f() } catch as problem { log problem } }
let value = {text: "a\"\\\n\0é\u{1F600}\u{7f}", numbers: [1, -0, 1e21, 0.1, 0 / 0, 1 / 0], none: nil, empty: [{}, []]}
log toJson(value)
log toJson(value, 2)
log toJson(nil), toJson("a"), toJson(true), toJson(error("why")), toJson({toJSON: 1, constructor: 2})
log parseJson(toJson(value, 10))
let shared = [1]
log toJson([shared, shared])

log parseJson(' {"b": 1, "2": 2, "1": [true, false, null], "b": 3, "__proto__": {}, "": "#", "#": 0}\r\n')
log parseJson('[0, -0, 1e999, 1E-2, 12.5e+1, 0.1234567890123456789, 123456789012345678901234567890]')
log parseJson('["\\u00e9\\ud83d\\ude00", "\\ud83d", "\\ude00\\ud83d\\n", "\\"\\\\\\/\\b\\f\\r\\t"]')
let faulty = [
  "", " ", "[", "[1,]", "[1 2]", "{", "{a: 1}", '{"a" 1}', '{"a":}', '{"a": 1,}', '{"a": 1]', "01", "1.", "1e",
  "-", "+1", ".5", "tru", "nil", "NaN", "'a'", '"a', '"a\n"', '"\\x"', '"\\u12"', '"\\u+123"', '"\\n\\', "1 1",
  '["\u{1F600}" \u{1F600}]', "\u{feff}1",
]
for text in faulty { attempt(fn() { return parseJson(text) }) }

fn nested(depth) { return repeat("[", depth) + repeat("]", depth) }
let deepest = parseJson(nested(1000))
log toJson(deepest) == nested(1000)
let ring = {}
ring.next = [ring]
attempt(fn() { return parseJson(nested(1001)) })
attempt(fn() { return toJson([deepest]) })
attempt(fn() { return toJson(ring) })
attempt(fn() { return toJson({f: len}) })
attempt(fn() { return toJson([resolve()]) })
attempt(fn() { return toJson(1, 11) })
attempt(fn() { return parseJson(1) })
