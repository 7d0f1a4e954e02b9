const attempt = (action) => { try { console.log(action()); } catch (error) { console.log(error.name, error.code); } };
const text = Buffer.from("héllo €?>");

for (const encoding of ["utf8", "hex", "base64", "base64url", "latin1", "ascii", "utf16le"]) {
  const encoded = text.toString(encoding);
  console.log(encoding, [encoded], Buffer.from(encoded, encoding), Buffer.byteLength(encoded, encoding));
}
console.log(Buffer.from("abz1", "hex"), Buffer.from("aG k", "base64"), Buffer.from("\ud800"), Buffer.from([257, -1]));
console.log(Buffer.alloc(0), Buffer.alloc(5, "ab"), Buffer.alloc(52, 1), JSON.stringify(Buffer.from("a")));
console.log(text instanceof Uint8Array, Buffer.isBuffer(text.subarray(1)), Buffer.isBuffer(new Uint8Array(1)));
console.log(text.indexOf("l"), text.lastIndexOf("l"), text.indexOf(111, -8), text.includes("€"), text.indexOf("z"));
console.log(Buffer.concat([text, text], 14), text.equals(Buffer.from(text)), text.compare(Buffer.from("z")));
const target = Buffer.alloc(8);
console.log(target.write("€€€"), text.copy(target, 6), target.toString("utf8", 3), `${target.slice(0, 3)}`);
target.slice(2, 4).fill(9);
console.log(target.writeUInt16BE(258), target.writeInt32LE(-2, 4), target.readUint32BE(), target.readBigInt64LE(), target);
attempt(() => target.readUInt32LE(5));
attempt(() => target.writeUInt8(256));
attempt(() => Buffer.from(1));
attempt(() => Buffer.alloc(-1));
attempt(() => text.toString("morse"));

const bytes = new TextEncoder().encode("\ufeffa€😀");
const decoder = new TextDecoder();
console.log(bytes, Array.from(bytes, (byte) => decoder.decode(Uint8Array.of(byte), { stream: true })));
console.log(decoder.decode(bytes.subarray(4, 6)), new TextEncoder().encodeInto("a€", new Uint8Array(3)));
attempt(() => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)));
