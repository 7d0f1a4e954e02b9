const net = require("net");
const text = "a€😀é";
const rounds = [
  ...["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"].map((name) => [name, 0]),
  ["utf8", 1],
  ["utf16le", 3],
];
function next() {
  if (rounds.length === 0) return;
  const [encoding, cut] = rounds.shift();
  const whole = Buffer.from(text, encoding === "utf16le" ? encoding : "utf8");
  const bytes = [...whole.subarray(0, whole.length - cut)];
  const server = net.createServer((peer) => {
    const send = () => (bytes.length > 0 ? peer.write(Buffer.of(bytes.shift()), () => setTimeout(send, 2)) : peer.end());
    send();
  });
  server.listen(0, "127.0.0.1", () => {
    const chunks = [];
    const socket = net.connect(server.address().port, "127.0.0.1").setEncoding(encoding);
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("end", () => {
      console.log(encoding, JSON.stringify(chunks.join("")));
      server.close(next);
    });
  });
}
next();
