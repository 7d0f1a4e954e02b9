// `sort` and `toSorted` with a comparator, which is called just as V8 calls it.
"use strict";

const host = require("../host");

/** @typedef {(a: any, b: any) => any} Comparator */

/** @type {Comparator} */
function byText(a, b) {
  const [one, other] = [`${a}`, `${b}`];
  return one < other ? -1 : +(one > other);
}

/** V8 sorts a typed array by plain merges. @type {(items: any[], compare: Comparator) => any[]} */
function mergeSorted(items, compare) {
  if (items.length < 2) return items;
  const middle = items.length >> 1;
  const left = mergeSorted(items.slice(0, middle), compare);
  const right = mergeSorted(items.slice(middle), compare);
  let [l, r] = [0, 0];
  return items.map(() =>
    r === right.length || (l < left.length && !(+compare(left[l], right[r]) > 0)) ? left[l++] : right[r++],
  );
}

/** @type {(list: any, compare: Comparator) => any} */
function sortList(list, compare) {
  if (!host.profile.hasTimSort) host.differs("sorts with a comparator", "Node 10 sorts in another way");
  const items = [];
  const length = Math.max(0, Math.trunc(list.length) || 0);
  let filled = 0;
  for (let at = 0; at < length; at++) {
    if (!(at in list)) continue;
    const item = list[at];
    if (item !== undefined) items[items.length] = item;
    filled++;
  }
  host.sort(items, compare, host.profile.sortsShortArraysByInsertion);
  for (let at = 0; at < filled; at++) list[at] = items[at];
  for (let at = filled; at < length; at++) delete list[at];
  return list;
}

/** @type {(list: any, values: any[], original: Function, owner: object) => any} */
exports.sort = (list, [given], original, owner) => {
  const isTyped = owner !== Array.prototype;
  // The engine makes text of each item once, and V8 for each comparison.
  const compare = given === undefined && Array.isArray(list) && list[0]?.toString?.fileName ? byText : given;
  if (typeof compare !== "function" || (isTyped ? !ArrayBuffer.isView(list) : Object(list) !== list))
    return original.call(list, compare);
  if (!isTyped) return sortList(list, compare);
  list.set(mergeSorted([...list], compare));
  return list;
};

/** @type {typeof exports.sort} */
exports.toSorted = (list, [compare], original, owner) => {
  if (typeof compare !== "function" || Object(list) !== list) return original.call(list, compare);
  const copy =
    owner === Array.prototype ? Array.from({ length: list.length }, (_, at) => list[at]) : list.slice();
  return exports.sort(copy, [compare], original, owner);
};
