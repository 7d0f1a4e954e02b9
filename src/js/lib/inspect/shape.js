"use strict";
// What util.inspect shows of each kind of object.

const { inspectPromise, profile, textOfFunction } = require("../host");
const { counted, showPrimitive } = require("./primitive");
const { enumerableKeys, isEnumerable, isIndex, withoutIndices } = require("./own-keys");
const types = require("../util/types");

/** @typedef {import("./inspect").Context} Context */
/** @typedef {import("./inspect").Shape} Shape */
/** @typedef {import("./inspect").Children} Children */

/** @type {(value: object) => string | null} */
function classNameOf(value) {
  for (let object = value; object !== null; object = Object.getPrototypeOf(object)) {
    const candidate = Object.getOwnPropertyDescriptor(object, "constructor")?.value;
    if (typeof candidate !== "function" || !candidate.name) continue;
    if (Object.prototype.isPrototypeOf.call(candidate.prototype ?? {}, value)) return String(candidate.name);
  }
  const parent = Object.getPrototypeOf(value);
  return parent && `Object <${require("./inspect").inspect(parent, { depth: -1, customInspect: false })}>`;
}

/** @type {(entries: string[], left: number) => string[]} */
const withRest = (entries, left) => (left > 0 ? [...entries, `... ${counted(left, "more item")}`] : entries);

/** @type {(array: unknown[], limit: number, children: Children) => string[]} */
function arrayItems(array, limit, children) {
  const entries = [];
  let indices;
  let at = 0;
  while (at < array.length && entries.length < limit) {
    if (Object.hasOwn(array, at)) {
      entries.push(children.property(at++));
      continue;
    }
    indices ??= Object.keys(array).filter(isIndex).map(Number).reverse();
    while (indices.at(-1) < at) indices.pop();
    const next = indices.at(-1) ?? array.length;
    entries.push(`<${counted(next - at, "empty item")}>`);
    at = next;
  }
  return withRest(entries, array.length - at);
}

/** @type {(items: Iterable<any>, size: number, limit: number, show: (item: any) => string) => string[]} */
function firstItems(items, size, limit, show) {
  const entries = [];
  for (const item of items) {
    if (entries.length >= limit) break;
    entries.push(show(item));
  }
  return withRest(entries, size - entries.length);
}

/** @type {(buffer: ArrayBuffer, limit: number) => string} */
function bufferContents(buffer, limit) {
  if (buffer.detached) return "(detached)";
  const bytes = Array.from(new Uint8Array(buffer).subarray(0, limit), (byte) =>
    byte.toString(16).padStart(2, "0"),
  );
  const left = buffer.byteLength - bytes.length;
  return `[Uint8Contents]: <${bytes.join(" ")}${left > 0 ? ` ... ${counted(left, "more byte")}` : ""}>`;
}

/** @type {(value: Function, className: string | null) => string} */
function functionLabel(value, className) {
  if (/^class\b(?!\s*\()/.test(textOfFunction(value))) {
    const parent = Object.getPrototypeOf(value)?.name;
    const name = (Object.hasOwn(value, "name") && value.name) || "(anonymous)";
    return `[class ${String(name)}${parent ? ` extends ${String(parent)}` : ""}]`;
  }
  const kind = `${types.isAsyncFunction(value) ? "Async" : ""}${types.isGeneratorFunction(value) ? "Generator" : ""}Function`;
  const name = value.name ? `: ${String(value.name)}` : " (anonymous)";
  if (className === null) return `[${kind} (null prototype)${name}]`;
  return className === kind ? `[${kind}${name}]` : `[${kind}${name}] ${className}`;
}

/** @type {(context: Context, value: any, className: string | null, title: Function, keys: any[]) => Shape} */
function kindShape(context, value, className, title, keys) {
  const limit = Math.max(0, context.maxArrayLength ?? Infinity);
  const braced = (kind, items, size) => ({ open: `${title(kind, size)} {`, items });
  const labelled = (kind, text) => ({ label: title(kind) === kind ? text : `${title(kind)} ${text}` });
  const internal = (children, key) =>
    `${!profile.bracketsInternalKeys ? key : `[${key}]`}: ${children.value(value[key])}`;

  if (Array.isArray(value)) {
    const open = title("Array") === "Array" ? "[" : `${title("Array", value.length)} [`;
    return {
      open,
      list: value,
      keys: withoutIndices(keys),
      items: (children) => arrayItems(value, limit, children),
    };
  }
  if (typeof value === "function") return { label: functionLabel(value, className) };
  if (className === "Object") {
    if (types.isArgumentsObject(value)) return { open: "[Arguments] {" };
    if (types.isMapIterator(value) || types.isSetIterator(value)) {
      // JavaScript cannot look into an iterator without using it up.
      require("../host").differs("prints an iterator of a `Map` or a `Set`", "Node shows its items");
      return { open: `[${value[Symbol.toStringTag]}] {`, items: () => ["<items unknown>"] };
    }
    return title("Object") === "Object" ? {} : braced("Object");
  }
  if (value instanceof Error || types.isNativeError(value)) {
    return require("./error").errorShape(context, value, className, keys);
  }
  if (types.isTypedArray(value)) {
    const items = (children) => firstItems(value, value.length, limit, children.value);
    return {
      open: `${title(value[Symbol.toStringTag], value.length)} [`,
      list: value,
      keys: withoutIndices(keys),
      items,
    };
  }
  if (types.isSet(value)) {
    return braced("Set", (children) => firstItems(value, value.size, limit, children.value), value.size);
  }
  if (types.isMap(value)) {
    const pair = (children, [key, item]) => `${children.value(key)} => ${children.value(item)}`;
    const items = (children) => firstItems(value, value.size, limit, (entry) => pair(children, entry));
    return braced("Map", items, value.size);
  }
  if (types.isPromise(value)) {
    const [state, result] = inspectPromise(value);
    if (state === "pending") return braced("Promise", () => ["<pending>"]);
    return braced("Promise", (children) => [
      (state === "rejected" ? "<rejected> " : "") + children.value(result),
    ]);
  }
  if (types.isWeakMap(value) || types.isWeakSet(value)) return braced("Object", () => ["<items unknown>"]);
  if (types.isRegExp(value)) return labelled("RegExp", RegExp.prototype.toString.call(value));
  if (types.isDate(value)) {
    return labelled("Date", Number.isNaN(value.getTime()) ? "Invalid Date" : value.toISOString());
  }
  if (types.isAnyArrayBuffer(value)) {
    return braced("ArrayBuffer", (children) => [
      bufferContents(value, limit),
      internal(children, "byteLength"),
    ]);
  }
  if (types.isDataView(value)) {
    return braced("DataView", (children) =>
      ["byteLength", "byteOffset", "buffer"].map((key) => internal(children, key)),
    );
  }
  if (types.isBoxedPrimitive(value)) {
    const primitive = value.valueOf();
    const kind = Object(primitive).constructor.name;
    const label = `[${kind}${className === kind ? "" : ` (${className})`}: ${showPrimitive(context, primitive)}]`;
    return { label, keys: kind === "String" ? withoutIndices(keys) : keys };
  }
  return braced(types.isModuleNamespaceObject(value) ? "Module" : "Object");
}

/** @type {(context: Context, value: object) => Shape} */
function shapeOf(context, value) {
  const className = classNameOf(value);
  const ownTag = isEnumerable(value, Symbol.toStringTag) ? "" : value[Symbol.toStringTag];
  const tag = typeof ownTag === "string" ? ownTag : "";
  const title = (kind, size) => {
    const name = (className ?? kind) + (size === undefined ? "" : `(${size})`);
    const isImplied = !profile.hidesTagWithinName
      ? tag === (className ?? kind)
      : isPartOfName(tag, className ?? kind);
    return (className === null ? `[${name}: null prototype]` : name) + (!tag || isImplied ? "" : ` [${tag}]`);
  };
  const keys = context.showHidden ? Reflect.ownKeys(value) : enumerableKeys(value);
  const name = title(Array.isArray(value) ? "Array" : "Object");
  return {
    keys,
    summary: className === null ? name : `[${name}]`,
    ...kindShape(context, value, className, title, keys),
  };
}

/** @type {(word: string, name: string) => boolean} */
function isPartOfName(word, name) {
  const at = name.indexOf(word);
  return at >= 0 && !/[a-z]/.test(name.charAt(at + word.length));
}

module.exports = { shapeOf };
