// The piece of work that is open: its shown file, its command line, and changes to its files.

import { split } from "shlex";

import { Desk } from "./desk.js";
import { Editor } from "./editor.js";
import { ANSWERS, clash, encode, isWithin } from "./files.js";
import { merge } from "./merge.js";
import { element, input } from "./page.js";
import { entries } from "./work.js";

/** @import { Files } from "./files.js" */
/** @import { State } from "./state.js" */
/** @import { Store } from "./store.js" */
/** @import { Entries, Work } from "./work.js" */

/** Whether `command` names `path`, by itself or as a key's value. @type {(command: string, path: string) => boolean} */
function names(command, path) {
  try {
    return split(command).some((word) => [word, ...word.split(/[="]/)].includes(path));
  } catch {
    // A quote is still open.
    return false;
  }
}

export class Bench {
  desk = new Desk();
  editor = new Editor(element("editor"), (text) => this.#typed(text));
  /** Counts the user's edits, so that what ends later can tell whether it would disturb. */
  edits = 0;
  /** @type {Map<string, Desk>} */
  #desks = new Map();
  /** What the editor shows. @type {Uint8Array | undefined} */
  #content;
  /** Settles once the command has followed the shown file. @type {Promise<unknown>} */
  following = Promise.resolve();
  #changed;

  /**
   * @param {State} state
   * @param {Store} store
   * @param {() => void} changed
   */
  constructor(state, store, changed) {
    this.state = state;
    this.store = store;
    this.#changed = changed;
  }

  get work() {
    return this.store.open;
  }

  get command() {
    return input("command").value;
  }

  set command(command) {
    input("command").value = command;
    this.store.change(this.work, new Map([["command", command]]));
  }

  /** Of the files `all`, the first that the command names, or else the first. @param {string[]} all */
  #named(all) {
    const place = (/** @type {string} */ path) => this.command.indexOf(path);
    const named = all.filter((path) => names(this.command, path));
    return named.sort((a, b) => place(a) - place(b)).at(0) ?? all.at(0);
  }

  /** The main file, as far as names tell. */
  get mainFile() {
    const { paths, isLab } = this.work;
    return (
      (isLab ? ANSWERS : this.#named(paths.filter((it) => it.endsWith(".toml")))) ?? paths[0] ?? ""
    );
  }

  /** The scenario that the user works on. */
  async scenario() {
    const all = await this.state.simulator.scenarios(this.work.files);
    const path = this.#named([...all.keys()]);
    return { path, takesInput: Boolean(all.get(path ?? "")?.takes_input) };
  }

  /** @param {Work} work */
  open(work) {
    // What was typed before there was any work is not thrown away.
    const typed = this.#desks.size ? "" : this.command;
    this.store.select(work);
    this.desk = this.#desks.get(work.id) ?? new Desk();
    this.#desks.set(work.id, this.desk);
    input("command").value = typed || (work.setting("command") ?? "");
    this.show(this.desk.path || this.mainFile);
    this.state.say(work.isLab ? "Read the handout. Your work is saved as you type." : "Ready.");
  }

  /** @param {string} path */
  show(path) {
    [this.desk.path, this.#content] = [path, undefined];
    this.editor.show(undefined);
    this.#changed();
  }

  /** Brings the editor up to date. A file that another tab has removed stays, and typing saves it. */
  refresh() {
    const content = this.work.files.get(this.desk.path);
    if (!this.work.id) this.editor.show(undefined);
    else if (content && content !== this.#content)
      this.editor.show(this.desk.sheet(this.desk.path, content));
    this.#content = content;
  }

  /** @param {string} text */
  #typed(text) {
    this.edits++;
    this.#content = encode(text);
    this.store.change(this.work, entries("file", [[this.desk.path, this.#content]]));
  }

  /** Saves the command line, also as the command of its file. */
  commandTyped() {
    const { command } = this;
    const scenario = this.#named(this.work.paths.filter((it) => it.endsWith(".toml"))) ?? "";
    const key = `command-for/${names(command, scenario) ? scenario : this.desk.path}`;
    this.store.change(this.work, new Map(Object.entries({ command, [key]: command })));
  }

  /** Shows `path`, and makes the command one that uses it. @param {string} path */
  pick(path) {
    this.show(path);
    const { work, command } = this;
    this.following = this.state.attempt(async () => {
      const found = await this.commandFor(path);
      const isStill = work === this.work && path === this.desk.path && command === this.command;
      if (found && isStill) this.command = found;
    });
  }

  /** The command of a scenario that is `path` or reads it. @param {string} path */
  async commandOfScenario(path) {
    const { work, command } = this;
    const all = await this.state.simulator.scenarios(work.files);
    const reads = (/** @type {string} */ it) =>
      all.get(it)?.inputs.some((input) => isWithin(path, input.replace(/(^|\/)\.\//g, "$1")));
    const users = all.has(path) ? [path] : [...all.keys()].filter(reads);
    if (users.some((it) => names(command, it))) return command;
    return users[0] && (work.setting(`command-for/${users[0]}`) || all.get(users[0])?.command);
  }

  /** A command that uses `path`, if one is known. @param {string} path */
  async commandFor(path) {
    const { work, command } = this;
    if (work.isLab && path === ANSWERS) return "lab check";
    if (names(command, path)) return command;
    return (await this.commandOfScenario(path)) || work.setting(`command-for/${path}`);
  }

  /**
   * Puts `files` in the place of all that is `removed` or in their way. It can be undone.
   * @type {(what: string, files: Files, removed?: string[]) => void}
   */
  replace(what, files, removed = []) {
    const { work } = this;
    const gone = [...removed, ...files.keys()];
    const old = [...work.files.keys()].filter((path) => gone.some((it) => clash(it, path)));
    /** @type {Entries} */
    const after = entries("file", [
      ...old.map((it) => /** @type {[string, undefined]} */ ([it, undefined])),
      ...files,
    ]);
    const before = new Map([...after.keys()].map((key) => [key, work.held.get(key)]));
    if (old.length) this.desk.history.push({ what, before, after });
    this.store.change(work, after);
  }

  /** Takes the last `replace` back, but not what was typed since. */
  undo() {
    const { what, before, after } = this.desk.history.pop() ?? {};
    if (!before || !after) return;
    const { work } = this;
    const back = (/** @type {string} */ key) =>
      merge(after.get(key), work.held.get(key), before.get(key));
    this.store.change(work, new Map([...before.keys()].map((key) => [key, back(key)])));
    const restored = work.paths.find((path) =>
      [...before].some(([key, value]) => value && isWithin(key, `file/${path}`)),
    );
    if (restored) this.pick(restored);
    this.state.say(`Undone: ${what}.`);
  }
}
