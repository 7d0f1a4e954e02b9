const { Readable } = require("stream");
const { text } = require("stream/consumers");
const { StringDecoder } = require("string_decoder");
(async () => {
  const numbers = () => Readable.from([1, 2, 3, 4, 5]);
  console.log(await numbers().filter((n) => n % 2).map(async (n) => n * n).drop(1).toArray());
  console.log(await numbers().take(2).reduce((sum, n) => sum + n), await numbers().some((n) => n > 4));
  console.log(await text(Readable.from([Buffer.of(0xe2, 0x82), Buffer.of(0xac)])));
  const decoder = new StringDecoder();
  console.log([decoder.write(Buffer.of(0x61, 0xc3)), decoder.end(Buffer.of(0xa9))]);
})();
