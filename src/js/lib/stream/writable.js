// `Writable`.
"use strict";

const errors = require("../errors/errors");
const { codecFor } = require("../buffer/encodings");
const { Stream, adoptMethods, fault, inherit, tick } = require("./base");
const lifecycle = require("./lifecycle");
const writing = require("./writing");

/** @type {any} */
const Writable = function Writable(options) {
  const self = /** @type {any} */ (this);
  const isDuplex = self instanceof Stream && "_readableState" in self;
  if (!isDuplex && !Object.prototype.isPrototypeOf.call(Writable.prototype, self))
    return new /** @type {any} */ (Writable)(options);
  const state = (self._writableState = new writing.WritableState(options, isDuplex ? "writable" : undefined));
  state.decodeStrings = options?.decodeStrings !== false;
  state.onwrite = (error) => writing.endWrite(self, error);
  adoptMethods(self, options, "write writev destroy final construct");
  Stream.call(self, options);
  if (options?.signal) lifecycle.addAbortSignal(options.signal, self);
  lifecycle.construct(self, () => {
    if (!state.writing) writing.writeBuffered(self);
    writing.finishIfDone(self);
  });
};

inherit(Writable, Stream, lifecycle.members);
inherit(Writable, Stream, {
  _writev: null,
  _write(chunk, encoding, callback) {
    if (!this._writev) throw fault("ERR_METHOD_NOT_IMPLEMENTED", "_write()");
    this._writev([{ chunk, encoding }], callback);
  },
  write(chunk, encoding, callback) {
    return writing.write(this, chunk, encoding, callback) === true;
  },
  end(chunk, encoding, callback) {
    writing.end(this, chunk, encoding, callback);
    return this;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    const state = this._writableState;
    if (state.corked === 0) return;
    state.corked--;
    if (!state.writing) writing.writeBuffered(this);
  },
  destroy(error, callback) {
    const state = this._writableState;
    if (!state.destroyed && state.buffered.length + state.endCallbacks.length > 0)
      tick("failing a destroyed stream's writes", writing.failBuffered, state);
    return lifecycle.destroy(this, error, callback);
  },
  setDefaultEncoding(encoding) {
    codecFor(encoding);
    this._writableState.defaultEncoding = encoding.toLowerCase();
    return this;
  },
  pipe() {
    lifecycle.fail(this, fault("ERR_STREAM_CANNOT_PIPE"));
  },
  [Symbol.asyncDispose]() {
    return require("./finished").dispose(this, this.writableFinished);
  },

  get writable() {
    const state = this._writableState;
    return (
      Boolean(state) &&
      state.writable !== false &&
      !(state.destroyed || state.errored || state.ending || state.ended)
    );
  },
  set writable(value) {
    if (this._writableState) this._writableState.writable = Boolean(value);
  },
  get writableAborted() {
    const state = this._writableState;
    return state.writable !== false && Boolean(state.destroyed || state.errored) && !state.finished;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
  get writableNeedDrain() {
    const state = this._writableState;
    return Boolean(state?.needDrain) && !state.destroyed && !state.ending;
  },
});

const FIELDS = {
  writableCorked: "corked",
  writableEnded: "ending",
  writableFinished: "finished",
  writableHighWaterMark: "highWaterMark",
  writableLength: "length",
  writableObjectMode: "objectMode",
};
for (const [name, field] of Object.entries(FIELDS)) {
  Object.defineProperty(Writable.prototype, name, {
    configurable: true,
    get() {
      return this._writableState?.[field];
    },
  });
}

Writable.WritableState = writing.WritableState;
// A duplex inherits from `Readable`, and counts as a `Writable` too.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(/** @type {any} */ object) {
    if (Object.prototype.isPrototypeOf.call(this.prototype, object)) return true;
    return this === Writable && object?._writableState instanceof writing.WritableState;
  },
  configurable: true,
});
module.exports = errors.withRefusals(Writable, "Writable.", "fromWeb toWeb");
