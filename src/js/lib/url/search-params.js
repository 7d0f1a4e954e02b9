// `URLSearchParams`.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");

/** @typedef {[name: string, value: string]} Pair */

/** @param {unknown} value */
const textOf = (value) => `${value}`.toWellFormed();

/** Bytes that are no UTF-8 become U+FFFD. @param {string} text */
const decode = (text) =>
  text
    .replaceAll("+", " ")
    .replace(/(%[\da-f]{2})+/gi, (run) =>
      host.decodeUtf8(Uint8Array.from(run.slice(1).split("%"), (hex) => Number.parseInt(hex, 16))),
    );

/** @param {string} text */
const encode = (text) =>
  encodeURIComponent(text)
    .replace(/[!'()~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");

/** @type {(query: string) => Pair[]} */
function parse(query) {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field) => {
    const [name, ...rest] = field.split("=");
    return [decode(name), decode(rest.join("="))];
  });
}

/** @type {(init: any) => Pair[]} */
function pairsOf(init) {
  if (Object(init) !== init)
    return parse(
      init === undefined || (init === null && !host.profile.searchParamsTakeNullAsText) ? "" : textOf(init),
    );
  return Array.from(Symbol.iterator in init ? init : Object.entries(init), (/** @type {any} */ pair) => {
    const items = Object(pair) === pair && Symbol.iterator in pair ? [...pair] : [];
    if (items.length !== 2)
      throw errors.coded(
        TypeError,
        "ERR_INVALID_TUPLE",
        "Each query pair must be an iterable [name, value] tuple",
      );
    return [textOf(items[0]), textOf(items[1])];
  });
}

/** @type {(values: unknown[], count: 1 | 2) => string[]} */
function need(values, count) {
  if (values.length >= count) return values.slice(0, count).map(textOf);
  const subject = count === 1 ? '"name" argument' : '"name" and "value" arguments';
  throw errors.coded(TypeError, "ERR_MISSING_ARGS", `The ${subject} must be specified`);
}

/** By name, and by value if there is one. @type {(values: unknown[]) => (pair: Pair) => boolean} */
function matcher(values) {
  const [name, value] = need(values, values[1] !== undefined && host.profile.searchParamsMatchValue ? 2 : 1);
  return (pair) => pair[0] === name && (value === undefined || pair[1] === value);
}

/** Makes them those of a URL's query. @type {(params: URLSearchParams, query: string, onChange: (query: string) => void) => void} */
let attach;

class URLSearchParams {
  #pairs;
  /** @type {((query: string) => void) | undefined} */
  #onChange;

  static {
    attach = (params, query, onChange) => void ([params.#pairs, params.#onChange] = [parse(query), onChange]);
  }

  /** @param {unknown} [init] */
  constructor(init) {
    this.#pairs = pairsOf(init);
  }

  /** @param {Pair[]} pairs */
  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @param {unknown[]} values */
  append(...values) {
    this.#pairs.push(/** @type {Pair} */ (need(values, 2)));
    this.#update(this.#pairs);
  }

  /** @param {unknown[]} values */
  delete(...values) {
    const matches = matcher(values);
    this.#update(this.#pairs.filter((pair) => !matches(pair)));
  }

  /** @param {unknown[]} values */
  get(...values) {
    return this.#pairs.find(matcher(values.slice(0, 1)))?.[1] ?? null;
  }

  /** @param {unknown[]} values */
  getAll(...values) {
    return this.#pairs.filter(matcher(values.slice(0, 1))).map((pair) => pair[1]);
  }

  /** @param {unknown[]} values */
  has(...values) {
    return this.#pairs.some(matcher(values));
  }

  /** @param {unknown[]} values */
  set(...values) {
    const [name, value] = need(values, 2);
    const first = this.#pairs.findIndex((pair) => pair[0] === name);
    const others = this.#pairs.filter((pair) => pair[0] !== name);
    this.#update(others.toSpliced(first < 0 ? others.length : first, 0, [name, value]));
  }

  sort() {
    this.#update(this.#pairs.toSorted(([one], [other]) => Number(one > other) - Number(one < other)));
  }

  /** It sees changes that are made meanwhile. @param {(pair: Pair) => unknown} pick */
  *#walk(pick) {
    for (let at = 0; at < this.#pairs.length; at++) yield pick(this.#pairs[at]);
  }

  /** @param {(pair: Pair) => unknown} pick */
  #iterator(pick) {
    const items = this.#walk(pick);
    const shown = (
      /** @type {unknown} */ _,
      /** @type {object} */ options,
      /** @type {Function} */ inspect,
    ) => `URLSearchParams Iterator { ${this.#pairs.map((pair) => inspect(pick(pair), options)).join(", ")} }`;
    return Object.assign(items, { [Symbol.for("nodejs.util.inspect.custom")]: shown });
  }

  entries() {
    return this.#iterator((pair) => [...pair]);
  }

  keys() {
    return this.#iterator((pair) => pair[0]);
  }

  values() {
    return this.#iterator((pair) => pair[1]);
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  /** @type {(callback: Function, self?: unknown) => void} */
  forEach(callback, self) {
    errors.needFunction(callback, "callback");
    Array.from(this.#walk(([name, value]) => callback.call(self, value, name, this)));
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }

  /** @type {(depth: number, options: any, inspect: Function) => string} */
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return "[Object]";
    const shown = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    if (shown.length === 0) return `${this.constructor.name} {}`;
    const isLong = shown.join(", ").length > options.breakLength;
    return `${this.constructor.name} {${isLong ? "\n  " : " "}${shown.join(isLong ? ",\n  " : ", ")} }`;
  }
}
Object.defineProperty(URLSearchParams.prototype, Symbol.toStringTag, {
  value: "URLSearchParams",
  configurable: true,
});

module.exports = { URLSearchParams, attach };
