// A Node is steered whatever a script does to its environment.
const { execFileSync } = require("child_process");

for (const filter of ["env -i", "LD_PRELOAD=libm.so.6", "unset LD_PRELOAD EVLOOP_STEER; exec"]) {
  execFileSync("sh", ["-c", `${filter} "$0" -e "setTimeout(() => {}, 3_600_000)"`, process.execPath]);
}
console.log("ok");
