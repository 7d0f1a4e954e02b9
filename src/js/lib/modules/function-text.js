// Keeps what evloop adds to functions out of their text.
"use strict";

/** As `js/syntax/edits.rs` marks it. */
const ADDED = /\v\/\*\$evloop\$\*\/.*?\/\*\*\//g;

const engineToString = Function.prototype.toString;
const { toString } = {
  toString() {
    const text = engineToString.call(this === toString ? engineToString : this);
    return text.includes("$evloop$") ? text.replace(ADDED, "") : text;
  },
};
Function.prototype.toString = toString;
