// Writes notes for the library. `protocol/note.rs` has their form, and `hunt/trial/notes.rs` that of their texts.
"use strict";

const { appendFileSync, readFileSync, readSync, writeSync } = require("fs");
const { threadId } = require("worker_threads");

/** @typedef {{ scope: number, site: number, number: number }} Origin */

/**
 * @typedef {object} Settings
 * @property {boolean} explains
 * @property {number | null} liftedTimeout
 * @property {string | null} notesFile
 * @property {{ line: number, shift: number } | null} spared
 * @property {number | null} seed
 * @property {boolean} hasDate
 * @property {{ mostSteps: number, scopes: number[] | null, locates: boolean, inodes: number[] } | null} tracing
 */

/** @type {Settings} */
const settings = JSON.parse(readFileSync(`${__dirname}/settings.json`, "utf8"));

const NOTES = 0x7fff_fff0;
const Note = {
  TEXT: 0,
  START: 1,
  SWITCH: 2,
  RUN: 3,
  CLEARED: 4,
  ENDLESS: 5,
  DATE: 6,
  TIMER: 7,
  IMMEDIATE: 8,
  STREAM: 9,
  PROCESS: 10,
  FILE_WATCH: 11,
  PORT: 12,
  REQUEST: 13,
  POSTED: 14,
};
/** @type {Origin} */
const NOWHERE = { scope: 0, site: 0, number: 0 };

// Tests replace globals such as these.
const { stringify } = JSON;
const { imul } = Math;
const { Buffer } = globalThis;
const { pid } = process;

const words = new Uint32Array(5);
const head = Buffer.from(words.buffer);

/** Tells whether the library has taken it. @type {(note: number, origin: Origin, value?: number, text?: string) => boolean} */
function send(note, { scope, site, number }, value = 0, text = "") {
  if (settings.notesFile) return true;
  words[0] = note;
  words[1] = scope;
  words[2] = site;
  words[3] = number;
  words[4] = value;
  try {
    return writeSync(NOTES, text ? Buffer.concat([head, Buffer.from(text)]) : head) > 0;
  } catch {
    // The run has ended, or a test has mocked the file system.
    return false;
  }
}

/** @type {(scope: number, content: object) => void} */
function tell(scope, content) {
  // Half of a surrogate pair is no valid JSON to a strict reader.
  const text = stringify(content, (_, value) =>
    typeof value === "string" ? `${Buffer.from(value)}` : value,
  );
  if (settings.notesFile)
    appendFileSync(settings.notesFile, `${hash(`${pid}.${threadId}`)} ${scope} ${text}\n`);
  else send(Note.TEXT, { ...NOWHERE, scope }, 0, text);
}

const answer = new Uint32Array(7);

/** What the library knows of this loop. `Status` in `protocol/note.rs` describes it. */
function status() {
  readSync(NOTES, answer);
  return {
    name: answer[0],
    isInherited: answer[1] === 1,
    turn: answer[2] + 1,
    hasPolled: answer[3] === 1,
    isInPoll: answer[4] === 1,
    ms: answer[5] * 1e3 + answer[6] / 1e6,
  };
}

/** FNV-1a. Tokens depend on it, so it must never change. @param {string} text */
function hash(text) {
  let sum = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) sum = imul(sum ^ text.charCodeAt(index), 0x01000193);
  return sum >>> 0;
}

module.exports = {
  NOWHERE,
  Note,
  hash,
  isConnected: send(Note.SWITCH, NOWHERE),
  send,
  settings,
  status,
  tell,
};
