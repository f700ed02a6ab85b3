// A piece of work as this tab holds it. Only the store changes it.

import { ANSWERS, HANDOUT, keptAt, listed } from "./files.js";

/** @import { Files } from "./files.js" */
/** @import { Value } from "./merge.js" */
/**
 * @typedef {Map<string, Value>} Entries By key: `title`, `command`, `file/PATH`, `starter/PATH` for
 *   a file as it first was, and `command-for/PATH` for the command last typed for a file.
 */

/** @type {(kind: string, values: Iterable<[string, Value]>) => Entries} */
export const entries = (kind, values) =>
  new Map([...values].map(([path, value]) => [`${kind}/${path}`, value]));

export class Work {
  /** What the database held when this tab last looked. @type {Entries} */
  stored;
  /** What is on its way there. @type {Entries} */
  sending = new Map();

  /**
   * @param {string} id
   * @param {Entries} stored
   */
  constructor(id, stored = new Map()) {
    this.id = id;
    this.stored = stored;
    this.held = new Map(stored);
  }

  /** @param {string} key */
  setting(key) {
    const value = this.held.get(key);
    return typeof value === "string" ? value : undefined;
  }

  /** @param {string} kind @returns {Files} */
  #all(kind) {
    const files = new Map();
    for (const [key, value] of this.held)
      if (value && key.startsWith(`${kind}/`)) files.set(key.slice(kind.length + 1), value);
    return files;
  }

  /** Version 0.2.0 stored no title, as its ids were titles. */
  get title() {
    return this.setting("title") ?? this.id;
  }

  get files() {
    return this.#all("file");
  }

  get starters() {
    return this.#all("starter");
  }

  get paths() {
    return listed(this.files);
  }

  /** The names of its kept runs. */
  get kept() {
    const folder = keptAt("");
    const paths = [...this.files.keys()].filter((path) => path.startsWith(folder));
    return paths.map((path) => path.slice(folder.length).split("/")[0]).sort();
  }

  get isLab() {
    const has = (/** @type {string} */ name) =>
      Boolean(this.held.get(`file/${name}`) ?? this.held.get(`starter/${name}`));
    return has(ANSWERS) && has(HANDOUT);
  }
}
