// Ends only if time is skipped, and both clocks must show it.
const assert = require("assert");

const [date, fine] = [Date.now(), performance.now()];
let minutes = 0;
const interval = setInterval(() => {
  if (++minutes < 24 * 60) return;
  clearInterval(interval);
  assert(Date.now() - date >= 86_399_999 && Math.abs(Date.now() - date - (performance.now() - fine)) < 20);
  console.log("ok");
}, 60_000);
