const ref = new WeakRef({ name: "kept" });
console.log(ref instanceof WeakRef, ref.constructor === WeakRef);
Promise.resolve().then(() => console.log(ref.deref()?.name));
process.nextTick(() => console.log(ref.deref()?.name));
