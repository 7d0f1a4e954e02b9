// A cache that keeps its entries in a file.
const fs = require("node:fs/promises");

class Cache {
  entries = {};

  /** @param {string} file */
  constructor(file) {
    this.file = file;
  }

  /** @type {(key: string, value: unknown) => Promise<void>} */
  set(key, value) {
    this.entries[key] = value;
    // The bug: nothing keeps this write behind the one before it.
    return fs.writeFile(this.file, JSON.stringify(this.entries));
  }

  async stored() {
    return JSON.parse(await fs.readFile(this.file, "utf8"));
  }
}

module.exports = { Cache };
