// The names that an ES module may import from a CommonJS file. They are needed before the file runs,
// so they come from the forms of its text that Node recognises too.
"use strict";

const host = require("./host");
const modules = require("./modules");

const NAME = String.raw`[\p{ID_Continue}$]+`;
const QUOTED = String.raw`["']([^"'\n]+)["']`;
const REQUIRE = String.raw`require\(\s*${QUOTED}\s*\)`;
const GAP = String.raw`(?:\s|//.*\n|/\*(?:[^*]|\*(?!/))*\*/)*`;

const ASSIGNED = new RegExp(String.raw`\bexports\s*(?:\.\s*(${NAME})|\[\s*${QUOTED}\s*\])\s*=`, "gu");
const DEFINED = new RegExp(String.raw`defineProperty\(\s*(?:module\.)?exports\s*,\s*${QUOTED}`, "g");
const PASSED_ON = new RegExp(String.raw`(?:module\.exports\s*=|__export(?:Star)?\()\s*${REQUIRE}`, "g");
const KEPT = new RegExp(String.raw`(?:var|let|const)\s+(${NAME})\s*=\s*(?:\w+\()?${REQUIRE}`, "gu");
const LITERAL = /module\.exports\s*=\s*\{/g;
const ENTRY = new RegExp(
  String.raw`${GAP}(?:\.\.\.(?:${REQUIRE}|${NAME})|(?:(${NAME})|${QUOTED})(?:\s*:\s*${NAME})?)${GAP}(,?)`,
  "uy",
);

/** @type {(file: string, seen?: Set<string>) => string[]} */
function exportNames(file, seen = new Set()) {
  if (file.startsWith("node:") || seen.has(file)) return [];
  seen.add(file);
  const [kind, code] = host.loadFile(file);
  if (kind !== "commonjs") return [];
  const text = String(code);
  const names = [...text.matchAll(ASSIGNED), ...text.matchAll(DEFINED)].map((match) => match[1] ?? match[2]);
  const others = [...text.matchAll(PASSED_ON)].map((match) => match[1]);
  for (const [, variable, other] of text.matchAll(KEPT)) {
    if (text.includes(`Object.keys(${variable}).forEach`)) others.push(other);
  }
  for (const literal of text.matchAll(LITERAL)) {
    ENTRY.lastIndex = literal.index + literal[0].length;
    for (let entry = ENTRY.exec(text); entry; entry = entry[4] ? ENTRY.exec(text) : null) {
      if (entry[1]) others.push(entry[1]);
      else if (entry[2] ?? entry[3]) names.push(entry[2] ?? entry[3]);
    }
  }
  const files = others.map((other) =>
    modules.isBuiltin(other) ? undefined : host.findModule(file, other, false),
  );
  return names.concat(files.flatMap((other) => (other?.endsWith("js") ? exportNames(other, seen) : [])));
}

module.exports = { exportNames };
