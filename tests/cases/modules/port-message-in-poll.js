const { port1, port2 } = new MessageChannel();
port2.onmessage = ({ data }) => {
  console.log("message", data);
  process.nextTick(() => console.log("tick"));
  if (data.last) port2.close();
};
const value = { last: false };
port1.postMessage(value);
value.last = true;
port1.postMessage(value);
setImmediate(() => console.log("immediate"));
Promise.resolve().then(() => console.log("job"));
