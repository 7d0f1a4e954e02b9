let next = 0;
const source = new ReadableStream({
  pull(controller) {
    console.log("pull", next);
    if (next < 2) controller.enqueue(next++);
    else controller.close();
  },
});
(async () => {
  for await (const number of source) console.log("read", number);
})();
process.nextTick(() => console.log("tick"));
setImmediate(() => console.log("immediate"));
