// Notices when one of Node's own objects is printed. Its fields here are not those that it has in Node.
"use strict";

const host = require("../host");
const { isOwnFunction } = require("../errors/stack");

/** These print as they do in Node. */
const FAITHFUL = ["EventEmitter", "AbortError", "AssertionError", "Date"];

/** @type {(object: any) => string | undefined} */
function ownClassOf(object) {
  for (
    let link = Object.getPrototypeOf(object);
    link && !host.isProxy(link);
    link = Object.getPrototypeOf(link)
  ) {
    const maker = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (isOwnFunction(host.proxyTarget(maker) ?? maker) && !FAITHFUL.includes(maker.name)) return maker.name;
  }
  return undefined;
}

/** @type {(object: any) => void} */
exports.check = (object) => {
  const name = ownClassOf(object);
  if (name !== undefined) host.differs(`prints an instance of \`${name}\``, "Node shows other fields for it");
  else if (host.abridged.has(object))
    host.differs(`prints \`${host.abridged.get(object)}\``, "Node's has more fields");
  else if (isOwnFunction(object) && !FAITHFUL.includes(object.name))
    host.differs("prints one of Node's functions", "Node may show another name for it");
};
