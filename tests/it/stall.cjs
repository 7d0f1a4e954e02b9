// Preloaded into Node to hold the thread at random moments, which brings out any race in a program.
"use strict";

const STALL_MS = 1.5;

for (const [owner, name] of [
  [console, "log"],
  [globalThis, "setTimeout"],
  [globalThis, "setInterval"],
  [globalThis, "setImmediate"],
]) {
  const original = owner[name];
  owner[name] = (...values) => {
    const result = original(...values);
    if (Math.random() < 0.1) for (const end = performance.now() + STALL_MS; performance.now() < end; );
    return result;
  };
}
