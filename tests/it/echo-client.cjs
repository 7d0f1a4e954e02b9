// Usage: node echo-client.cjs PORT MIB
// Sends random bytes to an echo server on loopback, then prints how many came back and whether intact.
const { createHash, randomBytes } = require("node:crypto");
const net = require("node:net");
const { Readable } = require("node:stream");

const [port, mebibytes] = process.argv.slice(2).map(Number);
const [sent, received] = [createHash("sha256"), createHash("sha256")];
let count = 0;

function* blocks() {
  for (let i = 0; i < mebibytes; i++) {
    const block = randomBytes(2 ** 20);
    sent.update(block);
    yield block;
  }
}

const socket = net.connect(port, "127.0.0.1");
Readable.from(blocks()).pipe(socket);
socket.on("data", (chunk) => {
  count += chunk.length;
  received.update(chunk);
});
socket.on("close", () => console.log(count, sent.digest().equals(received.digest()) ? "intact" : "damaged"));
