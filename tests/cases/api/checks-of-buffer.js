const four = () => Buffer.from("abcd");
const show = (call) => {
  try {
    call();
    console.log("accepted", `${call}`.slice(6));
  } catch (error) {
    console.log(error.name, error.code, `${call}`.slice(6));
  }
};
show(() => Buffer.from(new ArrayBuffer(1), 2));
show(() => Buffer.from(new ArrayBuffer(1), 0, 2));
show(() => Buffer.from("a", "nope"));
show(() => Buffer.from(1));
show(() => console.log(Buffer.from({ valueOf: () => "ab" }), Buffer.from({ [Symbol.toPrimitive]: () => "ab" })));
show(() => Buffer.alloc(-1));
show(() => Buffer.alloc(1, "zz", "hex"));
show(() => Buffer.alloc(1, Buffer.alloc(0)));
show(() => Buffer.concat([four()], -1));
show(() => Buffer.concat([four()], "1"));
show(() => four().fill(1, -1));
show(() => four().fill(1, 0, 5));
show(() => four().fill("a", 0, 1, 1));
show(() => four().copy(four(), -1));
show(() => four().copy(four(), 0, -1));
show(() => four().copy(four(), 0, 5));
show(() => four().copy(four(), 0, 0, -1));
show(() => four().compare(four(), -1));
show(() => four().compare(four(), 0, 5));
show(() => four().compare(four(), "0"));
show(() => four().indexOf({}));
show(() => four().write("a", 1.5));
show(() => four().write("a", 0, 5));
show(() => four().write("a", null));
show(() => four().toString(null));
show(() => four().toString(""));
show(() => four().readUInt8(4));
show(() => four().writeUInt8(256));

