const target = new EventTarget();
const controller = new AbortController();
const { signal } = controller;
const twice = (event) => console.log("listener", event.detail, event.target === target, event.eventPhase);
target.addEventListener("x", twice, { signal });
target.addEventListener("x", twice);
target.addEventListener("x", { handleEvent: (event) => event.preventDefault() }, { once: true });
const send = (detail) => console.log(target.dispatchEvent(new CustomEvent("x", { detail, cancelable: true })));
send(1);
send(2);

const either = AbortSignal.any([signal, new AbortController().signal]);
either.onabort = () => console.log("follower", either.reason.name);
signal.onabort = () => console.log("replaced");
signal.addEventListener("abort", (event) => console.log("source", event.isTrusted, either.aborted));
signal.onabort = () => console.log("handler");
console.log(controller);
controller.abort();
controller.abort("again");
console.log(signal, signal.reason.message);
send(3);
try { AbortSignal.abort("why").throwIfAborted(); } catch (reason) { console.log(reason); }
try { new AbortSignal(); } catch (error) { console.log(error.code); }

target.addEventListener("y", (event) => { console.log("halts"); event.stopImmediatePropagation(); });
target.addEventListener("y", () => console.log("unseen"));
target.dispatchEvent(new Event("y"));

const timeout = AbortSignal.timeout(1);
const keepAlive = setTimeout(() => {}, 60000);
timeout.onabort = () => { console.log(timeout.reason.name, timeout.reason.message); clearTimeout(keepAlive); };
AbortSignal.timeout(60000).onabort = () => console.log("unseen");
