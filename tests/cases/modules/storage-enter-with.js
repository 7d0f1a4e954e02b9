const { AsyncLocalStorage } = require("async_hooks");
const [one, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
const say = (what) => console.log(what, one.getStore(), other.getStore());
setImmediate(() => {
  one.enterWith(1);
  other.run(2, () => setImmediate(say, "nested"));
  say("entered");
});
setImmediate(say, "sibling");
other.run(3, () => setImmediate(() => { one.run(4, () => { one.disable(); say("disabled"); }); }));
