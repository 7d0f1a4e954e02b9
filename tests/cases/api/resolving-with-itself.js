// A promise that is resolved with itself is rejected, with the same words however that came about.
const show = (error) => console.log(error.name, error.message.length, error.message.startsWith("Chaining cycle"));
let resolve;
const direct = new Promise((given) => (resolve = given));
direct.catch(show);
resolve(direct);
const later = new Promise((ok) => setImmediate(() => ok(later)));
later.then(null, show);
const returned = Promise.resolve().then(() => returned);
returned.catch(show);
const count = (given) => 1;
console.log(count(direct) + count(later));
