// Sockets and the standard streams are instances of the classes of `stream`, and `process.env` is a plain property.
const { Stream, Readable, Writable, Duplex, Transform } = require("stream");
const { EventEmitter } = require("events");
const socket = new (require("net").Socket)();
console.log([EventEmitter, Stream, Readable, Writable, Duplex, Transform].map((Kind) => socket instanceof Kind));
for (const stream of [process.stdout, process.stderr])
  console.log([EventEmitter, Stream, Writable, Transform].map((Kind) => stream instanceof Kind));
const { value, ...rest } = Object.getOwnPropertyDescriptor(process, "env");
console.log(value === process.env, rest);
