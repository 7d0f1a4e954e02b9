"use strict";
// util.inspect: walks a value, minding depth and cycles.

const host = require("../host");
const { layOut } = require("./layout");
const { showKey, showPrimitive } = require("./primitive");
const { shapeOf } = require("./shape");

/**
 * Node's options, and the state of one walk.
 * @typedef {Omit<typeof inspect.defaultOptions, "compact" | "getters"> & Walk} Context
 *
 * @typedef {object} Walk
 * @property {number | boolean} compact
 * @property {string | boolean} getters
 * @property {number} indent
 * @property {number} lastLevel The level of the object that was opened last.
 * @property {Set<object>} ancestors
 * @property {Map<object, number>} cycles
 *
 * @typedef {object} Children Writes what an object contains.
 * @property {(value: unknown) => string} value
 * @property {(key: PropertyKey) => string} property
 *
 * @typedef {object} Shape
 * @property {string} [label] Stands alone if there are no entries, as in `[Function: f]`.
 * @property {string} [open] Everything up to the opening bracket.
 * @property {string} [summary] What is shown below the depth limit.
 * @property {ArrayLike<unknown>} [list] The value, if it is written in square brackets.
 * @property {(children: Children) => string[]} [items] Entries that are not properties.
 * @property {(string | symbol)[]} [keys]
 */

const { differs, profile, proxyTarget, watched } = host;
const CUSTOM = Symbol.for("nodejs.util.inspect.custom");

/** @type {(context: Context, value: unknown, level: number) => string} */
function show(context, value, level) {
  if (Object(value) !== value) return showPrimitive(context, value);
  // It is filled by its first trap, and printing must not set off those of a proxy.
  if (value === host.environment) Object.keys(value);
  let target = value;
  for (let inner; (inner = proxyTarget(target));) target = inner;

  const custom = context.customInspect && target[CUSTOM];
  if (typeof custom === "function" && custom !== inspect && target.constructor?.prototype !== target) {
    const depth = context.depth === null ? null : context.depth - level;
    const options = Object.fromEntries(Object.keys(inspect.defaultOptions).map((key) => [key, context[key]]));
    const result = custom.call(value, depth, { ...options, stylize: (text) => text }, inspect);
    if (result !== value) {
      if (Object(result) === result) return show(context, result, level);
      return String(result).replaceAll("\n", `\n${" ".repeat(context.indent)}`);
    }
  }
  if (context.ancestors.has(target)) {
    if (!context.cycles.has(target)) context.cycles.set(target, context.cycles.size + 1);
    return `[Circular *${context.cycles.get(target)}]`;
  }
  const text = showObject(context, target, level);
  return target !== value && profile.showsProxies && require("../util/types").isProxy(value)
    ? `Proxy(${text})`
    : text;
}

/** @type {(context: Context, object: object, level: number) => Children} */
function childrenOf(context, object, level) {
  const value = (child) => {
    context.indent += 2;
    const text = show(context, child, level + 1);
    context.indent -= 2;
    return text;
  };
  const property = (key) => {
    const descriptor = Object.getOwnPropertyDescriptor(object, key) ?? { value: object[key] };
    if (!descriptor.get) return descriptor.set ? "[Setter]" : value(descriptor.value);
    if (watched && require("../engine/caveats").plainGetters.has(descriptor.get)) return value(object[key]);
    const kind = descriptor.set ? "Getter/Setter" : "Getter";
    if (context.getters !== true && context.getters !== (descriptor.set ? "set" : "get")) return `[${kind}]`;
    let result;
    try {
      result = object[key];
    } catch (error) {
      return `[${kind}: <Inspection threw (${error?.message})>]`;
    }
    return Object(result) === result ? `[${kind}] ${value(result)}` : `[${kind}: ${value(result)}]`;
  };
  return { value, property };
}

/** @type {(context: Context, object: object, level: number) => string} */
function showObject(context, object, level) {
  if (watched) require("./own-objects").check(object);
  const shape = shapeOf(context, object);
  const isEmpty = shape.keys.length === 0 && (!shape.items || (shape.list?.length ?? object.size) === 0);
  if (isEmpty) return shape.label ?? `${shape.open ?? "{"}${shape.list ? "]" : "}"}`;
  if (level > (context.depth ?? Infinity)) return shape.summary;

  context.ancestors.add(object);
  context.lastLevel = level;
  const children = childrenOf(context, object, level);
  const items = shape.items?.(children) ?? [];
  const properties = shape.keys.map((key) => {
    const enumerable = Object.getOwnPropertyDescriptor(object, key)?.enumerable ?? true;
    return `${showKey(key, enumerable)}: ${children.property(key)}`;
  });
  context.ancestors.delete(object);

  const order = typeof context.sorted === "function" ? context.sorted : undefined;
  if (context.sorted) properties.sort(order);
  const entries = items.concat(properties);
  if (context.sorted && !shape.list) entries.sort(order);
  if (context.cycles.has(object)) {
    shape.label = `<ref *${context.cycles.get(object)}>${shape.label ? ` ${shape.label}` : ""}`;
  }
  return layOut(context, shape, entries, context.lastLevel - level);
}

/**
 * @param {unknown} value
 * @param {object | boolean} [options] In the old form of the call, `showHidden`.
 * @param {number | null} [depth]
 * @returns {string}
 */
function inspect(value, options, depth) {
  const context = {
    ...inspect.defaultOptions,
    ...(depth !== undefined && { depth }),
    ...(typeof options === "boolean" ? { showHidden: options } : options),
    indent: 0,
    lastLevel: 0,
    ancestors: new Set(),
    cycles: new Map(),
  };
  const text = show(context, value, 0);
  const option = ["colors", "showHidden", "showProxy"].find((name) => context[name]);
  if (option) differs(`prints with the option \`${option}\``, "Node then shows more");
  if (
    !profile.hasModelledApi &&
    Object(value) === value &&
    !/^(?:[[{][^[{\n]{0,60}|Promise [^[\n]*)$/.test(text)
  )
    differs("prints an object", "Node 10 lays that out differently");
  return text;
}

inspect.custom = CUSTOM;
inspect.defaultOptions = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

module.exports = { inspect };
