fn attempt(f) { try { log f() } catch as problem { log problem } }
let numbers = [0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 1.005, -0.001, 4503599627370497, 1e21, 0 / 0, -1 / 0]
for n in numbers { log ceil(n), trunc(n), round(n), 1 / round(n), round(n, 2), fixed(n, 0), fixed(n, 2) }
log fixed(0.1, 30), fixed(123.456, 1), fixed(5e-324, 100), fixed(-0, 1), fixed(999.995, 2)

let edges = [0, -0, 1, -1, 2, -2, 3, 0.5, -0.5, 1e308, 5e-324, 1 / 0, -1 / 0, 0 / 0]
for base in edges { log map(edges, fn(exponent) { return pow(base, exponent) }) }
for f in [exp, ln, log2, log10] { log map(edges, f) }
log pow(10, -5), pow(2, 53), pow(1.1, 20), pow(27, 1 / 3), pow(2, -1074), exp(709.7), exp(-745), log10(1000)

# Any difference in a last digit changes this.
let digest = 0
for i in 1..300 {
  let x = i * 0.37
  for n in [pow(x, i % 17 - 8.5), exp(x - 50), ln(x), log2(x), log10(x)] {
    digest = (digest * 31 + num(slice(replace(split(str(abs(n)), "e")[0], ".", ""), -6))) % 1_000_003
  }
}
log digest
attempt(fn() { return pow("2", 2) })
attempt(fn() { return pow(2, nil) })
attempt(fn() { return ln([]) })
attempt(fn() { return round(nil) })
attempt(fn() { return round(1, -1) })
attempt(fn() { return fixed(1, 101) })
attempt(fn() { return fixed(1, "2") })
attempt(fn() { return fixed("1", 2) })
