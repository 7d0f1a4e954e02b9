// The twins of the built-in functions on numbers, lists, strings, chunks, records and maps. The rules of `helpers.js` apply.
//
// An optional parameter has a default, so that `length` counts only the others.
/* global asList, asNumber, asSequence, asString, fieldsOf, getIndex, keys, kindOf, needs, propertyOf */
/* global replaceHalfPairs, show, split */
"use strict";

function asCount(who, value, most) {
  if (Number.isInteger(asNumber(who, value)) && value >= 0 && value <= most) return value;
  throw new RangeError(who + " needs a whole number from 0 to " + most + ", not " + value);
}

function asFunction(who, value) {
  if (typeof value !== "function") throw needs(who, "a function", value);
  return value;
}

function asRecord(who, value) {
  if (!fieldsOf(value) && !(value instanceof Map)) throw needs(who, "a record", value);
  return value;
}

function ceil(n) {
  return Math.ceil(asNumber("ceil", n));
}

function trunc(n) {
  return Math.trunc(asNumber("trunc", n));
}

function roundTo(n, decimals = undefined) {
  asNumber("round", n);
  return decimals === undefined ? Math.round(n) : Number(n.toFixed(asCount("round", decimals, 100)));
}

function toFixed(n, decimals) {
  return asNumber("fixed", n).toFixed(asCount("fixed", decimals, 100));
}

function rangeOf(first, second = undefined, step = 1) {
  asNumber("range", first);
  const [from, to] = second === undefined ? [0, first] : [first, asNumber("range", second)];
  if (asNumber("range", step) === 0 || !Number.isFinite(step)) {
    throw new RangeError("range needs a finite step other than 0, not " + step);
  }
  return Array.from({ length: Math.ceil((to - from) / step) }, (_, i) => from + i * step);
}

function concat(first, second) {
  if (first instanceof Uint8Array) return joinChunks("concat", [first, second]);
  return asList("concat", first).concat(asList("concat", second));
}

function reverse(list) {
  return asList("reverse", list).reverse();
}

function insert(list, index, item) {
  asList("insert", list).splice(asCount("insert", index, list.length), 0, item);
  return list.length;
}

function removeAt(list, index) {
  asList("removeAt", list);
  return asNumber("removeAt", index) in list ? list.splice(index, 1)[0] : undefined;
}

function sumOf(list) {
  return asList("sum", list).reduce((total, item) => {
    if (typeof item !== "number") throw needs("sum", "numbers", item);
    return total + item;
  }, 0);
}

function searchFor(who, sequence, wanted, from = 0) {
  const { length } = asSequence(who, sequence);
  const whole = Math.trunc(asNumber(who, from)) || 0;
  const start = whole < 0 ? Math.max(length + whole, 0) : Math.min(whole, length);
  if (sequence instanceof Uint8Array) return sequence.indexOf(bytesOf(who, wanted), start);
  return sequence.indexOf(typeof sequence === "string" ? asString(who, wanted) : wanted, start);
}

function indexOf(sequence, wanted, from = undefined) {
  return searchFor("indexOf", sequence, wanted, from);
}

function includes(sequence, wanted) {
  return searchFor("includes", sequence, wanted) >= 0;
}

// Gives each item with the function's answer and its index. Items that are added meanwhile are left out.
function* answersOf(who, list, callback) {
  const count = asList(who, list).length;
  const wantsIndex = asFunction(who, callback).length > 1;
  for (let i = 0; i < count && i < list.length; i++) {
    const item = list[i];
    yield { item, answer: wantsIndex ? callback(item, i) : callback(item), index: i };
  }
}

function mapList(list, callback) {
  return Array.from(answersOf("map", list, callback), (each) => each.answer);
}

function filterList(list, callback) {
  const kept = [];
  for (const each of answersOf("filter", list, callback)) if (each.answer) kept.push(each.item);
  return kept;
}

function reduceList(list, callback, total) {
  asList("reduce", list);
  asFunction("reduce", callback);
  return list.reduce((sofar, item) => callback(sofar, item), total);
}

function findItem(list, callback) {
  for (const each of answersOf("find", list, callback)) if (each.answer) return each.item;
  return undefined;
}

function findIndex(list, callback) {
  for (const each of answersOf("findIndex", list, callback)) if (each.answer) return each.index;
  return -1;
}

function someItem(list, callback) {
  for (const each of answersOf("some", list, callback)) if (each.answer) return true;
  return false;
}

function everyItem(list, callback) {
  for (const each of answersOf("every", list, callback)) if (!each.answer) return false;
  return true;
}

function sort(list, compare = undefined) {
  asList("sort", list);
  if (compare === undefined) return sortByKeys("sort", list, list.map((item) => ({ item, answer: item })));
  asFunction("sort", compare);
  const sorted = mergeSort(list.slice(), (a, b) => {
    const order = compare(a, b);
    if (typeof order !== "number") throw needs("sort", "a number from its function", order);
    return order > 0;
  });
  return Object.assign(list, sorted);
}

function sortBy(list, keyOf) {
  return sortByKeys("sortBy", list, Array.from(answersOf("sortBy", list, keyOf)));
}

// NaN goes last.
function sortByKeys(who, list, pairs) {
  for (const { answer } of pairs) {
    const first = pairs[0].answer;
    if (typeof first !== "number" && typeof first !== "string") throw needs(who, "numbers or strings", first);
    if (typeof answer !== typeof first) {
      throw new TypeError(who + " cannot compare " + kindOf(first) + " with " + kindOf(answer));
    }
  }
  const isAfter = (a, b) => a.answer > b.answer || (Number.isNaN(a.answer) && !Number.isNaN(b.answer));
  return Object.assign(list, mergeSort(pairs, isAfter).map((pair) => pair.item));
}

// It makes the same comparisons as evloop, in the same order. Those of V8's own sort depend on its version.
function mergeSort(items, isAfter) {
  for (let width = 1; width < items.length; width *= 2) {
    const merged = [];
    for (let start = 0; start < items.length; start += 2 * width) {
      const [middle, end] = [Math.min(start + width, items.length), Math.min(start + 2 * width, items.length)];
      for (let left = start, right = middle; left < middle || right < end; ) {
        const takesRight = left === middle || (right < end && isAfter(items[left], items[right]));
        merged.push(takesRight ? items[right++] : items[left++]);
      }
    }
    items = merged;
  }
  return items;
}

function trim(string) {
  return asString("trim", string).trim();
}

function toUpper(string) {
  return asString("upper", string).toUpperCase();
}

function toLower(string) {
  return asString("lower", string).toLowerCase();
}

function startsWith(string, part) {
  return asString("startsWith", string).startsWith(asString("startsWith", part));
}

function endsWith(string, part) {
  return asString("endsWith", string).endsWith(asString("endsWith", part));
}

function replace(string, old, substitute) {
  return split(asString("replace", string), asString("replace", old)).join(asString("replace", substitute));
}

function repeat(string, count) {
  return asString("repeat", string).repeat(asCount("repeat", count, Number.MAX_SAFE_INTEGER));
}

function padStart(value, width, fill = " ") {
  return replaceHalfPairs(show(value).padStart(asNumber("padStart", width), asString("padStart", fill)));
}

function padEnd(value, width, fill = " ") {
  return replaceHalfPairs(show(value).padEnd(asNumber("padEnd", width), asString("padEnd", fill)));
}

function bytesOf(who, part) {
  if (typeof part === "number") return Buffer.of(asCount(who, part, 255));
  if (typeof part !== "string" && !(part instanceof Uint8Array)) throw needs(who, "a chunk, a string or a byte", part);
  return Buffer.from(part);
}

function joinChunks(who, parts) {
  return Buffer.concat(parts.map((part) => bytesOf(who, part)));
}

function toChunk(value) {
  return joinChunks("toChunk", Array.isArray(value) ? value : [value]);
}

function valuesOf(record) {
  return keys(asRecord("values", record)).map((name) => getIndex(record, name));
}

function entriesOf(record) {
  return keys(asRecord("entries", record)).map((name) => [name, getIndex(record, name)]);
}

function entriesToVisit(subject) {
  if (Array.isArray(subject)) return Array.from(subject.entries());
  if (!fieldsOf(subject) && !(subject instanceof Map)) throw needs("for", "a record, a map or a list", subject);
  return entriesOf(subject);
}

function newMap(entries = []) {
  for (const entry of asList("newMap", entries)) {
    if (!Array.isArray(entry)) throw needs("newMap", "a list for each entry", entry);
  }
  return new Map(entries);
}

function has(record, name) {
  if (record instanceof Map) return record.has(name);
  const fields = fieldsOf(asRecord("has", record));
  return propertyOf(asString("has", name)) in fields;
}

function deleteField(record, name) {
  if (record instanceof Map) return record.delete(name);
  if (kindOf(record) !== "a record") throw needs("delete", "a record", record);
  const property = propertyOf(asString("delete", name));
  return property in record && delete record[property];
}

function typeOf(value) {
  return kindOf(value).split(" ").pop();
}
