// A comment that starts with `network:` has the name of the test whose report must name that line.
const assert = require("assert");
const { spawn } = require("child_process");
const { once } = require("events");
const http = require("http");
const net = require("net");
const { tmpdir } = require("os");
const { buffer, text } = require("stream/consumers");

async function serving(server, address, use) {
  await once(server.listen(address), "listening");
  try {
    await use(typeof address === "string" ? { path: address } : { ...address, port: server.address().port });
  } finally {
    server.close();
  }
}

const LOOPBACK = { host: "127.0.0.1", port: 0 };
const child = (script) => spawn(process.execPath, ["-e", script]);

module.exports = {
  "the greeting parses"(isFixed) {
    const server = net.createServer((peer) => peer.end(JSON.stringify({ text: "hello ".repeat(5000) })));
    return serving(server, LOOPBACK, async (address) => {
      const client = net.connect(address);
      const chunk = isFixed ? await text(client) : (await once(client, "data"))[0]; // network: the greeting parses
      assert.equal(JSON.parse(chunk).text.length, 30000);
    });
  },

  "an upload is sent before it is refused"(isFixed) {
    const server = net.createServer((peer) => peer.once("data", () => peer.resetAndDestroy()));
    return serving(server, LOOPBACK, async (address) => {
      const client = net.connect(address);
      let outcome;
      client.write(Buffer.alloc(1e6), (error) => (outcome = error?.code ?? "sent")); // network: an upload is sent before it is refused
      await new Promise((resolve) => client.resume().on("error", Object).on("close", resolve));
      assert(isFixed ? outcome : outcome === "sent");
    });
  },

  "a page keeps its letters"(isFixed) {
    const page = "€".repeat(20_001);
    const server = http.createServer((_, response) => response.end(page));
    return serving(server, LOOPBACK, async (address) => {
      const [response] = await once(http.get({ ...address, agent: false }), "response");
      let body = "";
      if (isFixed) response.setEncoding("utf8");
      response.on("data", (chunk) => (body += chunk)); // network: a page keeps its letters
      await once(response, "end");
      assert(body === page);
    });
  },

  async "a child's report parses"(isFixed) {
    const { stdout } = child("console.log(JSON.stringify(Array(10000).fill(1)))");
    const report = isFixed ? await text(stdout) : (await once(stdout, "data"))[0]; // network: a child's report parses
    assert.equal(JSON.parse(report).length, 10000);
  },

  async "a child's short lines come whole"() {
    const { stdout } = child("for (let line = 0; line < 40; line++) console.log('.'.repeat(999))");
    for await (const chunk of stdout) assert.equal(chunk.length % 1000, 0);
  },

  async "every byte comes before the end"() {
    const sent = Buffer.from(Array.from({ length: 60_000 }, (_, index) => index).join());
    for (const address of [LOOPBACK, `${tmpdir()}/pieces-${process.pid}.sock`]) {
      const server = net.createServer((peer) => peer.end(sent));
      await serving(server, address, async (to) => assert(sent.equals(await buffer(net.connect(to).end()))));
    }
  },
};
