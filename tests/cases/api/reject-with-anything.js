const trap = () => {
  throw new Error("trapped");
};
const reasons = [
  undefined, null, 1n, Symbol("s"), "text", [1], () => 1, Object.create(null), Object.create(Error.prototype),
  new Map(), new (class Own {})(), { stack: 1 }, Object.create({ stack: "inherited" }), { toString: trap },
  { get constructor() { trap(); } }, new Proxy({}, { getPrototypeOf: trap }), new Error("plain"),
];
let reason;
const next = () => reasons.length > 0 && void Promise.reject((reason = reasons.shift()));
process.on("uncaughtException", (error, origin) => {
  console.log(origin, error === reason || error.message.replace(/.*the reason/, ""));
  setImmediate(next);
});
next();
