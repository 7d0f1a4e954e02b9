import { once } from "node:events";
import { createServer } from "node:http";

const server = createServer((request, response) => setTimeout(() => response.end("in time"), 30));
await once(server.listen(0, "127.0.0.1"), "listening");
const stop = new AbortController();
const answer = fetch(`http://127.0.0.1:${server.address().port}/`, { signal: stop.signal });
const timer = setTimeout(() => stop.abort(), 70);
try {
  console.log(await (await answer).text());
} catch (error) {
  console.log(error.name);
}
clearTimeout(timer);
server.close();
server.closeAllConnections();
