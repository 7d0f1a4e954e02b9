const watch = (stream, name, events) => events.split(" ").forEach((event) => stream.on(event, () => console.log(name, event)));
const { pipeline } = require("stream/promises");
const { PassThrough } = require("stream");
const [first, second, controller] = [new PassThrough(), new PassThrough(), new AbortController()];
watch(first, "first", "error close");
watch(second, "second", "error close");
pipeline(first, second, { signal: controller.signal }).catch((error) => console.log(error.name, error.code));
setImmediate(() => controller.abort());
