// Streams with both sides: `Duplex`, `Transform` and `PassThrough`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { HELD, adoptMethods, fault, inherit, tick } = require("./base");
const Readable = require("./readable");
const Writable = require("./writable");

/** @type {any} */
const Duplex = function Duplex(options) {
  if (!(this instanceof Duplex)) return new /** @type {any} */ (Duplex)(options);
  const self = /** @type {any} */ (this);
  Readable.call(self, options);
  Writable.call(self, options);
  self.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false)
    Object.assign(self._readableState, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false)
    Object.assign(self._writableState, { writable: false, ending: true, ended: true, finished: true });
};
inherit(
  Duplex,
  Readable,
  host.profile.duplexDestroysAsWritable ? { destroy: Writable.prototype.destroy } : {},
);
for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (!(name in Duplex.prototype)) Object.defineProperty(Duplex.prototype, name, member);
}
Object.defineProperty(Duplex, "from", { value: errors.standIn("Duplex.from"), writable: true });

/** @type {any} */
const Transform = function Transform(options) {
  if (!(this instanceof Transform)) return new /** @type {any} */ (Transform)(options);
  const self = /** @type {any} */ (this);
  // If it is to hold no output, it holds no input either.
  const holdsNothing = (options?.highWaterMark ?? options?.readableHighWaterMark) === 0;
  const marks = {
    highWaterMark: null,
    readableHighWaterMark: 0,
    writableHighWaterMark: options?.writableHighWaterMark || 0,
  };
  Duplex.call(self, holdsNothing ? { ...options, ...marks } : options);
  self._readableState.sync = false;
  self[HELD] = null;
  adoptMethods(self, options, "transform flush");
  // A `_final` of the program's own does not replace the flush.
  self.on(
    "prefinish",
    () => self._final !== Transform.prototype._final && Transform.prototype._final.call(self),
  );
};
inherit(Transform, Duplex, {
  _transform() {
    throw fault("ERR_METHOD_NOT_IMPLEMENTED", "_transform()");
  },
  _write(chunk, encoding, callback) {
    const output = this._readableState;
    const before = output.length;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return void callback(error);
      if (result !== undefined && result !== null) this.push(result);
      if (host.profile.endedTransformCallsBackInTick && output.ended)
        tick("the end of a transform's write", callback);
      else if (this._writableState.ended || output.length === before || output.length < output.highWaterMark)
        callback();
      else this[HELD] = callback;
    });
  },
  _read() {
    const callback = this[HELD];
    this[HELD] = null;
    callback?.();
  },
  _final(callback) {
    const flushed = (/** @type {unknown} */ error, /** @type {unknown} */ result) => {
      if (error) return void (callback ? callback(error) : this.destroy(error));
      if (result !== undefined && result !== null) this.push(result);
      this.push(null);
      callback?.();
    };
    if (typeof this._flush === "function" && !this.destroyed) this._flush(flushed);
    else flushed(null, null);
  },
});

/** @type {any} */
const PassThrough = function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new /** @type {any} */ (PassThrough)(options);
  Transform.call(this, options);
};
inherit(PassThrough, Transform, { _transform: (chunk, _, callback) => callback(null, chunk) });

module.exports = { Duplex, PassThrough, Transform };
