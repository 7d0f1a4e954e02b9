// Gives each test its own numbers from `Math.random`, which depend on nothing but the seed and the test's name.
"use strict";

const { callerNow, isInherited, tallies } = require("./callers.js");
const { wrap } = require("./hidden.js");
const { hash, settings, tell } = require("./notes.js");

// Tokens depend on all numbers here, so they must never change.

/** A seed's lowest two bits can make one draw as unlucky as one in this many is. The next three say which draw. */
const RARITY = 1024;
const [PLAIN, LOW, HIGH] = [0, 1, 2];
const bias = isInherited ? PLAIN : settings.seed & 3;
const unluckyDraw = (settings.seed >>> 2) & 7;

const { floor } = Math;

/** Chris Doty-Humphrey's sfc32, with two of its words in each number. @type {(name: string) => () => number} */
function generator(name) {
  let [a, b, c, counter] = [0, 1, 2, 3].map((word) => hash(`${word} ${settings.seed} ${name}`));
  const next = () => {
    const result = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result >>> 0;
  };
  for (let round = 0; round < 12; round++) next();
  return () => ((next() >>> 11) * 2 ** 32 + next()) / 2 ** 53;
}

const tallyNow = tallies((name) => ({
  next: generator(name),
  draws: 0,
  previous: 0.5,
  told: new Set(),
  ofPackages: new Map(),
}));

/** It is among the lowest or the highest, or close to the one before. @type {(number: number, previous: number) => number} */
function unlucky(number, previous) {
  const part = bias === LOW ? 0 : bias === HIGH ? RARITY - 1 : floor(previous * RARITY);
  return (part + floor(number * 2 ** 42) / 2 ** 42) / RARITY;
}

/** @param {ReturnType<typeof tallyNow>} tally */
function nextOf(tally) {
  const number = tally.next();
  const isUnlucky = tally.draws++ === unluckyDraw && bias !== PLAIN;
  return (tally.previous = isUnlucky ? unlucky(number, tally.previous) : number);
}

/** Which packages load in a test depends on the tests before it. @type {(tally: ReturnType<typeof tallyNow>, name: string) => number} */
function nextOfPackage({ ofPackages, name: scope }, name) {
  if (!ofPackages.has(name)) ofPackages.set(name, generator(`${scope} ${name}`));
  return ofPackages.get(name)();
}

/** @param {() => number} unseeded */
function draw(unseeded) {
  const tally = tallyNow();
  const caller = callerNow(tally);
  // The runner's own draws differ from run to run, and would take the test's numbers.
  if (caller === false) return unseeded();
  if (caller && !tally.told.has(caller.line)) {
    tally.told.add(caller.line);
    tell(tally.scope, { draw: { what: "Math.random", ...caller, file: tally.file } });
  }
  const number = caller?.loading ? nextOfPackage(tally, caller.loading) : nextOf(tally);
  return caller && caller.line === settings.spared?.line ? unseeded() : number;
}

/** @type {WeakSet<object>} */
const seeded = new WeakSet();

/** @param {any} global */
module.exports = function seedRealm({ Math }) {
  // A context can be given the `Math` of another.
  if (typeof Math?.random !== "function" || seeded.has(Math)) return;
  seeded.add(Math);
  wrap(Math, "random", draw);
};
