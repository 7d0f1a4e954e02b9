// The library loads into a program with another allocator, another C library or a sanitizer. Each has the run's date,
// and a Node that it starts is steered.
const assert = require("assert");
const { spawnSync } = require("child_process");

setTimeout(() => {
  for (const [build, preload = ""] of [["glibc", "libjemalloc.so.2"], ["glibc", "libasan.so.8"], ["musl"], ["asan"]]) {
    const [start, script] = [Date.now(), "setTimeout(() => console.log(String(Date.now())), 3_600_000)"];
    const env = { LD_PRELOAD: preload, ASAN_OPTIONS: "detect_leaks=0" };
    const child = spawnSync(`${process.env.NATIVE}/${build}`, [process.execPath, "-e", script], { env, encoding: "utf8" });
    assert.deepStrictEqual([child.status, child.stderr], [0, ""]);
    const [seconds, date] = child.stdout.split("\n").map(Number);
    assert(Math.floor(start / 1000) <= seconds && start + 3_599_000 < date && date <= Date.now(), child.stdout);
  }
  console.log("ok");
}, 3_600_000);
