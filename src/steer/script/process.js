// The process as a test of its own, which it is unless a runner's adapter finds tests in it.
"use strict";

const { MessagePort, isMainThread } = require("worker_threads");
const { describeError } = require("./errors.js");
const { pathInPackage } = require("./frames.js");
const { wrap } = require("./hidden.js");
const { NOWHERE, Note, hash, send, tell } = require("./notes.js");
const { testOfCallback } = require("./resources.js");
const { enterFile, enterProcess } = require("./scopes.js");

/** A replay that calls the runner by itself needs these. Others may be secret. */
const SETTINGS_OF_RUNNERS = /^(NODE_OPTIONS|NODE_ENV|BABEL_ENV|TZ|TS_NODE_\w+)$/;

const script = (isMainThread && process.argv[1]) || "";
const isPackageManager =
  /\/(npm|npx|pnpm|pnpx|yarn|yarnpkg|corepack)(-cli|-[\d.]+)?(\.[cm]?js)?$/.test(script) &&
  /\/(bin|\.bin|dist|releases|corepack)\//.test(script);
const isTool = script.includes("/node_modules/") || isRunnerOfNode();

function isRunnerOfNode() {
  return isMainThread && process.execArgv.includes("--test");
}

function currentFolder() {
  try {
    return process.cwd();
  } catch {
    // It has been removed.
    return "/";
  }
}

/** Its parent may take a message up before the worker has gone on. */
function watchPosts() {
  wrap(MessagePort.prototype, "postMessage", (post, port, args) => {
    const result = Reflect.apply(post, port, args);
    send(Note.POSTED, NOWHERE);
    return result;
  });
}

function watchProcess() {
  const file = script.startsWith("/") ? script : null;
  const scope = (hash(isTool || !file ? "" : pathInPackage(file)) & ~1) >>> 0;
  const env = Object.entries(process.env).filter(([name]) => SETTINGS_OF_RUNNERS.test(name));
  const { execPath, execArgv, argv } = process;
  const command = { node: execPath, options: execArgv, words: argv.slice(1), folder: currentFolder(), env };
  const node = parseInt(process.versions.node);
  tell(scope, { process: { node, isWorker: !isMainThread, isTool, file, command } });
  enterProcess(scope, !isTool);
  if (file && !isTool && process.env.NODE_TEST_CONTEXT) enterFile(file);
  if (!isMainThread) return watchPosts();
  // A listener would be counted by tests that look for leaks.
  wrap(Object.getPrototypeOf(process), "emit", (emit, self, args) => {
    if (args[0] === "uncaughtExceptionMonitor" || args[0] === "unhandledRejection") {
      tell(scope, { uncaught: { error: describeError(args[1]), test: testOfCallback() } });
    }
    if (args[0] !== "exit") return Reflect.apply(emit, self, args);
    const result = Reflect.apply(emit, self, args);
    tell(scope, { exit: Number(process.exitCode ?? 0) });
    return result;
  });
}

module.exports = { isPackageManager, watchProcess };
