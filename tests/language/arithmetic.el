log 1 + 2 * 3, (1 + 2) * 3, 10 - 3 - 2, 10 - (3 - 2), 24 / 4 / 2, 24 / (4 / 2), 2 * 7 % 4, 2 * (7 % 4)
log -2 * -3, - -2, 1 - -1, -(1 + 2), 7 / 2

# The same operations on values that are not known before the run.
fn table(a, b) { log a, b, ":", a + b, a - b, a * b, a / b, a % b, -a }
for pair in [[7, 3], [-7, 3], [7, -3], [5.5, 2], [1, 0], [0, 0], [1 / 0, 2], [2, 1 / 0], [-2147483648, -1], [1e18, 7]] {
  table(pair[0], pair[1])
}

# Only division shows the sign of a zero.
fn signs(zero, four) { log 1 / -zero, 1 / (zero * -1), 1 / (-four % 2), 1 / (four % -2), 1 / (zero - zero) }
signs(0, 4)

let n = 10
n += 5; log n
n -= 3; log n
n *= 2; log n
n /= 16; log n
n %= 1; log n
n += "!"; log n
log 1 + 2 + "3" + 4 + 5, "a" + nil, true + "b", "c" + [1, "d"], {e: "f"} + "", "" + fn() { }, "" + error("g")

# A remainder by a constant is worked out in several ways, by the size and the sign of each side.
fn remainders(x) { log x % 1, x % 3, x % 49, x % -7, x % 0, x % 100_000, x % -100_000, x % 2_147_483_647, 1 / (x % 7) }
for x in [0, -0, 49, 98, -49, 2.5, 300_000, 1_125_899_906_842_623, 1_125_899_906_842_624, 9_007_199_254_740_991] {
  remainders(x)
}
