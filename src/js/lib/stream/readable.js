// `Readable`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { Stream, adoptMethods, fault, inherit, tick } = require("./base");
const lifecycle = require("./lifecycle");
const reading = require("./reading");

/** @type {any} */
const Readable = function Readable(options) {
  if (!(this instanceof Readable)) return new /** @type {any} */ (Readable)(options);
  const self = /** @type {any} */ (this);
  const isDuplex = "_write" in self && "cork" in self;
  const state = (self._readableState = new reading.ReadableState(options, isDuplex ? "readable" : undefined));
  if (options?.encoding) setDecoder(state, options.encoding);
  adoptMethods(self, options, "read destroy construct");
  Stream.call(self, options);
  if (options?.signal && !isDuplex) lifecycle.addAbortSignal(options.signal, self);
  lifecycle.construct(self, () => state.needReadable && reading.queueFilling(self));
};

/** @type {(state: any, encoding: string) => void} */
function setDecoder(state, encoding) {
  state.decoder = new (require("../buffer/string-decoder").StringDecoder)(encoding);
  state.encoding = state.decoder.encoding;
}

/** @type {(stream: any) => boolean} */
const ignoresFlow = (stream) => host.profile.destroyedStreamIgnoresFlow && stream._readableState.destroyed;

inherit(Readable, Stream, lifecycle.members);
inherit(Readable, Stream, {
  _read() {
    throw fault("ERR_METHOD_NOT_IMPLEMENTED", "_read()");
  },
  push(chunk, encoding) {
    return reading.add(this, chunk, encoding, false);
  },
  unshift(chunk, encoding) {
    return reading.add(this, chunk, encoding, true);
  },
  read(size) {
    return reading.read(this, size);
  },
  destroy(error, callback) {
    return lifecycle.destroy(this, error, callback);
  },
  setEncoding(encoding) {
    const state = this._readableState;
    setDecoder(state, encoding);
    const text = state.buffer.map((chunk) => state.decoder.write(chunk)).join("");
    Object.assign(state, { buffer: text ? [text] : [], length: text.length });
    return this;
  },
  on(name, listener) {
    Stream.prototype.on.call(this, name, listener);
    if (name === "readable") reading.startListening(this);
    else if (name === "data") {
      this._readableState.readableListening = this.listenerCount("readable") > 0;
      if (this._readableState.flowing !== false) this.resume();
    }
    return this;
  },
  removeListener(name, listener) {
    Stream.prototype.removeListener.call(this, name, listener);
    if (name === "readable") tick("a stream's look at who still listens", reading.reviewListeners, this);
    return this;
  },
  removeAllListeners(...names) {
    Stream.prototype.removeAllListeners.apply(this, names);
    if ((names[0] ?? "readable") === "readable")
      tick("a stream's look at who still listens", reading.reviewListeners, this);
    return this;
  },
  resume() {
    if (!ignoresFlow(this)) reading.resume(this);
    return this;
  },
  pause() {
    if (ignoresFlow(this)) return this;
    const state = this._readableState;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit("pause");
    }
    state.paused = true;
    return this;
  },
  isPaused() {
    return this._readableState.paused || this._readableState.flowing === false;
  },
  pipe(target, options) {
    return require("./pipe").pipe(this, this._readableState, target, options);
  },
  unpipe(target) {
    return require("./pipe").unpipe(this, this._readableState, target);
  },
  wrap(source) {
    return require("./from").wrap(this, source);
  },
  iterator(options) {
    if (options !== undefined) errors.needObject(options, "options");
    return require("./iterate").iterate(this, options);
  },
  [Symbol.asyncIterator]() {
    return require("./iterate").iterate(this);
  },
  [Symbol.asyncDispose]() {
    return require("./finished").dispose(this, this.readableEnded);
  },

  get readable() {
    const state = this._readableState;
    return (
      Boolean(state) &&
      state.readable !== false &&
      !(state.destroyed || state.errorEmitted || state.endEmitted)
    );
  },
  set readable(value) {
    if (this._readableState) this._readableState.readable = Boolean(value);
  },
  get readableAborted() {
    const state = this._readableState;
    return state.readable !== false && Boolean(state.destroyed || state.errored) && !state.endEmitted;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(value) {
    this._readableState.flowing = value;
  },
});
Readable.prototype.addListener = Readable.prototype.on;
Readable.prototype.off = Readable.prototype.removeListener;

const FIELDS = {
  readableBuffer: "buffer",
  readableDidRead: "dataEmitted",
  readableEncoding: "encoding",
  readableEnded: "endEmitted",
  readableHighWaterMark: "highWaterMark",
  readableLength: "length",
  readableObjectMode: "objectMode",
};
for (const [name, field] of Object.entries(FIELDS)) {
  Object.defineProperty(Readable.prototype, name, {
    configurable: true,
    get() {
      return this._readableState?.[field];
    },
  });
}

for (const name of "drop every filter find flatMap forEach map reduce some take toArray".split(" ")) {
  Object.defineProperty(Readable.prototype, name, {
    configurable: true,
    writable: true,
    value(/** @type {unknown[]} */ ...values) {
      const result = require("./operators")[name](this, ...values);
      return Symbol.asyncIterator in result ? Readable.from(result) : result;
    },
  });
}

Object.assign(Readable, {
  ReadableState: reading.ReadableState,
  from: (iterable, options) => require("./from").from(Readable, iterable, options),
  wrap: (source, options) =>
    new Readable({
      objectMode: source.readableObjectMode ?? source.objectMode ?? true,
      ...options,
      destroy(error, callback) {
        require("./finished").abandon(source, error);
        callback(error);
      },
    }).wrap(source),
});
errors.withRefusals(Readable.prototype, "readable.", "compose");
module.exports = errors.withRefusals(Readable, "Readable.", "fromWeb toWeb");
