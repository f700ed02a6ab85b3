// The ways into a piece of work: an example, a lab, a link, a submission, or work that is stored.

/* global BUILT */

import { sharedRun } from "./database.js";
import { ANSWERS, REPORTS, clearOfReports, isSource, keptAt, moved, only } from "./files.js";
import { workIn } from "./link.js";
import { isSame } from "./merge.js";
import { run } from "./running.js";
import { entries } from "./work.js";

/** @import { Bench } from "./bench.js" */
/** @import { Files } from "./files.js" */
/** @import { Entries, Work } from "./work.js" */
/** @typedef {{lab: string, student: string}} Owner */

/** The manual's worked example. */
export const FIRST_EXAMPLE = "first";

export class Shelf {
  #bench;
  #store;
  #state;

  /** @param {Bench} bench */
  constructor(bench) {
    this.#bench = bench;
    this.#store = bench.store;
    this.#state = bench.state;
  }

  /**
   * Opens the work in the address, or else the last. That needs no simulator, and the rest waits.
   * @param {Promise<unknown>} before
   */
  begin(before) {
    const bench = this.#bench;
    /** @type {string | undefined} */
    let command;
    const linked = before.then(async () => (command = await this.#openLink()));
    const opened = linked
      .catch(() => {})
      .then(async () => {
        const last = !bench.work.id && (await this.#store.last());
        if (last) await this.#open(last);
      });
    this.#state.enqueue("start", async () => {
      await this.#state.attempt(() => opened);
      if (!bench.work.id) await this.openExample(FIRST_EXAMPLE);
      await linked;
      if (command) await run(bench, command);
    });
  }

  /** @param {string} id */
  async openStored(id) {
    const work = await this.#store.load(id);
    if (!work) throw new Error("another tab has deleted that work");
    await this.#open(work);
  }

  /** @param {string} name */
  async openExample(name) {
    const { command, files } = await this.#example(name);
    await this.#openUntouched(name, command, files);
    await run(this.#bench, command);
  }

  /** Opens the work in the address, if there is any, and returns its command. */
  async #openLink() {
    const linked = workIn(location.hash);
    if (!linked) return undefined;
    await this.#openUntouched(`${linked.name} (link)`, linked.command, linked.files);
    history.replaceState(null, "", location.pathname);
    return linked.command;
  }

  /** @type {(lab: string, student: string) => Promise<void>} */
  async startLab(lab, student) {
    const { simulator } = this.#state;
    const { written } = await simulator.ask(["lab", "start", lab, ".", `--student=${student}`]);
    const owner = (await simulator.inspect([ANSWERS], written)).get(ANSWERS);
    if (owner?.kind === "answers") await this.#openLab(owner, `${lab} ${student}`, written);
  }

  /** Goes on with the lab that `files` were handed in for. @type {(owner: Owner, files: Files) => Promise<void>} */
  async openSubmission(owner, files) {
    // A teacher's own lab is not built in, so its work brings all that there is.
    const starters = await this.#labStarters(files).catch(() => files);
    await this.#openLab(owner, `${owner.lab} ${owner.student}`.trim(), starters);
    const now = this.#bench.work.files;
    const changed = only(files, (path) => !isSame(now.get(path), files.get(path)));
    this.#bench.replace("add the submission", changed);
    await run(this.#bench, "lab check");
  }

  /** @param {string} name */
  async #example(name) {
    const { written, next } = await this.#state.simulator.ask(["new", name]);
    return { command: next[0], files: await this.#state.simulator.portable(written) };
  }

  /** @param {Files} files */
  async #labStarters(files) {
    const work = only(moved(files, "", "work/"), (path) => path === `work/${ANSWERS}`);
    const words = ["playground", "starters", "work", "out"];
    return moved((await this.#state.simulator.ask(words, work)).written, "out/", "");
  }

  /** @type {(owner: Owner, title: string, starters: Files) => Promise<void>} */
  async #openLab(owner, title, starters) {
    const all = [...this.#store.titles];
    /** @type {Files} */
    const answers = new Map();
    for (const [at, [id]] of all.entries()) {
      const content = await this.#store.readFile(id, ANSWERS);
      if (content) answers.set(`${at}`, content);
    }
    const owners = await this.#state.simulator.inspect([...answers.keys()], answers);
    const isOwn = (/** @type {unknown} */ _, /** @type {number} */ at) => {
      const it = owners.get(`${at}`);
      return it?.kind === "answers" && it.lab === owner.lab && it.student === owner.student;
    };
    const found = all.find(([, it]) => it === title) ?? all.find(isOwn);
    const work = found && (await this.#store.load(found[0]));
    await this.#open(work ?? this.#store.create(title, "lab check", starters));
    // Without this, a browser that runs short of space may delete a student's work.
    navigator.storage?.persist?.();
  }

  /** Opens `files` as new work, unless some is still just the same. @type {(title: string, command: string, files: Files) => Promise<void>} */
  async #openUntouched(title, command, files) {
    for (const [id, other] of this.#store.titles) {
      const old = other.startsWith(title) ? await this.#store.load(id) : undefined;
      if (old?.setting("command") !== command) continue;
      const own = only(old.files, isSource);
      if (own.size === files.size && [...files].every(([path, it]) => isSame(own.get(path), it)))
        return this.#open(old);
    }
    await this.#open(this.#store.create(title, command, files));
  }

  /** @param {Work} work */
  async #open(work) {
    if (work.setting("title") === undefined) await this.#upgrade(work);
    this.#bench.open(work);
    // Without the simulator this waits, and nothing waits for it.
    if (!work.starters.size) this.#findStarters(work).catch(() => {});
  }

  /** Gives work of version 0.2.0 its title, and the run that was kept for all work. @param {Work} work */
  async #upgrade(work) {
    const [kept, files] = [await sharedRun(), clearOfReports(work.files)];
    if (kept) files.set(`${keptAt("kept")}/results.json`, kept);
    /** @type {Entries} */
    const changes = entries(
      "file",
      only(files, (path) => !work.held.has(`file/${path}`)),
    );
    this.#store.change(work, changes.set(`file/${REPORTS}`, undefined).set("title", work.id));
  }

  /** Version 0.2.0 stored none, but they can be made again. @param {Work} work */
  async #findStarters(work) {
    const example = BUILT.examples.findLast(
      ({ name }) => name === work.id || name === work.id.replace(/-\d+$/, ""),
    );
    const starters = work.isLab
      ? await this.#labStarters(work.files)
      : example && (await this.#example(example.name)).files;
    if (starters && work === this.#store.open)
      this.#store.change(work, entries("starter", starters));
  }
}
