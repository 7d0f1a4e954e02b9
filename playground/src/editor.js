// CodeMirror, with the program's errors at their lines. Tab leaves it, as it leaves any field.
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { javascriptLanguage, typescriptLanguage } from "@codemirror/lang-javascript";
import { HighlightStyle, bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { el } from "./el.js";

/** @import { Fault, Program } from "./answers.js" */

/** @typedef {{ text: string, isPaste: boolean, replacesAll: boolean }} Edit */

const LANGUAGES = { el, js: javascriptLanguage, mjs: javascriptLanguage, ts: typescriptLanguage };

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: [tags.string, tags.regexp], color: "var(--good)" },
  { tag: [tags.number, tags.atom, tags.bool, tags.null, tags.typeName], color: "var(--fork)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--accent)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

export class Editor {
  #language = new Compartment();
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {(edit: Edit) => void} onEdit Only for what the visitor does.
   */
  constructor(parent, onEdit) {
    const extensions = [
      lintGutter(),
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      history(),
      indentOnInput(),
      bracketMatching(),
      syntaxHighlighting(COLOURS),
      placeholder("Write or paste a program"),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      this.#language.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program", tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, transactions, changes, startState, state }) => {
        if (!docChanged || transactions.some((each) => each.annotation(Transaction.remote))) return;
        let kept = "";
        changes.iterGaps((from, _, length) => (kept += startState.sliceDoc(from, from + length)));
        onEdit({
          text: state.doc.toString(),
          isPaste: transactions.some(
            (each) => each.isUserEvent("input.paste") || each.isUserEvent("input.drop"),
          ),
          replacesAll: kept.trim() === "",
        });
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /** @param {Program} program */
  show({ text }) {
    const { doc } = this.#view.state;
    this.#view.dispatch({
      changes: text === doc.toString() ? [] : { from: 0, to: doc.length, insert: text },
      annotations: [
        Transaction.remote.of(true),
        isolateHistory.of("full"),
        Transaction.addToHistory.of(doc.length > 0),
      ],
    });
  }

  /** @param {Program["lang"]} lang */
  speak(lang) {
    if (this.#language.get(this.#view.state) === LANGUAGES[lang]) return;
    this.#view.dispatch({ effects: this.#language.reconfigure(LANGUAGES[lang]) });
  }

  /** The engine counts characters, and the editor UTF-16 units. @param {[number, number]} place */
  #offsetOf([number, character]) {
    const { doc } = this.#view.state;
    const line = doc.line(Math.min(number, doc.lines));
    return number > doc.lines ? line.to : line.from + [...line.text].slice(0, character - 1).join("").length;
  }

  /** @param {Fault[]} faults */
  mark(faults) {
    const diagnostics = faults
      .filter(({ range }) => range)
      .map(({ message, range }) => {
        const [from, to] = range.map((place) => this.#offsetOf(place));
        return { from, to: Math.max(from, to), message, severity: /** @type {const} */ ("error") };
      });
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  /** @param {[number, number]} place */
  goTo(place) {
    this.#view.dispatch({ selection: { anchor: this.#offsetOf(place) }, scrollIntoView: true });
    this.#view.focus();
  }

  /** From the first character of a line that is not blank, to its end. @type {(line: number) => [number, number][]} */
  rangeOf(line) {
    const { doc } = this.#view.state;
    const start = 1 + doc.line(Math.min(line, doc.lines)).text.search(/\S|$/);
    return [
      [line, start],
      [line, Infinity],
    ];
  }
}
