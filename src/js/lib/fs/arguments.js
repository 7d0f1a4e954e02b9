// Checks the paths and options of calls on files.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");

const FLAGS = /^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)\+?$/;

/** @type {(path: any, name?: string) => string} */
function pathOf(path, name = "path") {
  let text = path;
  if (path instanceof Uint8Array) text = host.decodeUtf8(path);
  else if (typeof path === "object" && path instanceof require("../url/url").URL)
    text = require("../url/url").fileURLToPath(path);
  if (typeof text !== "string")
    throw errors.invalidType(name, "of type string or an instance of Buffer or URL", path);
  if (text.includes("\0"))
    throw errors.invalidValue(name, path, "must be a string, Uint8Array, or URL without null bytes");
  return text;
}

/** @type {(call: string, options: any, flags?: string[]) => any} */
function optionsOf(call, options, flags = []) {
  const all =
    typeof options === "string"
      ? { encoding: options }
      : typeof options === "function"
        ? {}
        : (options ?? {});
  if (typeof all !== "object") throw errors.invalidType("options", "one of type string or object", options);
  const { encoding, signal, flag } = all;
  const isUsual = !encoding || encoding === "utf8" || encoding === "buffer";
  if (!isUsual && !(String(encoding).toLowerCase() in require("../buffer/encodings").codecs))
    throw errors.invalidValue("encoding", encoding, "is invalid encoding");
  if (signal !== undefined) errors.needSignal(signal, "options.signal");
  errors.refuseOptions(`fs.${call}`, all, "signal flush withFileTypes recursive bigint mode");
  if (flag !== undefined && flag !== null && flags.length > 0 && !flags.includes(flag)) {
    if (typeof flag !== "number" && !FLAGS.test(flag)) throw errors.invalidValue("flags", flag);
    host.refuseWords(`the flag \`${flag}\` of \`fs.${call}\``);
  }
  return all;
}

module.exports = { optionsOf, pathOf };
