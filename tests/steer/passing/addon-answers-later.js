// An addon's thread that sleeps is about to answer, also after time has been skipped.
const assert = require("assert");
const addon = require(`${process.env.NATIVE}/addon.node`);

setTimeout(() => {
  const [limit, start] = [setTimeout(() => assert.fail("no answer"), 60_000), Date.now()];
  addon.later(() => {
    addon.atDeadline(() => {
      clearTimeout(limit);
      assert(Date.now() - start >= 249, `${Date.now() - start}`);
      console.log("ok");
    });
  });
}, 3_600_000);
