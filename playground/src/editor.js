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
   * @param {(text: string) => void} onEdit Only for what the visitor does.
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
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        if (docChanged && !transactions.some((each) => each.annotation(Transaction.remote)))
          onEdit(state.doc.toString());
      }),
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  /** @param {Program} program */
  show({ text, lang }) {
    const { doc } = this.#view.state;
    this.#view.dispatch({
      changes: text === doc.toString() ? [] : { from: 0, to: doc.length, insert: text },
      effects: this.#language.reconfigure(LANGUAGES[lang]),
      annotations: [
        Transaction.remote.of(true),
        isolateHistory.of("full"),
        Transaction.addToHistory.of(doc.length > 0),
      ],
    });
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
}
