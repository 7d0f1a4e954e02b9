// The parts of `crypto` that people use in order to occupy the thread pool.
"use strict";

const host = require("../host");
const pool = require("../loop/pool");
const errors = require("../errors/errors");

/** Node allows more, but only memory would notice. */
const MOST_BYTES = 2 ** 26;

/** Digests that Node knows, of which only some are modelled. */
const DIGESTS = /md[45]|sha|ripemd|rmd160|blake2|sm3|keccak|whirlpool/;

/** @param {any} size */
function checkSize(size) {
  errors.needType(size, "size", "number");
  if (!(size >= 0 && size <= MOST_BYTES)) throw errors.outOfRange("size", `>= 0 && <= ${MOST_BYTES}`, size);
  return Math.floor(size);
}

/** @type {(data: unknown, name: string) => Uint8Array} */
const bytesOf = (data, name) =>
  data instanceof ArrayBuffer ? new Uint8Array(data) : pool.toBytes(data, name);

/** @type {import("../loop/pool").Planner} */
function derive(password, salt, iterations, length, digest) {
  if (typeof digest !== "string") throw errors.invalidType("digest", "of type string", digest);
  const name = digest.toLowerCase().replace("-", "");
  if (!DIGESTS.test(name))
    throw errors.coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${digest}`);
  if (!/^sha(1|224|256|384|512)$/.test(name)) host.refuseWords(`the digest \`${digest}\``);
  const request = {
    call: "pbkdf2",
    password: bytesOf(password, "password"),
    salt: bytesOf(salt, "salt"),
    iterations: errors.needInteger(iterations, "iterations", 1, 2 ** 31 - 1),
    length: errors.needInteger(length, "keylen", 0, MOST_BYTES),
    digest: name,
  };
  return { request, finish: pool.fromBytes };
}

/** @type {import("../loop/pool").Planner} */
const random = (size) => ({
  request: { call: "random", length: checkSize(size) },
  finish: pool.fromBytes,
});

exports.pbkdf2 = pool.withCallback("crypto.pbkdf2", derive);
exports.pbkdf2Sync = pool.synchronous(derive);

/** @type {(size: number, callback?: Function) => any} */
exports.randomBytes = (size, callback) => {
  if (callback === undefined) return pool.synchronous(random)(size);
  errors.needFunction(callback, "callback");
  if (size === 0) return callback(null, pool.fromBytes(new Uint8Array()));
  return pool.withCallback("crypto.randomBytes", random)(size, callback);
};

/** @param {{ disableEntropyCache?: boolean }} [options] */
exports.randomUUID = (options = {}) => {
  errors.needObject(options, "options");
  errors.needType(options.disableEntropyCache ?? false, "options.disableEntropyCache", "boolean");
  const bytes = pool.synchronous(random)(16);
  [bytes[6], bytes[8]] = [(bytes[6] & 0x0f) | 0x40, (bytes[8] & 0x3f) | 0x80];
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
};

errors.withRefusals(
  exports,
  "crypto.",
  `createCipheriv createDecipheriv createHash createHmac createSign createVerify generateKey generateKeyPair
   generateKeyPairSync generatePrime getRandomValues hash hkdf randomFill randomFillSync randomInt scrypt
   scryptSync sign timingSafeEqual verify Certificate Cipheriv Decipheriv DiffieHellman DiffieHellmanGroup
   ECDH Hash Hmac KeyObject Sign Verify X509Certificate argon2 argon2Sync checkPrime checkPrimeSync constants
   createDiffieHellman createDiffieHellmanGroup createECDH createMac createPrivateKey createPublicKey
   createSecretKey decapsulate diffieHellman encapsulate generateKeySync generatePrimeSync getCipherInfo
   getCiphers getCurves getDiffieHellman getFips getHashes getMacs hkdfSync parsePKCS12 privateDecrypt
   privateEncrypt prng pseudoRandomBytes publicDecrypt publicEncrypt randomUUIDv7 rng secureHeapUsed setEngine
   setFips subtle webcrypto`,
);
