setImmediate(() => {
  console.log("immediate 1");
  Promise.resolve().then(() => console.log("promise 1"));
});
setImmediate(() => {
  console.log("immediate 2");
  Promise.resolve().then(() => console.log("promise 2"));
});
