const target = new EventTarget();
const show = (event) => console.log(event.eventPhase, event.currentTarget === target, event.composedPath().length);
for (let i = 0; i < 3; i++) target.addEventListener("ping", (event) => show(event));
const event = new Event("ping");
target.dispatchEvent(event);
show(event);
console.log(typeof require("crypto").subtle, typeof require("path").win32, typeof require("fs").lchmod);
