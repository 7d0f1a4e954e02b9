const promised = async () => Promise.resolve();
const plain = async () => {};

promised().then(() => console.log("returned a promise"));
plain().then(() => console.log("returned nothing"));

Promise.resolve()
  .then(() => console.log("job 1"))
  .then(() => console.log("job 2"))
  .then(() => console.log("job 3"));
