// Preloaded into Node to hold the thread at random moments, which brings out any race in a program.
"use strict";

const LONGEST_STALL_MS = 4;

// Its first use takes over a millisecond, which would decide every close race.
void process.stdout;

function maybeStall() {
  if (Math.random() > 0.15) return;
  for (const end = performance.now() + Math.random() * LONGEST_STALL_MS; performance.now() < end; );
}

for (const [owner, name] of [
  [console, "log"],
  [globalThis, "setTimeout"],
  [globalThis, "setInterval"],
  [globalThis, "setImmediate"],
]) {
  const original = owner[name];
  owner[name] = (...values) => {
    maybeStall();
    const result = original(...values);
    maybeStall();
    return result;
  };
}
