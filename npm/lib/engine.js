// Runs the command `evloop` in WebAssembly, in Node or in a browser. `src/system/wasm` is the other side.
"use strict";

/** @typedef {{ mode: number, size: number, modifiedMs: number, device: number, inode: number }} Metadata */

/**
 * What the command runs on. Paths have forward slashes. A call fails by throwing an error with a `code`.
 * @typedef {object} System
 * @property {() => { arguments: string[], variables: string[][], executable: string, id: number, machine: [string, number] }} process
 * @property {(descriptor: number) => number | null} columns Null unless it is a terminal.
 * @property {(descriptor: number, bytes: Uint8Array) => void} print
 * @property {(most: number) => Uint8Array} readInput
 * @property {(descriptor: number) => Metadata} fstat
 * @property {(path: string) => Metadata} stat
 * @property {(path: string) => Metadata} lstat
 * @property {(path: string) => string} realpath
 * @property {(path: string) => string} readlink
 * @property {(path: string) => string[]} readdir
 * @property {(path: string, most: number) => Uint8Array} readFile
 * @property {(path: string, bytes: Uint8Array) => void} writeFile
 */

const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const now = () => performance.timeOrigin + performance.now();

/** @type {(system: System, call: string, path: string, data: Uint8Array, number: number) => unknown} */
function perform(system, call, path, data, number) {
  switch (call) {
    case "columns":
    case "fstat":
    case "readInput":
      return system[call](number);
    case "print":
      return system.print(number, data);
    case "readFile":
      return system.readFile(path, number);
    case "writeFile":
      return system.writeFile(path, data);
    default:
      return system[call](path);
  }
}

/** Keeps one instance, so that Node's API is compiled for the first command only. */
class Engine {
  #module;
  /** @type {{ memory: WebAssembly.Memory, evloop_main(): number } | undefined} */
  #exports;
  /** @type {System} */
  #system;
  /** @type {Uint8Array} */
  #answer = new Uint8Array();

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** Gives the exit code. @param {System} system */
  run(system) {
    this.#system = system;
    this.#exports ??= /** @type {any} */ (new WebAssembly.Instance(this.#module, this.#imports()).exports);
    try {
      return this.#exports.evloop_main();
    } catch (error) {
      // A trap unwinds nothing, and so leaves the instance unfit for use.
      this.#exports = undefined;
      const cause = /call stack|recursion/i.test(error.message)
        ? "the program nests or recurses too deeply for the stack that WebAssembly has here"
        : `the WebAssembly engine has failed, perhaps for want of memory: ${error.message}`;
      system.print(2, encoder.encode(`error: ${cause}\n`));
      return 1;
    }
  }

  /** Rust passes a slice as the address of its start and length. @param {number} address */
  #slice(address) {
    const { buffer } = this.#exports.memory;
    const [start, length] = new Uint32Array(buffer, address >>> 0, 2);
    return new Uint8Array(buffer, start, length);
  }

  #imports() {
    /** @type {(call: number, path: number, data: number, number: number) => number} */
    const request = (call, path, data, number) => {
      const [name, subject] = [call, path].map((address) => decoder.decode(this.#slice(address)));
      try {
        const result = perform(this.#system, name, subject, this.#slice(data), number >>> 0);
        this.#answer = result instanceof Uint8Array ? result : encoder.encode(JSON.stringify(result));
        return this.#answer.length;
      } catch (error) {
        if (typeof error.code !== "string") throw error;
        // Node's own codes are for a path or a size that it will not pass to the system.
        this.#answer = encoder.encode(error.code.startsWith("ERR_") ? "EINVAL" : error.code);
        return ~this.#answer.length;
      }
    };
    const takeAnswer = (/** @type {number} */ address) => {
      if (this.#answer.length > 0)
        new Uint8Array(this.#exports.memory.buffer).set(this.#answer, address >>> 0);
    };
    return {
      evloop: { now, request, take_answer: takeAnswer },
      env: { __rquickjs_host_now_us: () => now() * 1000 },
    };
  }
}

module.exports = { Engine };
