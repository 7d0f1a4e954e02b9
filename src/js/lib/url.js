// `url`, for the `file:` URLs by which ES modules name the files beside them.
"use strict";

const host = require("./host");
const errors = require("./errors");
const path = require("./path");

const FILE = "file://";

class URL {
  #href;

  /**
   * @param {unknown} input
   * @param {unknown} [base]
   */
  constructor(input, base) {
    const text = String(input);
    const whole = /^[a-z][\w+.-]*:/i.test(text) ? text : String(base);
    if (!whole.startsWith(`${FILE}/`) || /[?#\\]|^\/\//.test(text)) {
      host.refuseWords("a `URL` that is not the plain path of a file");
    }
    const start = whole.slice(FILE.length);
    const joined =
      whole === text || text === ""
        ? start
        : text.startsWith("/")
          ? text
          : start.replace(/[^/]*$/, "") + text;
    const normal = path.normalize(joined.replace(/\/\.\.?$/, "$&/"));
    this.#href = FILE + normal.replace(/[^!-~]+|["<>`{}]/g, encodeURIComponent);
  }

  get href() {
    return this.#href;
  }

  get protocol() {
    return "file:";
  }

  get pathname() {
    return this.#href.slice(FILE.length);
  }

  toString() {
    return this.#href;
  }

  toJSON() {
    return this.#href;
  }
}
errors.withRefusals(URL, "URL.", "canParse parse createObjectURL revokeObjectURL");
errors.withRefusedValues(
  URL.prototype,
  "url.",
  "origin username password host hostname port search searchParams hash",
);

/** @param {unknown} url */
const fileURLToPath = (url) => decodeURIComponent(new URL(url).pathname);

/** @param {string} file */
function pathToFileURL(file) {
  const whole = path.resolve(file) + (file.endsWith("/") ? "/" : "");
  return new URL(FILE + encodeURI(whole).replace(/[?#]/g, encodeURIComponent));
}

module.exports = errors.withRefusals(
  { URL, fileURLToPath, pathToFileURL },
  "url.",
  `Url URLPattern URLSearchParams domainToASCII domainToUnicode fileURLToPathBuffer format parse resolve
   resolveObject urlToHttpOptions`,
);
