// `stream/consumers`.
"use strict";

const errors = require("../errors/errors");
const { Buffer } = require("../buffer/buffer");

/** @typedef {AsyncIterable<any>} Source */

/** @param {Source} stream */
async function collect(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

/** @param {Source} stream */
const arrayBuffer = async (stream) => new Uint8Array(await collect(stream)).buffer;

/** @param {Source} stream */
async function text(stream) {
  const decoder = new (require("../buffer/string-decoder").StringDecoder)();
  let all = "";
  for await (const chunk of stream) all += decoder.write(chunk);
  return all + decoder.end();
}

module.exports = errors.withRefusals(
  {
    arrayBuffer,
    buffer: async (/** @type {Source} */ stream) => Buffer.from(await arrayBuffer(stream)),
    json: async (/** @type {Source} */ stream) => JSON.parse(await text(stream)),
    text,
  },
  "consumers.",
  "blob bytes",
);
