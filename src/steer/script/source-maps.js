// Finds the line of the source that a place in compiled code comes from.
"use strict";

const { readFileSync } = require("fs");
const { SourceMap } = require("module");
const { fileURLToPath, pathToFileURL } = require("url");
const { pathOf } = require("./frames.js");
const { addressOfMap } = require("./inspector.js");

/** @typedef {{ file: string, line: number }} Place */

/** @type {(file: string) => any} */
let mapOfTheRunner = () => undefined;
/** @type {Map<string, { map: SourceMap, base: URL, root: string } | undefined>} */
const maps = new Map();

/** With the address that its sources are relative to. @type {(file: string) => [any, URL]} */
function payloadOf(file) {
  const [ofTheRunner, own] = [mapOfTheRunner(file), pathToFileURL(file)];
  if (ofTheRunner) return [ofTheRunner, own];
  const address = addressOfMap(file);
  if (address === undefined) return [undefined, own];
  if (address.startsWith("data:"))
    return [JSON.parse(`${Buffer.from(address.slice(address.indexOf(",") + 1), "base64")}`), own];
  const base = new URL(address, own);
  return [JSON.parse(readFileSync(base, "utf8")), base];
}

/** @param {string} file */
function loadMap(file) {
  try {
    const [payload, base] = payloadOf(file);
    return (
      payload && {
        map: new SourceMap(payload),
        base,
        root: (payload.sourceRoot ?? "").replace(/[^/]$/, "$&/"),
      }
    );
  } catch {
    // The place in the compiled code is the best there is.
    return undefined;
  }
}

/** Lines and columns count from 1. @type {(name: string, line: number, column: number) => Place} */
function placeOf(name, line, column) {
  const file = pathOf(name);
  if (!maps.has(file)) maps.set(file, loadMap(file));
  const { map, base, root } = maps.get(file) ?? {};
  const entry = map?.findEntry(line - 1, column - 1);
  if (!entry || !("originalSource" in entry) || !entry.originalSource) return { file, line };
  const source = new URL(root + entry.originalSource, base);
  return { file: source.protocol === "file:" ? fileURLToPath(source) : file, line: entry.originalLine + 1 };
}

/** For a runner that keeps the maps itself. @param {typeof mapOfTheRunner} lookUp */
function useMaps(lookUp) {
  mapOfTheRunner = lookUp;
}

module.exports = { placeOf, useMaps };
