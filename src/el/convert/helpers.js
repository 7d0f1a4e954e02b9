// What a converted program may call where JavaScript's own behaviour differs from that of `.el`.
//
// `helpers.rs` cuts this file at its blank lines and prints only the pieces that a program needs,
// so a declaration holds no blank line, and no template literal, in which it would miss names.
// Everything here runs on Node 10.
"use strict";

const startTime = Date.now();

const errorFields = new WeakMap();

function kindOf(value) {
  if (value === undefined) return "nil";
  if (typeof value !== "object") return "a " + typeof value;
  if (Array.isArray(value)) return "a list";
  if (value instanceof Error) return "an error";
  if (value instanceof Map) return "a map";
  if (value instanceof Promise) return "a promise";
  if (value.constructor.name === "Timeout") return "a timer";
  if (value.constructor.name === "Immediate") return "an immediate";
  if (value.constructor.name === "Server") return "a server";
  if (value.constructor.name === "Socket") return "a socket";
  if (value instanceof Uint8Array) return "a chunk";
  return "a record";
}

function needs(who, wanted, value) {
  return new TypeError(who + " needs " + wanted + ", not " + kindOf(value));
}

function asNumber(who, value) {
  if (typeof value !== "number") throw needs(who, "a number", value);
  return value;
}

function asWholeNumber(who, value) {
  if (!Number.isInteger(value)) throw needs(who, "a whole number", value);
  return value;
}

function asString(who, value) {
  if (typeof value !== "string") throw needs(who, "a string", value);
  return value;
}

function asList(who, value) {
  if (!Array.isArray(value)) throw needs(who, "a list", value);
  return value;
}

function asSequence(who, value) {
  if (Array.isArray(value) || typeof value === "string" || value instanceof Uint8Array) return value;
  throw needs(who, "a list or a string", value);
}

function asPromise(who, value) {
  if (!(value instanceof Promise)) throw needs(who, "a promise", value);
  return value;
}

function asDelay(who, value) {
  if (typeof value === "object" || typeof value === "function") throw needs(who, "a number", value);
  return value;
}

function asTimer(who, value) {
  if (kindOf(value) !== "a timer") throw needs(who, "a timer", value);
  return value;
}

function asHandle(who, value) {
  const kind = kindOf(value);
  if (kind !== "a timer" && kind !== "an immediate") throw needs(who, "a timer or an immediate", value);
  return value;
}

function asReferable(who, value) {
  return kindOf(value) === "a server" || kindOf(value) === "a socket" ? value : asHandle(who, value);
}

function asKind(who, wanted, value) {
  if (kindOf(value) !== wanted) throw needs(who, wanted, value);
  return value;
}

function asData(who, value) {
  return value instanceof Uint8Array ? value : asString(who, value);
}

function log(...values) {
  console.log(values.map(show).join(" "));
}

function show(value) {
  return typeof value === "string" || value instanceof Uint8Array ? String(value) : showInside([], value);
}

function showInside(parents, value) {
  const kind = kindOf(value);
  if (kind === "nil") return "nil";
  if (kind === "a string") return JSON.stringify(value);
  if (kind === "a number" || kind === "a boolean") return String(value);
  if (!["a list", "a record", "a map", "an error"].includes(kind)) return "<" + kind.split(" ")[1] + ">";
  if (parents.length >= 100 || parents.includes(value)) return kind === "a list" ? "[...]" : "{...}";
  const showItem = (item) => showInside([...parents, value], item);
  if (kind === "a list") return "[" + value.map(showItem).join(", ") + "]";
  if (kind === "a map") return "map {" + Array.from(value, (entry) => entry.map(showItem).join(": ")).join(", ") + "}";
  const fields = fieldsOf(value);
  if (kind === "an error") {
    const showPart = (part) => (typeof part === "string" ? part : showItem(part));
    return showPart(fields.name) + ": " + showPart(fields.message);
  }
  return "{" + keys(value).map((name) => name + ": " + showItem(fields[propertyOf(name)])).join(", ") + "}";
}

function cannotUse(operator, ...operands) {
  return new TypeError("cannot use " + operator + " on " + operands.map(kindOf).join(" and "));
}

function checkNumbers(operator, a, b) {
  if (typeof a !== "number" || typeof b !== "number") throw cannotUse(operator, a, b);
}

function checkOrdered(operator, a, b) {
  if (typeof a !== "string" || typeof b !== "string") checkNumbers(operator, a, b);
}

function plus(a, b) {
  if (typeof a === "string" || typeof b === "string") return show(a) + show(b);
  checkNumbers("+", a, b);
  return a + b;
}

function minus(a, b) {
  checkNumbers("-", a, b);
  return a - b;
}

function multiply(a, b) {
  checkNumbers("*", a, b);
  return a * b;
}

function divide(a, b) {
  checkNumbers("/", a, b);
  return a / b;
}

function modulo(a, b) {
  checkNumbers("%", a, b);
  return a % b;
}

function negate(a) {
  if (typeof a !== "number") throw cannotUse("-", a);
  return -a;
}

function isLess(a, b) {
  checkOrdered("<", a, b);
  return a < b;
}

function isAtMost(a, b) {
  checkOrdered("<=", a, b);
  return a <= b;
}

function isGreater(a, b) {
  checkOrdered(">", a, b);
  return a > b;
}

function isAtLeast(a, b) {
  checkOrdered(">=", a, b);
  return a >= b;
}

function invoke(callee, ...values) {
  if (typeof callee !== "function") throw new TypeError("cannot call " + kindOf(callee));
  return callee(...values);
}

function* countUp(from, to) {
  asNumber("..", from);
  asNumber("..", to);
  for (let i = from; i < to; i++) yield i;
}

// A "#" keeps a field apart from what every object inherits, and keeps digits in their order.
function propertyOf(name) {
  return name in Object.prototype || /^[\d#]/.test(name) ? "#" + name : name;
}

// Gives nothing for a value that has no fields. An error shows only a few of its properties.
function fieldsOf(value) {
  if (kindOf(value) === "a record") return value;
  if (value instanceof Error && !errorFields.has(value)) {
    const fields = { name: value.name, message: value.message };
    if (value.code !== undefined) fields.code = value.code;
    if (value.errors !== undefined) fields.errors = value.errors;
    if (value instanceof ReferenceError) {
      // Node 10 words this differently, and the variable may have been renamed with a "$".
      const [, name] = /^(?:Cannot access ')?([^$' ]+)/.exec(value.message);
      fields.message = "Cannot access '" + name + "' before initialization";
    }
    errorFields.set(value, fields);
  }
  return errorFields.get(value);
}

function getField(record, name) {
  if (name === "port" && kindOf(record) === "a server") return (record.address() || {}).port;
  const fields = fieldsOf(record);
  if (!fields) throw new TypeError("cannot read the field " + name + " of " + kindOf(record));
  return fields[propertyOf(name)];
}

function setField(record, name, value) {
  const fields = fieldsOf(record);
  if (!fields) throw new TypeError("cannot set the field " + name + " of " + kindOf(record));
  fields[propertyOf(name)] = record[propertyOf(name)] = value;
}

function replaceHalfPairs(string) {
  return string.replace(/[\ud800-\udfff]/gu, "\ufffd");
}

function getIndex(target, index) {
  if (target instanceof Map) return target.get(index);
  if (typeof index === "number" && (Array.isArray(target) || target instanceof Uint8Array)) return target[index];
  if (typeof index === "number" && typeof target === "string") return target[index] && replaceHalfPairs(target[index]);
  if (typeof index === "string" && fieldsOf(target)) return getField(target, index);
  throw new TypeError("cannot index " + kindOf(target) + " with " + kindOf(index));
}

function setIndex(target, index, value) {
  if (typeof index === "number" && Array.isArray(target)) {
    if (!Number.isInteger(index) || index < 0 || index > target.length) {
      throw new RangeError("cannot assign to index " + index + " of a list of " + target.length);
    }
    target[index] = value;
  } else if (target instanceof Map) {
    target.set(index, value);
  } else if (typeof index === "string" && fieldsOf(target)) {
    setField(target, index, value);
  } else if (Array.isArray(target) || fieldsOf(target)) {
    throw new TypeError("cannot index " + kindOf(target) + " with " + kindOf(index));
  } else {
    throw new TypeError("cannot assign to an index of " + kindOf(target));
  }
}

function len(sequence) {
  return sequence instanceof Map ? sequence.size : asSequence("len", sequence).length;
}

function push(list, item) {
  return asList("push", list).push(item);
}

function pop(list) {
  return asList("pop", list).pop();
}

function shift(list) {
  return asList("shift", list).shift();
}

function slice(sequence, from, to) {
  const part = asSequence("slice", sequence).slice(
    asNumber("slice", from),
    to === undefined ? to : asNumber("slice", to)
  );
  return typeof part === "string" ? replaceHalfPairs(part) : part;
}

function join(list, separator) {
  return asList("join", list).map(show).join(asString("join", separator));
}

function split(string, separator) {
  asString("split", string);
  return asString("split", separator) === "" ? Array.from(string) : string.split(separator);
}

function keys(record) {
  if (record instanceof Map) return Array.from(record.keys());
  const fields = fieldsOf(record);
  if (!fields) throw needs("keys", "a record", record);
  return Object.keys(fields).map((property) => property.replace(/^#/, ""));
}

function num(value) {
  if (typeof value === "object" || typeof value === "function") throw needs("num", "a string", value);
  return Number(value);
}

function floor(n) {
  return Math.floor(asNumber("floor", n));
}

function abs(n) {
  return Math.abs(asNumber("abs", n));
}

function sqrt(n) {
  return Math.sqrt(asNumber("sqrt", n));
}

function min(a, b) {
  return Math.min(asNumber("min", a), asNumber("min", b));
}

function max(a, b) {
  return Math.max(asNumber("max", a), asNumber("max", b));
}

function random() {
  return Math.random();
}

function now() {
  return Date.now() - startTime;
}

function makeError(message) {
  return new Error(show(message));
}
