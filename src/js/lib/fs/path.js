"use strict";
// The path module, for POSIX paths.

const errors = require("../errors/errors");

/** @typedef {{ root: string, dir: string, base: string, ext: string, name: string }} Parts */

/** @type {(value: unknown, name?: string) => string} */
function checked(value, name = "path") {
  if (typeof value !== "string") throw errors.invalidType(name, "of type string", value);
  return value;
}

/** @type {(path: string) => boolean} */
const isAbsolute = (path) => checked(path).startsWith("/");

/**
 * The names along a path, with `.` and `..` worked out.
 * @type {(path: string) => string[]}
 */
function segments(path) {
  const names = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== ".." || !isAbsolute(path)) names.push(name);
  }
  return names;
}

/** @type {(path: string) => string} */
function normalize(path) {
  const root = isAbsolute(path) ? "/" : "";
  const body = root + segments(path).join("/") || ".";
  return path.endsWith("/") && body !== "/" ? `${body}/` : body;
}

/** @type {(...paths: string[]) => string} */
const join = (...paths) => normalize(paths.filter((path) => checked(path) !== "").join("/"));

/** @type {(...paths: string[]) => string} */
function resolve(...paths) {
  let whole = "";
  for (let at = paths.length - 1; !whole.startsWith("/"); at--) {
    const path = at < 0 ? `/${require("../process/process").cwd()}` : checked(paths[at], `paths[${at}]`);
    if (path !== "") whole = `${path}/${whole}`;
  }
  return `/${segments(whole).join("/")}`;
}

/** @type {(from: string, to: string) => string} */
function relative(from, to) {
  const start = segments(resolve(checked(from, "from")));
  const end = segments(resolve(checked(to, "to")));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

/** @type {(path: string) => Parts} */
function parse(path) {
  const root = isAbsolute(path) ? "/" : "";
  let end = path.length;
  while (path[end - 1] === "/") end--;
  const slash = path.lastIndexOf("/", end - 1);
  const base = path.slice(slash + 1, end);
  const dot = base.lastIndexOf(".");
  const ext = dot > 0 && base !== ".." ? base.slice(dot) : "";
  return {
    root,
    dir: slash > 0 ? path.slice(0, slash) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

/** @type {(parts: Partial<Parts>) => string} */
function format(parts) {
  if (Object(parts) !== parts) throw errors.invalidType("pathObject", "of type object", parts);
  const { root, dir, base, name, ext } = parts;
  const file = base || (name || "") + (ext ? ext.replace(/^\.?/, ".") : "");
  return dir && dir !== root ? `${dir}/${file}` : (root || "") + file;
}

/** @type {(path: string, suffix?: string) => string} */
function basename(path, suffix = "") {
  const { base } = parse(path);
  if (checked(suffix, "suffix") === path) return "";
  return base !== suffix && base.endsWith(suffix) ? base.slice(0, base.length - suffix.length) : base;
}

const path = {
  basename,
  delimiter: ":",
  dirname: (file) => parse(file).dir || ".",
  extname: (file) => parse(file).ext,
  format,
  isAbsolute,
  join,
  normalize,
  parse,
  relative,
  resolve,
  sep: "/",
  toNamespacedPath: (file) => file,
};
path.posix = path;

module.exports = errors.withRefusals(path, "path.", "matchesGlob win32");
