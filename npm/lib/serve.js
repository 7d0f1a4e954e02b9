// `evloop playground`: serves the site's files, and nothing else, on loopback.
"use strict";

const { readFileSync, readdirSync } = require("node:fs");
const { createServer } = require("node:http");
const { extname, join } = require("node:path");
const { parseArgs } = require("node:util");

const HOST = "127.0.0.1";
const TYPES = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".xz": "application/x-xz",
};

/** @type {(folder: string, port: number) => Promise<import("node:http").Server>} */
function serve(folder, port) {
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name))]));
  const server = createServer(({ method, url }, response) => {
    const path = url.split("?")[0].replace(/^\/$/, "/index.html");
    const body = files.get(path);
    if (method !== "GET" && method !== "HEAD") return response.writeHead(405, { allow: "GET, HEAD" }).end();
    if (!body) return response.writeHead(404, { "content-type": TYPES[".txt"] }).end("Not found\n");
    const headers = { "content-type": TYPES[extname(path)], "content-length": body.length };
    response
      .writeHead(200, { ...headers, "cache-control": "no-cache", "x-content-type-options": "nosniff" })
      .end(body);
  });
  return new Promise((resolve, reject) =>
    server.on("error", reject).listen(port, HOST, () => resolve(server)),
  );
}

/** @type {(folder: string, words: string[]) => Promise<void>} */
async function playground(folder, words) {
  const { port = "0" } = parseArgs({ args: words, options: { port: { type: "string" } } }).values;
  if (!/^\d+$/.test(port) || Number(port) > 65535)
    throw new Error(`\`--port\` takes a number up to 65535, not '${port}'`);
  const server = await serve(folder, Number(port)).catch((error) => {
    throw error.code === "EADDRINUSE" ? new Error(`port ${port} is in use: \`--port\` names another`) : error;
  });
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`The playground is at http://${HOST}:${address.port}/ until you press Ctrl-C.`);
}

module.exports = { playground, serve };
