// The twins of `toJson` and `parseJson`. The rules of `helpers.js` apply.
/* global asCount, asString, entriesOf, kindOf, propertyOf, replaceHalfPairs */
"use strict";

// JSON.stringify would drop a field that is nil, and put names that are numbers first.
function toJson(whole, indent = 0) {
  const unit = " ".repeat(asCount("toJson", indent, 10));
  const parents = [];
  const newLine = () => unit && "\n" + unit.repeat(parents.length);
  function write(value) {
    if (value === undefined) return "null";
    if (typeof value !== "object" && typeof value !== "function") return JSON.stringify(value);
    const kind = kindOf(value);
    if (!["a list", "a record", "an error"].includes(kind)) throw new TypeError("toJson cannot write " + kind);
    if (parents.includes(value)) throw new TypeError("toJson cannot write a value that contains itself");
    if (parents.length === 1000) throw new RangeError("toJson cannot go more than 1,000 levels deep");
    parents.push(value);
    const isList = kind === "a list";
    const members = [];
    for (const member of isList ? value : entriesOf(value)) {
      members.push(newLine() + (isList ? write(member) : write(member[0]) + (unit ? ": " : ":") + write(member[1])));
    }
    parents.pop();
    return (isList ? "[" : "{") + members.join(",") + (members.length > 0 ? newLine() : "") + (isList ? "]" : "}");
  }
  return write(whole);
}

// JSON.parse would put names that are numbers first, and words its errors differently on each Node.
function parseJson(text) {
  asString("parseJson", text);
  let at = 0;
  function take(pattern) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match && match[0];
  }
  function expected(wanted) {
    const found = at < text.length ? JSON.stringify(String.fromCodePoint(text.codePointAt(at))) : "the end";
    return new SyntaxError("parseJson expected " + wanted + " at index " + at + ", found " + found);
  }
  function padded(read) {
    take(/[ \t\n\r]*/y);
    const result = read();
    take(/[ \t\n\r]*/y);
    return result;
  }
  function string(wanted) {
    const start = at;
    if (!take(/\x22/y)) throw expected(wanted);
    while (take(/[ !#-[\]-\uffff]+|\\[\x22\\/bfnrt]|\\u[\da-fA-F]{4}/y));
    if (!take(/\x22/y)) throw expected(text[at] === "\\" ? "a valid escape" : "a closing quote");
    return replaceHalfPairs(JSON.parse(text.slice(start, at)));
  }
  function value(depth) {
    const word = take(/true|false|null|-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y);
    if (word) return word === "null" ? undefined : JSON.parse(word);
    const opener = take(/[[{]/y);
    if (!opener) return string("a value");
    if (depth === 1000) throw new RangeError("parseJson cannot go more than 1,000 levels deep");
    const [result, closer] = opener === "[" ? [[], "]"] : [{}, "}"];
    if (padded(() => text[at] !== closer)) {
      do {
        const key = opener === "[" ? result.length : propertyOf(padded(() => string("a name in double quotes")));
        if (opener === "{" && !take(/:/y)) throw expected("a colon");
        result[key] = padded(() => value(depth + 1));
      } while (take(/,/y));
    }
    if (text[at] !== closer) throw expected("a comma or " + closer);
    at++;
    return result;
  }
  const whole = padded(() => value(0));
  if (at < text.length) throw expected("the end");
  return whole;
}
