// Keeps what evloop adds to functions out of their text.
"use strict";

const MARK = String.raw`/\*\$evloop\$\*/`;
const END = String.raw`\),\d+${MARK}\)`;
const FOR_CONTINUE = String.raw`${MARK}(?:\$evloop\$\d+:|\{break \$evloop\$\d+;|\})`;
const ADDED = new RegExp(
  String.raw`${FOR_CONTINUE}|${MARK} \$evloop\$\.\w+\((?:\d+\);|\((?:void 0${END})?)|${END}`,
  "g",
);

const engineToString = Function.prototype.toString;
const { toString } = {
  toString() {
    const text = engineToString.call(this === toString ? engineToString : this);
    return text.includes("$evloop$") ? text.replace(ADDED, "") : text;
  },
};
Function.prototype.toString = toString;
