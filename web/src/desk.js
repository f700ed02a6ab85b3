// What this tab knows of a piece of work beyond what is stored: results, and the way back.

import { Sheet } from "./editor.js";
import { clash, editable, only } from "./files.js";
import { Result } from "./result.js";

/** @import { Outcome } from "./command.js" */
/** @import { Files } from "./files.js" */
/** @import { Entries } from "./work.js" */

export class Desk {
  /** The file that is shown. */
  path = "";
  /** @type {Map<string, Sheet>} */
  sheets = new Map();
  /** Changes to whole files, the last one last. @type {{what: string, before: Entries, after: Entries}[]} */
  history = [];
  /** The files that commands have written and that are no sources. @type {Files} */
  products = new Map();
  /** Each result whose files are still there, the last one first. @type {Result[]} */
  results = [];
  /** The result that is shown. @type {Result | undefined} */
  result;

  /**
   * The sheet of a text file, brought up to date.
   * @param {string} path
   * @param {Uint8Array} content
   */
  sheet(path, content) {
    const text = editable(content);
    if (text === undefined) return undefined;
    const sheet = this.sheets.get(path) ?? new Sheet(path, text);
    this.sheets.set(path, sheet);
    sheet.update(text);
    return sheet;
  }

  /** The folder that a command sees. A result gives way to a source. @param {Files} sources */
  folder(sources) {
    const paths = [...sources.keys()];
    const isFree = (/** @type {string} */ path) => !paths.some((it) => clash(it, path));
    return new Map([...only(this.products, isFree), ...sources]);
  }

  /**
   * Shows what `command` made of `sources`, and keeps its `products` for later commands.
   * @type {(command: string, outcome: Outcome, sources: Files, products: Files) => void}
   */
  record(command, outcome, sources, products) {
    const read = new Set(outcome.read);
    const earlier = this.results.filter(({ files }) => outcome.read.some((it) => files.has(it)));
    const basis = [
      ...earlier.flatMap((it) => [...it.basis]),
      ...only(sources, (it) => read.has(it)),
    ];
    this.result = new Result(command, outcome, new Map(basis));
    for (const path of [...outcome.removed, ...outcome.written.keys()]) this.products.delete(path);
    for (const [path, content] of products) this.products.set(path, content);
    const isThere = (/** @type {Result} */ { files }) =>
      [...files].some(([path, content]) => this.products.get(path) === content);
    this.results = [this.result, ...this.results].filter(isThere);
  }
}
