// The text editor. Each file keeps its own cursor, undo and marks, and only the user moves a cursor.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lua } from "@codemirror/legacy-modes/mode/lua";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

import { changes } from "./merge.js";

/** @import { TransactionSpec } from "@codemirror/state" */

const LANGUAGES = Object.entries({ ".toml": toml, ".lua": lua });
const byName = new Compartment();

/** What follows from a file's name. @param {string} path */
const named = (path) => [
  LANGUAGES.filter(([end]) => path.endsWith(end)).map(([, mode]) => StreamLanguage.define(mode)),
  EditorView.contentAttributes.of({ "aria-label": `Text of ${path}`, tabindex: "0" }),
];

/** @type {(state: EditorState, number: number) => {from: number, to: number}} */
const lineOf = ({ doc }, number) => doc.line(Math.max(1, Math.min(number, doc.lines)));

/** One file's place in the editor. */
export class Sheet {
  /** @type {TransactionSpec["effects"]} */
  scroll;
  /** The view, while it shows this sheet. @type {EditorView | undefined} */
  view;
  #state;

  /**
   * @param {string} path
   * @param {string} text
   */
  constructor(path, text) {
    // Tab is left to the browser, so that the keyboard can leave the editor. Ctrl+Enter runs.
    const keys = [...defaultKeymap, ...historyKeymap].filter(({ key }) => key !== "Mod-Enter");
    const extensions = [
      lineNumbers(),
      lintGutter(),
      history(),
      keymap.of(keys),
      byName.of(named(path)),
      syntaxHighlighting(classHighlighter),
      EditorView.lineWrapping,
    ];
    this.#state = EditorState.create({ doc: text, extensions });
  }

  get state() {
    return this.view?.state ?? this.#state;
  }

  leave() {
    [this.#state, this.scroll, this.view] = [this.state, this.view?.scrollSnapshot(), undefined];
  }

  /** @param {TransactionSpec} change */
  #apply(change) {
    if (this.view) this.view.dispatch(change);
    else this.#state = this.#state.update(change).state;
  }

  /** Takes in a change that was not typed here, and that undo leaves alone. @param {string} text */
  update(text) {
    const [old, now] = [this.state.doc.toString(), text.replace(/\r\n?/g, "\n")];
    const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
    if (old === now) return;
    this.scroll = undefined;
    this.#apply({ changes: changes(old, now), annotations });
  }

  /** @param {string} path */
  rename(path) {
    this.#apply({ effects: byName.reconfigure(named(path)) });
  }

  /** Marks one line, counted from 1, or none. @param {{line: number, message: string}} [fault] */
  mark(fault) {
    const marks = (fault ? [fault] : []).map(({ line, message }) => {
      const { from, to } = lineOf(this.state, line);
      return { from, to, message, severity: /** @type {const} */ ("error") };
    });
    this.#apply(setDiagnostics(this.state, marks));
  }
}

export class Editor {
  /** @type {Sheet | undefined} */
  sheet;
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {(text: string) => void} typed
   */
  constructor(parent, typed) {
    this.#view = new EditorView({
      parent,
      dispatchTransactions: (all, view) => {
        view.update(all);
        if (all.some((it) => it.docChanged && !it.annotation(Transaction.remote)))
          typed(view.state.doc.toString());
      },
    });
  }

  /** @param {Sheet | undefined} sheet */
  show(sheet) {
    if (sheet === this.sheet) return;
    // Keys that were meant for one file must not land in another.
    const { contentDOM } = this.#view;
    contentDOM.blur();
    // The browser's own cursor would be taken for that of the next file.
    if (contentDOM.contains(getSelection()?.anchorNode ?? null)) getSelection()?.empty();
    this.sheet?.leave();
    this.sheet = sheet;
    if (!sheet) return;
    this.#view.setState(sheet.state);
    sheet.view = this.#view;
    this.#view.scrollDOM.scrollTop = 0;
    this.#view.dispatch({ effects: sheet.scroll });
  }

  /** @param {number} line */
  goTo(line) {
    const anchor = lineOf(this.#view.state, line).from;
    this.#view.focus();
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
  }
}
