class Traced extends Promise {
  static #made = 0;
  constructor(f) { super(f); Traced.#made++; }
  then(a, b) { console.log('then'); return super.then(a, b); }
  static get made() { return Traced.#made; }
}
(async () => { console.log(await Traced.resolve('sub'), Traced.made); })();
Promise.resolve().then(() => console.log(1)).then(() => console.log(2)).then(() => console.log(3));
console.log(Traced.resolve(1), Traced, new (class Point { x = 1; #y = 2; })());
