// `Date` and `performance`, on the host's clock.
"use strict";

const host = require("../host");

const EngineDate = host.EngineDate;

const now = () => host.epoch + Math.floor(host.now());

/** @param {unknown[]} values */
function HostDate(...values) {
  if (new.target === undefined) return new EngineDate(now()).toString();
  return Reflect.construct(EngineDate, values.length === 0 ? [now()] : values, new.target);
}
Object.defineProperty(HostDate, "name", { value: "Date" });
Object.defineProperty(HostDate, "length", { value: EngineDate.length });
HostDate.prototype = EngineDate.prototype;
EngineDate.prototype.constructor = HostDate;
for (const [name, value] of Object.entries({ now, parse: EngineDate.parse, UTC: EngineDate.UTC })) {
  Object.defineProperty(HostDate, name, { value, writable: true, configurable: true });
}

exports.Date = HostDate;
exports.performance = {
  now: () => host.now(),
  get timeOrigin() {
    // It differs from run to run, so it counts as a reading.
    host.now();
    return host.epoch;
  },
};
const UNMODELLED = `addEventListener clearMarks clearMeasures clearResourceTimings dispatchEvent eventLoopUtilization
  getEntries getEntriesByName getEntriesByType mark markResourceTiming measure removeEventListener
  setResourceTimingBufferSize timerify toJSON`;
for (const name of UNMODELLED.split(/\s+/)) {
  Object.defineProperty(exports.performance, name, {
    value: () => host.refuse(`performance.${name}`),
    writable: true,
  });
}
Object.defineProperty(exports.performance, "nodeTiming", {
  get: () => host.refuse("performance.nodeTiming"),
});
