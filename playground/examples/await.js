async function load() {
  console.log("load starts");
  await null;
  console.log("load resumes");
}

console.log("before the call");
load().then(() => console.log("load is done"));
Promise.resolve().then(() => console.log("another job"));
console.log("after the call");
