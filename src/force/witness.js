// Notes in a file beside this one that Node got as far as the program, and which error ended it.
"use strict";

const { writeFileSync } = require("fs");
const { inspect } = require("util");

/** @param {object} record */
const note = (record) => writeFileSync(`${__dirname}/witness.json`, JSON.stringify(record));

/** @param {any} error */
const describe = (error) => ({
  summary: error instanceof Error ? Error.prototype.toString.call(error) : inspect(error),
  stack: error instanceof Error ? String(error.stack) : "",
});

note({});
// Node calls this for every uncaught error. A listener would be visible to the program.
const handleFatal = Reflect.get(process, "_fatalException");
Reflect.set(process, "_fatalException", (/** @type {unknown[]} */ ...details) => {
  try {
    const isHandled = handleFatal(...details);
    if (!isHandled) note({ error: describe(details[0]) });
    return isHandled;
  } catch (error) {
    note({ error: describe(error) });
    throw error;
  }
});
