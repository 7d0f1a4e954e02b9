// `URL` and the module `url`. Rust does the parsing.
"use strict";

const host = require("../host");
const errors = require("../errors/errors");
const { URLSearchParams, attach } = require("./search-params");

host.addUrls(host);

/** A drive letter, or too many slashes. */
const ODD_FILE = /^file:(?:[/\\]{4}|.*\|)/i;
const PARTS = "href origin protocol username password host hostname port pathname search hash".split(" ");

/** Gives the parts, or nothing if it is no URL. @type {(input: unknown, base?: unknown) => string[] | undefined} */
function parse(input, base) {
  const parts = host.parseUrl(`${input}`, base === undefined ? undefined : `${base}`);
  if (ODD_FILE.test(`${input}`) || (!host.profile.escapesCaretInPath && `${input}`.includes("^")))
    host.differs("parses an unusual `URL`", "this Node may write it differently");
  return parts?.length === 0 ? host.refuseWords("an international domain name in a `URL`") : parts;
}

/** @type {(input: unknown, base?: unknown) => string[]} */
function parseOrThrow(input, base) {
  const parts = parse(input, base);
  if (parts) return parts;
  const details = {
    input: `${input}`,
    ...(base !== undefined && host.profile.invalidUrlHasBase && { base: `${base}` }),
  };
  throw Object.assign(errors.coded(TypeError, "ERR_INVALID_URL", "Invalid URL"), details);
}

class URL {
  #parts;
  /** @type {InstanceType<typeof URLSearchParams> | undefined} */
  #params;

  static {
    for (const [index, name] of PARTS.entries()) {
      /** @type {(this: URL, value: unknown) => void} */
      function set(value) {
        if (name.startsWith("host") && /[^\0-~]|xn--/i.test(`${value}`)) parse(`http://${value}`);
        this.#parts =
          name === "href" ? parseOrThrow(value) : host.changeUrl(this.#parts[0], name, `${value}`);
        if (name === "href" || name === "search") this.#attachParams();
      }
      Object.defineProperty(this.prototype, name, {
        configurable: true,
        enumerable: true,
        get() {
          return this.#parts[index];
        },
        set: name === "origin" ? undefined : set,
      });
    }
  }

  /**
   * @param {unknown} input
   * @param {unknown} [base]
   */
  constructor(input, base) {
    if (arguments.length === 0)
      throw errors.coded(TypeError, "ERR_MISSING_ARGS", 'The "url" argument must be specified');
    this.#parts = parseOrThrow(input, base);
  }

  /** @type {(input: unknown, base?: unknown) => boolean} */
  static canParse(input, base) {
    return Boolean(parse(input, base));
  }

  /** @type {(input: unknown, base?: unknown) => URL | null} */
  static parse(input, base) {
    return parse(input, base) ? new URL(input, base) : null;
  }

  #attachParams() {
    const onChange = (/** @type {string} */ query) =>
      (this.#parts = host.changeUrl(this.#parts[0], "search", query));
    if (this.#params) attach(this.#params, this.#parts[PARTS.indexOf("search")], onChange);
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#attachParams();
    }
    return this.#params;
  }

  toString() {
    return this.#parts[0];
  }

  toJSON() {
    return this.#parts[0];
  }

  /** @type {(depth: number, options: object, inspect: Function) => unknown} */
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0) return this;
    const names = PARTS.toSpliced(-1, 0, "searchParams");
    return `${this.constructor.name} ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])), options)}`;
  }
}
Object.defineProperty(URL.prototype, Symbol.toStringTag, { value: "URL", configurable: true });
errors.withRefusals(URL, "URL.", "createObjectURL revokeObjectURL");

/** @param {any} url */
function fileURLToPath(url) {
  if (typeof url === "string") url = new URL(url);
  else if (!(url instanceof URL))
    throw errors.invalidType("path", "of type string or an instance of URL", url);
  const { protocol, hostname, pathname } = url;
  if (protocol !== "file:")
    throw errors.coded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname)
    throw errors.coded(
      TypeError,
      "ERR_INVALID_FILE_URL_HOST",
      'File URL host must be "localhost" or empty on linux',
    );
  if (/%2f/i.test(pathname))
    throw errors.coded(
      TypeError,
      "ERR_INVALID_FILE_URL_PATH",
      "File URL path must not include encoded / characters",
    );
  return decodeURIComponent(pathname);
}

/** @param {string} file */
function pathToFileURL(file) {
  const percent = (/** @type {string} */ mark) =>
    `%${mark.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const whole = require("../fs/path")
    .resolve(file)
    .replace(/(?<!\/)$/, file.endsWith("/") ? "/" : "");
  return new URL(
    `file://${whole.replace(host.profile.fileUrlEscapesBrackets ? /[%\\?#\t\n\r [\]^|~]/g : /[%\\?#\t\n\r ]/g, percent)}`,
  );
}

/** @type {(url: unknown, options?: Record<string, boolean>) => string} */
function format(url, { auth = true, fragment = true, search = true } = {}) {
  if (!(url instanceof URL)) host.refuseWords("`url.format` of anything but a `URL`");
  const dropped = {
    ...(!auth && { username: "", password: "" }),
    ...(!fragment && { hash: "" }),
    ...(!search && { search: "" }),
  };
  return String(Object.assign(new URL(url), dropped));
}

module.exports = errors.withRefusals(
  { URL, URLSearchParams, fileURLToPath, pathToFileURL, format },
  "url.",
  "Url URLPattern domainToASCII domainToUnicode fileURLToPathBuffer parse resolve resolveObject urlToHttpOptions",
);
