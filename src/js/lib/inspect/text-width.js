"use strict";
// How many terminal columns a text takes.

/** @type {(text: string) => string} */
// eslint-disable-next-line no-control-regex
const stripEscapes = (text) => text.replace(/\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g, "");

/** @type {(text: string) => number} */
function textWidth(text) {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const character of stripEscapes(text).normalize("NFC")) {
    if (/[\p{Cc}\p{Cf}\p{Mn}\p{Me}]/u.test(character)) continue;
    const isWide =
      /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60]/.test(character) ||
      /[\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/u.test(character);
    width += isWide ? 2 : 1;
  }
  return width;
}

module.exports = { stripEscapes, textWidth };
