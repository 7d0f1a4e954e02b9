const slow = new TransformStream({
  async transform(text, controller) {
    await new Promise((done) => setTimeout(done, 4));
    controller.enqueue(text.toUpperCase());
  },
  flush: () => console.log("flush"),
});
const writer = slow.writable.getWriter();
writer.write("a").then(() => writer.close());
slow.readable.pipeTo(new WritableStream({ write: (text) => console.log(text) }));
setTimeout(() => console.log("timeout"), 6);
