// The twins of the forms and built-in functions that wait for something. The rules of `helpers.js` apply.
/* global asData, asDelay, asHandle, asKind, asList, asNumber, asString, kindOf, needs, newDecoder */
"use strict";

const fs = require("fs");

const net = require("net");

const decodedSockets = new WeakMap();

function asAddress(who, port, host = "127.0.0.1") {
  if (!net.isIP(asString(who, host))) throw new TypeError(who + " needs a numeric address, not " + JSON.stringify(host));
  if (asNumber(who, port) !== (port & 0xffff)) throw new RangeError(who + " needs a port from 0 to 65535, not " + port);
  return { port, host };
}

function busy(ms) {
  for (const end = Date.now() + asNumber("busy", ms); Date.now() < end; );
}

function cancel(handle) {
  if (handle === undefined) return;
  if (kindOf(asHandle("cancel", handle)) === "a timer") clearTimeout(handle);
  else clearImmediate(handle);
}

function promiseResolve(value) {
  return Promise.resolve(value);
}

function promiseReject(reason) {
  return Promise.reject(reason);
}

function deferred() {
  let settlers;
  const promise = new Promise((resolve, reject) => {
    settlers = { resolve, reject };
  });
  return { promise, ...settlers };
}

function all(list) {
  return Promise.all(asList("all", list));
}

function race(list) {
  return Promise.race(asList("race", list));
}

function any(list) {
  asList("any", list);
  if (Promise.any) return Promise.any(list);
  return new Promise((resolve, reject) => {
    const store = gatherResults(list.length, (errors) => {
      reject(Object.assign(new Error("All promises were rejected"), { name: "AggregateError", errors }));
    });
    list.forEach((item, i) => Promise.resolve(item).then(resolve, (reason) => store(i, reason)));
  });
}

function allSettled(list) {
  asList("allSettled", list);
  if (Promise.allSettled) return Promise.allSettled(list);
  return new Promise((resolve) => {
    const store = gatherResults(list.length, resolve);
    list.forEach((item, i) =>
      Promise.resolve(item).then(
        (value) => store(i, { status: "fulfilled", value }),
        (reason) => store(i, { status: "rejected", reason })
      )
    );
  });
}

// For Node 10, which lacks Promise.any and Promise.allSettled.
function gatherResults(count, done) {
  const results = [];
  if (count === 0) done(results);
  return (i, result) => {
    results[i] = result;
    if (--count === 0) done(results);
  };
}

function sleep(ms) {
  asDelay("sleep", ms);
  return new Promise((resolve) => setTimeout(resolve, ms));
}

function nextImmediate() {
  return new Promise((resolve) => setImmediate(resolve));
}

function readFile(path) {
  return fs.promises.readFile(asString("readFile", path), "utf8");
}

function writeFile(path, data) {
  return fs.promises.writeFile(asString("writeFile", path), asData("writeFile", data));
}

function appendFile(path, data) {
  return fs.promises.appendFile(asString("appendFile", path), asData("appendFile", data));
}

function statFile(path) {
  return fs.promises.stat(asString("statFile", path)).then(infoOf);
}

function removeFile(path) {
  return fs.promises.unlink(asString("removeFile", path));
}

function listFolder(path) {
  return fs.promises.readdir(asString("listFolder", path));
}

function writeTo(target, data, callback, catches) {
  if (kindOf(target) !== "a socket") return fs.writeFile(asString("write", target), asData("write", data), callback);
  return target.write(asData("write", data), (error) => {
    if (catches || !error) callback(error);
  });
}

function appendTo(path, data, callback) {
  fs.appendFile(asString("append", path), asData("append", data), callback);
}

function statOf(path, callback) {
  fs.stat(asString("stat", path), (error, stats) => callback(error, stats && infoOf(stats)));
}

function infoOf(stats) {
  return { size: stats.size, isFile: stats.isFile(), isDirectory: stats.isDirectory() };
}

function unlinkFile(path, callback) {
  fs.unlink(asString("remove", path), callback);
}

function listenOn(port, host, onConnection) {
  return net.createServer(onConnection).listen(asAddress("listen", port, host));
}

function connectTo(port, host, onConnect) {
  const socket = net.connect(asAddress("connect", port, host), () => onConnect(socket));
  return socket;
}

// Makes a socket emit "text" and "line" too. Its last line comes before any listener hears of its "end".
function decoding(who, socket) {
  if (decodedSockets.has(asKind(who, "a socket", socket))) return socket;
  const decode = newDecoder();
  const emit = (chunk) => {
    const { text, lines } = decode(chunk, socket.listenerCount("line") > 0);
    if (text !== "") socket.emit("text", text);
    for (const line of lines) socket.emit("line", line);
  };
  decodedSockets.set(socket, true);
  return socket.prependListener("end", emit).on("data", emit);
}

function endSocket(socket) {
  asKind("end", "a socket", socket).end();
}

function destroySocket(socket) {
  asKind("destroy", "a socket", socket).destroy();
}

function pauseSocket(socket) {
  asKind("pause", "a socket", socket).pause();
}

function resumeSocket(socket) {
  asKind("resume", "a socket", socket).resume();
}

function closeServer(server) {
  asKind("close", "a server", server).close();
}

// An approximation: one round trip to the pool, and then the call, on this thread and with no copies.
function workOn([callee, ...values], callback) {
  if (typeof callee !== "function") throw needs("work", "a function of the program", callee);
  fs.access(".", () => {
    let result;
    try {
      result = callee(...values);
    } catch (error) {
      return callback(error);
    }
    callback(null, result);
  });
}

// The same approximation as for the work form.
function runWork(callee, ...values) {
  if (typeof callee !== "function") throw needs("runWork", "a function of the program", callee);
  return new Promise((resolve, reject) => {
    fs.access(".", () => {
      try {
        resolve(callee(...values));
      } catch (error) {
        reject(error);
      }
    });
  });
}

// As for an ES module, the exit code is 13 if the loop runs dry first. Only then do jobs run after "exit".
function runMain(main) {
  let hasEnded = false;
  process.on("exit", () => {
    Promise.resolve().then(() => {
      if (!hasEnded && !process.exitCode) process.exitCode = 13;
    });
  });
  main().then(() => {
    hasEnded = true;
  });
}

function throwUncaught(error) {
  process.nextTick(() => {
    throw error;
  });
}
