// Colours and indentation for `.el`.
import { StreamLanguage } from "@codemirror/language";

const KEYWORD =
  /^(as|async|await|break|catch|continue|else|finally|fn|for|if|in|let|log|on|return|throw|try|while)$/;
/** These are names, unless such a thing follows. */
const CONTEXTUAL = /^(import\s*\{|export\s+(let|fn|async)\b|test\s*["'`])/;
const SCHEDULING =
  /^(tick|then|immediate|timeout|interval|read|write|append|stat|remove|listen|connect|work|busy|cancel|ref|unref|refresh)$/;

export const el = StreamLanguage.define({
  name: "el",
  startState: () => ({ depth: 0 }),
  token(stream, state) {
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^(["'`])(\\.|(?!\1).)*\1?/)) return "string";
    if (stream.match(/^\d[\d_]*(\.\d[\d_]*)?(e[+-]?\d+)?/i)) return "number";
    if (stream.match(/^\.\.|^\.[\p{ID_Start}_]\p{ID_Continue}*/u)) return null;
    if (stream.match(/^[\p{ID_Start}_]\p{ID_Continue}*/u)) {
      const word = stream.current();
      if (KEYWORD.test(word) || CONTEXTUAL.test(stream.string.slice(stream.start))) return "keyword";
      if (SCHEDULING.test(word)) return "variableName.function";
      return /^(true|false|nil)$/.test(word) ? "atom" : null;
    }
    const character = stream.next() || "";
    if ("{[(".includes(character)) state.depth += 1;
    if ("}])".includes(character)) state.depth = Math.max(0, state.depth - 1);
    return null;
  },
  indent: (state, rest, { unit }) => unit * Math.max(0, state.depth - Number(/^[}\])]/.test(rest))),
  languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*[}\])]$/ },
});
