// Time is skipped beside a server whose clients are steered, but not past data that is on its way.
const assert = require("assert");
const http = require("http");

const body = Buffer.alloc(20 << 20);
const server = http.createServer((_, response) => setTimeout(() => response.end(body), 3_600_000));
server.requestTimeout = 0;
server.listen(0, () => {
  const request = http.get({ port: server.address().port, timeout: 3_700_000 }, async (response) => {
    let length = 0;
    for await (const chunk of response) length += chunk.length;
    assert.strictEqual(length, body.length);
    server.close(() => console.log("ok"));
  });
  request.on("timeout", () => assert.fail("timed out"));
});
