// Starts the parts of a trace. They read no clock and wake no loop, so they change no order.
"use strict";

const inEachRealm = require("../realms.js");
const { watchCallbacks } = require("./callbacks.js");
const { watchEvents } = require("./events.js");
const { watchOutput } = require("./output.js");
const { watchPromises, watchThen } = require("./promises.js");
const { beginLoop } = require("./steps.js");

module.exports = function trace() {
  beginLoop();
  watchCallbacks();
  watchPromises();
  inEachRealm(watchThen);
  watchEvents();
  watchOutput();
};
