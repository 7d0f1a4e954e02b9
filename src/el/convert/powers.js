// Powers and logarithms, operation for operation as in `vm/library/powers.rs`. The rules of `helpers.js` apply.
/* global asNumber */
"use strict";

// Math.pow differs in the last digit between versions of Node. This one gives what evloop gives, on each.
function pow(base, exponent) {
  const size = Math.abs(asNumber("pow", base));
  if (asNumber("pow", exponent) === 2) return base * base;
  const isOrdinary = size !== 0 && size !== 1 && Number.isFinite(size) && Number.isFinite(exponent);
  if (!isOrdinary || (base < 0 && !Number.isInteger(exponent))) return Math.pow(base, exponent);
  const natural = wideLn(size);
  const rough = natural[0] * exponent;
  const power = Math.abs(rough) < 750 ? wideExp(wideTimes(natural, [exponent, 0])) : Math.exp(rough);
  return base < 0 && exponent % 2 !== 0 ? -power : power;
}

function exp(exponent) {
  return Math.abs(asNumber("exp", exponent)) < 750 ? wideExp([exponent, 0]) : Math.exp(exponent);
}

function ln(n) {
  return logarithmOf(asNumber("ln", n));
}

function log2(n) {
  return logarithmOf(asNumber("log2", n), 2);
}

function log10(n) {
  return logarithmOf(asNumber("log10", n), 10);
}

function logarithmOf(n, base) {
  if (!(n > 0 && Number.isFinite(n))) return Math.log(n);
  return (base === undefined ? wideLn(n) : wideOver(wideLn(n), wideLn(base)))[0];
}

// A wide number is the sum of a float and a far smaller one.
function wideLn(rest) {
  let twos = 0;
  for (; rest >= Math.SQRT2; rest /= 2) twos++;
  for (; rest < Math.SQRT1_2; rest *= 2) twos--;
  const ratio = wideOver([rest - 1, 0], widePlus([rest, 0], [1, 0]));
  const square = wideTimes(ratio, ratio);
  let series = [0, 0];
  for (let odd = 29; odd > 7; odd -= 2) series[0] = series[0] * square[0] + 1 / odd;
  for (let odd = 7; odd > 0; odd -= 2) series = widePlus(wideTimes(series, square), wideOver([1, 0], [odd, 0]));
  return widePlus(timesLn2(twos), wideTimes(series, widePlus(ratio, ratio)));
}

function wideExp(exponent) {
  const twos = Math.floor(exponent[0] / Math.LN2 + 0.5);
  const rest = widePlus(exponent, timesLn2(-twos));
  let series = [1, 0];
  for (let term = 18; term > 5; term--) series[0] = (series[0] * rest[0]) / term + 1;
  for (let term = 5; term > 0; term--) series = widePlus(wideOver(wideTimes(series, rest), [term, 0]), [1, 0]);
  const half = Math.floor(twos / 2);
  return series[0] * 2 ** half * 2 ** (twos - half);
}

function timesLn2(n) {
  return wideTimes([Math.LN2, 2.3190468138462996e-17], [n, 0]);
}

function wideOf(large, small) {
  return [large + small, small - (large + small - large)];
}

function widePlus(x, y) {
  const total = x[0] + y[0];
  const taken = total - x[0];
  return wideOf(total, x[0] - (total - taken) + (y[0] - taken) + x[1] + y[1]);
}

function wideTimes(x, y) {
  const highHalf = (n) => n * 134217729 - (n * 134217729 - n);
  const [product, a, c] = [x[0] * y[0], highHalf(x[0]), highHalf(y[0])];
  const [b, d] = [x[0] - a, y[0] - c];
  return wideOf(product, a * c - product + a * d + b * c + b * d + x[0] * y[1] + x[1] * y[0]);
}

function wideOver(x, y) {
  const quotient = x[0] / y[0];
  return wideOf(quotient, widePlus(x, wideTimes(y, [-quotient, 0]))[0] / y[0]);
}
