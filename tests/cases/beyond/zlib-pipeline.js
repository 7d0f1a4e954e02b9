const { Readable, Writable, pipeline } = require("stream");
const zlib = require("zlib");
const sink = new Writable({
  write(chunk, encoding, done) {
    console.log("wrote", `${chunk}`);
    done();
  },
});
const packer = zlib.createGzip().on("finish", () => console.log("packer finished"));
pipeline(Readable.from(["text"]), packer, zlib.createGunzip(), sink, () => console.log("done"));
