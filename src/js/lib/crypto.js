// The parts of `crypto` that people use in order to occupy the thread pool.
"use strict";

const host = require("./host");
const pool = require("./pool");
const errors = require("./errors");

/** Node allows more, but only memory would notice. */
const MOST_BYTES = 2 ** 26;

/** @type {(value: any, name: string, least: number, most: number) => number} */
function count(value, name, least, most) {
  if (typeof value !== "number") throw errors.invalidType(name, "of type number", value);
  if (value >= least && value <= most) return Math.floor(value);
  const message = `The value of "${name}" is out of range. It must be >= ${least} && <= ${most}. Received ${value}`;
  throw errors.coded(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** @type {import("./pool").Planner} */
function derive(password, salt, iterations, length, digest) {
  if (typeof digest !== "string") throw errors.invalidType("digest", "of type string", digest);
  const name = digest.toLowerCase().replace("-", "");
  if (!/^sha(1|224|256|384|512)$/.test(name)) host.refuseWords(`the digest \`${digest}\``);
  const request = {
    call: "pbkdf2",
    password: pool.toBytes(password, "password"),
    salt: pool.toBytes(salt, "salt"),
    iterations: count(iterations, "iterations", 1, 2 ** 31 - 1),
    length: count(length, "keylen", 0, MOST_BYTES),
    digest: name,
  };
  return { request, finish: pool.fromBytes };
}

/** @type {import("./pool").Planner} */
const random = (size) => ({
  request: { call: "random", length: count(size, "size", 0, MOST_BYTES) },
  finish: pool.fromBytes,
});

exports.pbkdf2 = pool.withCallback("crypto.pbkdf2", derive);
exports.pbkdf2Sync = pool.synchronous(derive);

/** @type {(size: number, callback?: Function) => any} */
exports.randomBytes = (size, callback) => {
  if (callback === undefined) return pool.synchronous(random)(size);
  if (size === 0) return callback(null, pool.fromBytes(new Uint8Array()));
  return pool.withCallback("crypto.randomBytes", random)(size, callback);
};

exports.randomUUID = () => {
  const bytes = exports.randomBytes(16);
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
