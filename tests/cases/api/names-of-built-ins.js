// Which of the newer built-ins each version has.
const names = `Array.fromAsync Array.prototype.toSorted Array.prototype.findLast Object.groupBy Promise.withResolvers
  Promise.try Set.prototype.union Iterator Error.isError RegExp.escape Math.sumPrecise Map.prototype.getOrInsert
  Uint8Array.fromHex String.prototype.isWellFormed ArrayBuffer.prototype.transfer DisposableStack InternalError
  queueMicrotask structuredClone globalThis Promise.allSettled Array.prototype.flat String.prototype.at`;
const has = (name) => name.split(".").reduce((owner, key) => owner && owner[key], global) !== undefined;
console.log(names.split(/\s+/).filter(has).join("\n"));
