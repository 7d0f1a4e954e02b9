// Settings that load in the background, and whose changes are debounced.
const fs = require("node:fs");

const DEBOUNCE_MS = 20;

class Settings {
  values = {};

  /** @param {string} file */
  load(file) {
    return new Promise((resolve, reject) => {
      fs.readFile(file, "utf8", (error, text) => {
        if (error) return reject(error);
        // The bug: this forgets any change that was applied meanwhile.
        this.values = JSON.parse(text);
        resolve();
      });
    });
  }

  /** @param {Record<string, unknown>} changes */
  change(changes) {
    return new Promise((resolve) => {
      setTimeout(() => resolve(Object.assign(this.values, changes)), DEBOUNCE_MS);
    });
  }
}

module.exports = { Settings };
