const timers = require("timers/promises");
(async () => {
  for (const call of [
    () => queueMicrotask(),
    () => setTimeout("code"),
    () => setImmediate(null),
    () => setInterval({}),
    () => timers.setTimeout(1, 1, null),
    () => timers.setTimeout(1, 1, []),
    () => timers.setTimeout(1, 1, { signal: {} }),
    () => timers.setTimeout(1, 1, { signal: null }),
    () => timers.setTimeout(1, 1, { ref: 1 }),
    () => timers.setTimeout("1"),
    () => timers.setInterval(1, 1, { ref: 1 }).next(),
    () => timers.scheduler.wait(1, { signal: 1 }),
  ]) {
    try {
      await call();
      console.log("accepted");
    } catch (error) {
      console.log(error.code);
    }
  }
})();
