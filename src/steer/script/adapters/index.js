// Hands each adapter the objects by which it knows its runner.
"use strict";

const { EventEmitter } = require("events");
const Module = require("module");
const { wrap } = require("../hidden.js");
const adaptAva = require("./ava.js");
const adaptJest = require("./jest.js");
const mocha = require("./mocha.js");
const adaptTap = require("./tap.js");
const adaptVitest = require("./vitest.js");

module.exports = function adaptRunners() {
  adaptAva();
  adaptVitest();
  // Each emitter's constructor calls this.
  wrap(EventEmitter, "init", (init, emitter, args) => {
    if (emitter instanceof EventEmitter) [mocha.onEmitter, adaptTap].forEach((adapt) => adapt(emitter));
    return Reflect.apply(init, emitter, args);
  });
  wrap(Module, "_load", (load, self, args) => {
    const exported = Reflect.apply(load, self, args);
    if (args[0] === "./runner") mocha.onModule(exported);
    return adaptJest(exported, args[0]);
  });
};
