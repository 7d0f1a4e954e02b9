// Turns a seed into a program of promises, thenables, async generators, streams and `AsyncLocalStorage`.
//
// It has one order, since all that it asks of the loop is either immediates or timers of one duration. Each line
// shows the stores that it sees, and most programs also count the promise jobs between their lines.

const PRELUDE = `const { AsyncLocalStorage, AsyncResource } = require("async_hooks");
const { Readable, Writable, Transform, PassThrough, pipeline, finished, promises } = require("stream");
const { EventEmitter, once, on } = require("events");
const [a, b] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
let [jobs, until] = [0, 0];
const count = () => void (++jobs < until && Promise.resolve().then(count));
const show = (value) =>
  value instanceof Error ? value.code ?? value.name
  : Array.isArray(value) ? "[" + value.map(show) + "]"
  : typeof value?.then === "function" ? "thenable"
  : Buffer.isBuffer(value) || Object(value) !== value ? String(value)
  : "{" + Object.values(value).map(show) + "}";
function log(label, value) {
  console.log(label, show(value), jobs, a.getStore(), b.getStore());
  if (COUNTED && jobs >= until) Promise.resolve().then(count);
  until = jobs + COUNTED;
  return value;
}
class Own extends Promise {}
// evloop does not know Node's timing for a module that is still loading, and gives no proof for it.
const loads = new Map();
const load = (name, start) =>
  loads.get(name) ?? loads.set(name, start().finally(() => loads.delete(name))).get(name);
process.on("unhandledRejection", (reason) => log("unhandled", reason));
// After a throw, whether the jobs come before the next timer depends on the clock. After four in a row, the
// next drain depends on how many tasks V8 has left.
let throws = 0;
process.on("uncaughtException", (error) => (log("uncaught", error), (TIMED || ++throws > 3) && process.exit()));
process.on("rejectionHandled", () => log("handled"));
`;

/** The modules that a program may import, each at one place, and which must lie beside it. */
export const MODULES = {
  "alone.mjs": 'console.log("alone");\nexport default 1;',
  "common.cjs": 'console.log("common");\nexports.value = 1;',
  "awaiting.mjs": 'await 0;\nconsole.log("awaiting");\nexport default 1;',
  "outer.mjs": 'import "./inner.mjs";\nconsole.log("outer");\nexport default 1;',
  "inner.mjs": 'import "./innermost.cjs";\nconsole.log("inner");',
  "innermost.cjs": 'console.log("innermost");',
  "failing.mjs": 'throw "failing";',
};

class Writer {
  #state;
  #labels = 0;
  #modules = ["alone.mjs", "common.cjs", "awaiting.mjs", "outer.mjs", "failing.mjs", "missing.mjs"];

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1) || 1;
    this.usesTimers = this.chance(0.25);
    // Leaving a part out lets the others meet more often.
    [this.hasStreams, this.hasStores] = [this.chance(0.6), this.chance(0.7)];
  }

  below(limit) {
    for (let round = 0; round < 2; round++) {
      this.#state ^= this.#state << 13;
      this.#state ^= this.#state >>> 17;
      this.#state ^= this.#state << 5;
    }
    return (this.#state >>> 0) % limit;
  }

  chance = (share) => this.below(1000) < share * 1000;
  one = (...items) => items[this.below(items.length)];
  /** A form is a function, or false if it is left out. */
  pick = (...forms) => this.one(...forms.filter(Boolean))();
  some = (least, most, make) => Array.from({ length: least + this.below(most - least + 1) }, make);
  label = () => `"${++this.#labels}"`;
  log = (value = "") => `log(${this.label()}${value && `, ${value}`})`;
  store = () => this.one("a", "a", "b");

  later(callback) {
    const ofLoop = this.usesTimers ? `setTimeout(${callback}, 1)` : `setImmediate(${callback})`;
    return this.one(`process.nextTick(${callback})`, `queueMicrotask(${callback})`, ofLoop);
  }

  soon = (code) => (this.chance(0.5) ? code : this.later(`() => ${code}`));

  value(depth) {
    if (depth <= 0) return this.one(this.label(), this.label(), `Promise.resolve(${this.label()})`);
    return this.pick(
      this.label,
      () => this.promise(depth),
      () => this.promise(depth),
      () => this.thenable(depth),
    );
  }

  thenable(depth) {
    const settle = this.pick(
      () => this.soon(`ok(${this.value(depth - 1)})`),
      () => this.soon(`ok(${this.value(depth - 1)})`),
      () => this.soon(`fail(${this.label()})`),
      () => `throw ${this.label()}`,
      () => `ok(${this.label()}); fail(${this.label()})`,
    );
    return `({ then(ok, fail) { ${this.log()}; ${settle}; } })`;
  }

  handler(depth) {
    return this.pick(
      () => `(v) => ${this.log("v")}`,
      () => `(v) => { ${this.log("v")}; ${this.block(depth - 1, {})} return ${this.value(depth - 1)}; }`,
      () => `async (v) => { ${this.log("v")}; ${this.block(depth - 1, { awaits: true })} return v; }`,
    );
  }

  promise(depth) {
    const [value, list] = [
      () => this.value(depth - 1),
      () => `[${this.some(0, 3, () => this.value(depth - 1))}]`,
    ];
    if (depth <= 0) return `Promise.resolve(${this.label()})`;
    return this.pick(
      () => `${this.one("Promise", "Promise", "Own")}.resolve(${value()})`,
      () => (this.chance(0.4) ? `Promise.reject(${this.label()})` : `Promise.resolve(${value()})`),
      () => `new Promise((ok) => ${this.within(this.soon(`ok(${value()})`))})`,
      () => `(async () => { ${this.block(depth - 1, { awaits: true })} return ${value()}; })()`,
      () => `${this.promise(depth - 1)}.then(${this.handler(depth)})`,
      () => `${this.promise(depth - 1)}.catch(${this.handler(depth)})`,
      () => `${this.promise(depth - 1)}.finally(${this.handler(depth)})`,
      () => `Promise.${this.one("all", "allSettled", "any", "race")}(${list()})`,
      () =>
        `Array.fromAsync(${this.chance(0.8) ? this.iterable(depth - 1) : `{ length: 2, 0: ${value()} }`}${this.one("", `, ${this.handler(depth - 1)}`)})`,
      () => this.driven(depth),
      () => this.fromEvents(depth),
      this.#modules.length > 0 &&
        this.chance(0.3) &&
        (() => {
          const name = `"./${this.#modules.splice(this.below(this.#modules.length), 1)}"`;
          return `load(${name}, () => import(${name}).then(() => 0))`;
        }),
      this.hasStreams && (() => this.ofStream(depth)),
      this.hasStreams && (() => this.ofStream(depth)),
      this.hasStores && (() => `${this.store()}.run(${this.label()}, () => ${this.promise(depth - 1)})`),
    );
  }

  within = (code) =>
    this.hasStores && this.chance(0.3) ? `${this.store()}.run(${this.label()}, () => ${code})` : code;

  fromEvents(depth) {
    const emit = this.later(`() => e.emit(${this.one('"x"', '"x"', '"error"')}, ${this.label()})`);
    return this.one(
      `((e) => (${this.within(emit)}, once(e, "x")))(new EventEmitter())`,
      `((e) => (${emit}, on(e, "x").next()))(new EventEmitter())`,
      `require("timers/promises").${this.usesTimers ? "setTimeout(1, " : "setImmediate("}${this.value(depth - 2)})`,
    );
  }

  generator = (depth) => `(async function* () { ${this.block(depth, { awaits: true, yields: true }, 4)} })()`;

  /** Calls an async generator's methods without waiting for each. */
  driven(depth) {
    const generator = this.generator(depth - 1);
    // V8 takes a `return` of a rejected promise within `yield*` for a `next`. evloop gives no proof for that.
    const depthFor = (method) => (method === "return" && generator.includes("yield*") ? 0 : depth - 2);
    const call = (method = this.one("next", "next", "next", "return", "throw")) =>
      `g.${method}(${this.value(depthFor(method))})`;
    const calls = this.some(
      1,
      4,
      () => `${this.within(call())}.then((v) => ${this.log("v")}, (e) => ${this.log("e")})`,
    );
    return `(async (g) => { ${calls.map((each) => `${this.one("", "await ")}${each};`).join(" ")} })(${generator})`;
  }

  iterable(depth) {
    const items = () => this.some(0, 3, () => this.value(depth - 1));
    const closed = () =>
      this.one(
        "{}",
        "Promise.resolve({})",
        `Promise.reject(${this.label()})`,
        "1",
        "{ then: (ok) => ok({}) }",
      );
    const result = () =>
      this.one("r", "Promise.resolve(r)", `new Promise((ok) => ${this.later("() => ok(r)")})`);
    return this.pick(
      () => `[${items()}]`,
      () =>
        `(function* () { try { ${items()
          .map((item) => `yield ${item};`)
          .join(" ")} } finally { ${this.log()}; } })()`,
      () => this.generator(depth),
      () => this.generator(depth),
      () =>
        `({ n: 0, [Symbol.asyncIterator]() { return this; }, next() { const r = { value: ${this.log("this.n")}, done: this.n++ > 1 }; return ${result()}; }${this.one("", `, return() { ${this.log()}; return ${closed()}; }`)} })`,
      this.hasStreams && (() => this.readable(depth)),
    );
  }

  readable(depth) {
    const push = this.soon(`this.push(n++ < ${this.below(4)} ? ${this.label()} : null)`);
    const made = this.pick(
      () =>
        `Readable.from(${this.chance(0.5) || depth <= 0 ? `[${this.some(0, 3, this.label)}]` : this.iterable(depth - 1)})`,
      () =>
        `((n) => new Readable({ objectMode: ${this.chance(0.7)}, highWaterMark: ${this.one(1, 16)}, read() { ${this.log()}; ${this.chance(0.1) ? `if (n) return this.destroy(new Error()); ` : ""}${push}; } }))(0)`,
      depth > 0 &&
        (() =>
          `${this.readable(depth - 1)}.${this.one("map", "filter")}(${this.handler(depth - 1)}${this.one("", ", { concurrency: 2 }")})`),
      depth > 0 &&
        (() => `${this.readable(depth - 1)}.${this.one("take(1)", "drop(1)", "flatMap((v) => [v, v])")}`),
      depth > 0 && (() => `${this.readable(depth - 1)}.pipe(${this.transform()})`),
    );
    return this.watched(made, ["end", "close", "error"]);
  }

  watched(stream, events) {
    const chosen = events.filter(() => this.chance(0.4));
    return stream + chosen.map((event) => `.on("${event}", (v) => ${this.log("v")})`).join("");
  }

  done = (rest = "") => this.soon(this.chance(0.1) ? "done(new Error())" : `done(${rest})`);

  transform() {
    const own = `new Transform({ objectMode: true, highWaterMark: ${this.one(1, 16)}, transform(v, _, done) { ${this.log("v")}; ${this.done("null, v")}; }${this.one("", `, flush(done) { ${this.log()}; ${this.done()}; }`)} })`;
    return this.watched(this.one(own, "new PassThrough({ objectMode: true })"), ["finish", "close", "error"]);
  }

  writable() {
    const final = this.one("", `, final(done) { ${this.log()}; ${this.done()}; }`);
    const made = `new Writable({ objectMode: true, highWaterMark: ${this.one(1, 16)}, write(v, _, done) { ${this.log("v")}; ${this.done()}; }${final} })`;
    return this.watched(made, ["drain", "finish", "close", "error"]);
  }

  stages(depth) {
    const middle = () =>
      this.pick(
        () => this.transform(),
        () => `async function* (s) { for await (const v of s) { ${this.log("v")}; yield v; } }`,
      );
    const last = this.chance(0.7)
      ? this.writable()
      : `async (s) => { for await (const v of s) ${this.log("v")}; return 1; }`;
    return [
      this.chance(0.7) ? this.readable(depth - 1) : this.iterable(depth - 1),
      ...this.some(0, 2, middle),
      last,
    ].join(", ");
  }

  ofStream(depth) {
    const source = () => this.readable(depth - 1);
    return this.pick(
      () =>
        `${source()}.${this.one("toArray()", `forEach(${this.handler(depth - 1)})`, `some(${this.handler(depth - 1)})`, "reduce((x) => x, 0)")}`,
      () => `promises.pipeline(${this.stages(depth)})`,
      () => `promises.finished(${source()}.resume())`,
      () => `once(${source()}.pipe(${this.writable()}), "close")`,
    );
  }

  /** `place` says what the enclosing function and loop allow. */
  block = (depth, place, most = 2) =>
    this.some(depth > 0 ? 1 : 0, most, () => this.statement(depth, place)).join(" ");

  statement(depth, place) {
    const inner = (more = {}) => this.block(depth - 1, { ...place, ...more });
    const callback = () => `() => { ${this.log()}; ${this.block(depth - 1, {})} }`;
    const isDeep = depth > 0;
    const loop = () => {
      const name = `l${++this.#labels}`;
      return `${name}: for await (const v of ${this.iterable(depth - 1)}) { ${this.log("v")}; ${inner({ loops: [...(place.loops ?? []), name] })} }`;
    };
    return this.pick(
      () => `${this.log()};`,
      () => (this.chance(0.3) ? `throw ${this.label()};` : `${this.log()};`),
      isDeep && (() => `${this.promise(depth - 1)}.then((v) => ${this.log("v")}, (e) => ${this.log("e")});`),
      isDeep && (() => `${this.later(callback())};`),
      isDeep &&
        (() =>
          `try { ${inner()} } ${this.one(`catch (e) { ${this.log("e")}; }`, `finally { ${this.log()}; ${inner()} }`)}`),
      place.awaits && (() => `${this.log(`await ${this.value(depth)}`)};`),
      place.awaits && (() => `${this.log(`await ${this.value(0)}`)};`),
      place.awaits && isDeep && loop,
      place.awaits && isDeep && loop,
      place.loops &&
        (() => `${this.one("break", "continue")}${this.one("", ` ${this.one(...place.loops)}`)};`),
      place.loops && (() => this.one(`return ${this.value(depth)};`, `throw ${this.label()};`)),
      place.yields && (() => `${this.log(`yield ${this.value(depth)}`)};`),
      place.yields && (() => `yield ${this.value(0)};`),
      place.yields && isDeep && (() => `${this.log(`yield* ${this.iterable(depth - 1)}`)};`),
      this.hasStreams && isDeep && this.chance(0.5) && (() => this.ofCallbacks(depth)),
      this.hasStores && (() => this.ofStores(callback)),
    );
  }

  ofCallbacks(depth) {
    const report = `(e) => ${this.log("e")}`;
    return this.pick(
      () => `pipeline(${this.stages(depth)}, ${report});`,
      () => `finished(${this.readable(depth - 1)}.on("data", (v) => ${this.log("v")}), ${report});`,
      () =>
        `((w) => { ${this.some(1, 3, () => `${this.within(`w.write(${this.label()}, (e) => ${this.log("e")})`)};`).join(" ")} w.end(${report}); })(${this.writable()});`,
    );
  }

  ofStores(callback) {
    const store = this.store();
    return this.pick(
      // Before Node 24, who sees this store can depend on whether two timers fire in one pass.
      !this.usesTimers && (() => `${store}.enterWith(${this.label()});`),
      () => `${store}.run(${this.label()}, ${callback()});`,
      () => `${store}.run(${this.label()}, ${callback()});`,
      () => `${store}.exit(${callback()});`,
      this.chance(0.2) && (() => `${store}.disable();`),
      () =>
        `((f) => ${this.within(this.later("f"))})(${this.one("AsyncLocalStorage", "AsyncResource")}.bind(${callback()}));`,
    );
  }
}

export function program(seed) {
  const writer = new Writer(seed);
  const tasks = writer.some(2, 4, () => {
    const task = `(async () => { ${writer.block(3, { awaits: true }, 3)} })()`;
    return `${writer.within(writer.chance(0.8) ? task : writer.promise(3))}.then((v) => ${writer.log("v")}, (e) => ${writer.log("e")});`;
  });
  return `const [COUNTED, TIMED] = [${writer.one(0, 12, 40, 40)}, ${writer.usesTimers}];\n${PRELUDE}${tasks.join("\n")}\n`;
}
