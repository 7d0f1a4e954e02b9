// A child is steered whatever its environment, and sees nothing of that.
const assert = require("assert");
const { fork } = require("child_process");

if (process.send) {
  setTimeout(() => process.send([Date.now(), Object.keys(process.env)], () => process.disconnect()), 3_600_000);
} else {
  setTimeout(() => {
    const start = Date.now();
    const timeout = setTimeout(() => assert.fail("the child was too slow"), 7_200_000);
    fork(__filename, { env: { ONLY: "this" } }).once("message", ([date, names]) => {
      clearTimeout(timeout);
      assert.deepStrictEqual(names, ["ONLY"]);
      assert(date - start > 3_599_000 && Date.now() >= date - 1, `${start} ${date} ${Date.now()}`);
      console.log("ok");
    });
  }, 3_600_000);
}
