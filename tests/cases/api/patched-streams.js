const seen = [];
const { write } = process.stdout;
process.stdout.write = process.stderr.write = function (text) {
  seen.push([this.fd, text]);
};
console.info("a", 1);
console.error("b");
console.dir({ c: 1 });
console.count();
process.stdout.write = () => {
  throw new Error("ignored");
};
console.log("lost");
process.stdout.write = write;
console.log(seen);
