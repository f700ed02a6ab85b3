// The page's one state, and the queue in which what the user asks of the simulator waits its turn.

import { Simulator, Stopped, download } from "./simulator.js";

/** @import { Files } from "./files.js" */
/** @import { Program } from "./simulator.js" */

export class State {
  /** @type {"loading" | "ready" | "running" | "failed"} */
  name = "loading";
  /** How far the download or the command has come, if that is known. */
  share = 0;
  /** The last thing that the page had to say. */
  status = "";
  /** @type {{name: string, action: () => unknown}[]} */
  waiting = [];
  /** Whether the action whose turn it is may start no more commands. */
  #isStopped = false;
  /** @type {(program: Program) => void} */
  #deliver = () => {};
  #changed;
  #prepare;

  /**
   * @param {() => void} changed
   * @param {() => Promise<void>} prepare Loads what else the page needs.
   */
  constructor(changed, prepare) {
    this.#changed = changed;
    this.#prepare = prepare;
    /** @type {Promise<Program>} */
    this.loaded = new Promise((deliver) => (this.#deliver = deliver));
    this.simulator = new Simulator(this.loaded);
  }

  /** @param {Partial<Pick<State, "name" | "share" | "status">>} change */
  #set(change) {
    Object.assign(this, change);
    this.#changed();
  }

  say = (/** @type {string} */ status) => this.#set({ status });

  /** @param {RequestCache} cache */
  async load(cache = "default") {
    this.#set({ name: "loading", share: 0 });
    try {
      const show = (/** @type {number} */ share) => this.#set({ share });
      this.#deliver((await Promise.all([download(cache, show), this.#prepare()]))[0]);
    } catch {
      return this.#set({ name: "failed" });
    }
    await this.#serve();
  }

  /** Loads again, if that has failed. A cache may hold what went wrong. */
  retry() {
    if (this.name === "failed") this.load("reload");
  }

  /** Does `action` now, and says what went wrong in it. @param {() => unknown} action */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      this.say(error instanceof Stopped ? "Stopped." : `Error: ${message}.`);
    }
  }

  /**
   * Does `action` once all before it are done. It stops a command that is running.
   * @param {string} name A second press of a control that is still waiting counts once.
   * @param {() => unknown} action
   */
  enqueue(name, action) {
    if (name && this.waiting.at(-1)?.name === name) this.waiting.pop();
    this.waiting.push({ name, action });
    this.stop();
    this.retry();
    if (this.name === "ready") this.#serve();
    this.#changed();
  }

  async #serve() {
    for (let turn; (turn = this.waiting.shift());) {
      this.#isStopped = false;
      this.#set({ name: "running", share: 0 });
      await this.attempt(turn.action);
    }
    this.#set({ name: "ready" });
  }

  stop() {
    this.#isStopped = true;
    this.simulator.commands.stop(new Stopped());
  }

  /**
   * Runs `superstep WORDS` in a folder that holds `files`, during an action's turn.
   * @param {string[]} words
   * @param {Files} files
   */
  async run(words, files) {
    if (this.#isStopped) throw new Stopped();
    this.say("Running…");
    return this.simulator.commands.run(words, files, ({ done, total, next }) =>
      this.#set({ share: done / total, status: `Running ${next}…` }),
    );
  }
}
