// The program in its workers. Once it has loaded, nothing here needs the network.

/* global BUILT */

/** @import { Outcome, Progress } from "./command.js" */
/** @import { Files } from "./files.js" */
/** @typedef {{script: string, module: WebAssembly.Module}} Program */
/**
 * @typedef {{kind: "scenario", command: string, takes_input: boolean, inputs: string[], counted: string | null}
 *   | {kind: "answers", lab: string, student: string}
 *   | {kind: "input", kernel: string, key: string, fits: boolean}
 *   | {kind: "model" | "results" | "benchmark" | "times" | "unknown"}} Content
 *   What a file holds, as src/cli/playground/content.rs tells it.
 */

/** Milliseconds without a byte, after which a download has failed. */
const PATIENCE = 30_000;

export class Stopped extends Error {}

/**
 * @param {RequestCache} cache
 * @param {(share: number) => void} show
 * @returns {Promise<Program>}
 */
export async function download(cache, show) {
  const stall = new AbortController();
  let [timer, bytes] = [0, 0];
  const wait = () => {
    clearTimeout(timer);
    timer = window.setTimeout(() => stall.abort(), PATIENCE);
  };
  /** @type {(name: string, type: string) => Promise<Blob>} */
  const get = async (name, type) => {
    const { ok, body } = await fetch(`${name}?${BUILT.version}`, { cache, signal: stall.signal });
    if (!ok || !body) throw new Error(`${name} is missing`);
    const reader = body.getReader();
    const parts = [];
    for (let part; (part = (await reader.read()).value); parts.push(part)) {
      wait();
      show((bytes += part.length) / BUILT.size);
    }
    return new Blob(parts, { type });
  };
  wait();
  const [script, wasm] = await Promise.all([
    get("worker.js", "text/javascript"),
    get("superstep.wasm", "application/wasm"),
  ]).finally(() => {
    stall.abort();
    clearTimeout(timer);
  });
  const module = await WebAssembly.compile(await wasm.arrayBuffer());
  return { script: URL.createObjectURL(script), module };
}

/** A worker that runs one command after another. */
class Lane {
  /** @type {Worker | undefined} */
  #worker;
  /** @type {((error: Error) => void) | undefined} */
  #abandon;
  /** @type {Promise<unknown>} */
  #last;
  #program;

  /** @param {Promise<Program>} program */
  constructor(program) {
    this.#last = this.#program = program;
  }

  /** @type {(words: string[], files: Files, show?: (progress: Progress) => void) => Promise<Outcome>} */
  run(words, files, show) {
    const outcome = this.#last.then(async () => {
      const { script, module } = await this.#program;
      const worker = (this.#worker ??= new Worker(script));
      return new Promise((resolve, reject) => {
        const fail = (/** @type {string} */ why) =>
          this.stop(new Error(`the simulator broke down: ${why}`));
        this.#abandon = reject;
        worker.onerror = ({ message }) => fail(message);
        worker.onmessage = ({ data }) => {
          if (data.progress) return show?.(data.progress);
          if (data.failure) return fail(data.failure);
          this.#abandon = undefined;
          resolve(data.outcome);
        };
        worker.postMessage({ module, words, files });
      });
    });
    this.#last = outcome.catch(() => {});
    return outcome;
  }

  /** @param {Error} why */
  stop(why) {
    if (!this.#abandon || !this.#worker) return;
    this.#worker.onmessage = null;
    this.#worker.terminate();
    this.#abandon(why);
    this.#worker = this.#abandon = undefined;
  }
}

export class Simulator {
  #questions;
  /** The last answer about scenarios, which each look at a file asks for. @type {{files: Files, contents: Map<string, Content>}} */
  #inspected = { files: new Map(), contents: new Map() };

  /** @param {Promise<Program>} program */
  constructor(program) {
    /** The user's commands. The page's own questions do not wait for them. */
    this.commands = new Lane(program);
    this.#questions = new Lane(program);
  }

  /** Runs a command that must succeed. @type {(words: string[], files?: Files) => Promise<Outcome>} */
  async ask(words, files = new Map()) {
    const outcome = await this.#questions.run(words, files);
    const { message = outcome.told, help = "" } = outcome.error ?? {};
    if (outcome.status) throw new Error(help ? `${message}; ${help}` : message);
    return outcome;
  }

  /**
   * What each of `paths` holds.
   * @type {(paths: string[], files: Files, scenario?: string) => Promise<Map<string, Content>>}
   */
  async inspect(paths, files, scenario) {
    const first = scenario ? [`--scenario=${scenario}`] : [];
    const { printed } = await this.ask(["playground", "inspect", ...first, "--", ...paths], files);
    const contents = JSON.parse(printed);
    return new Map(paths.map((path, at) => [path, contents[at]]));
  }

  /** The scenarios among `files`, by path. @param {Files} files */
  async scenarios(files) {
    const typed = new Map([...files].filter(([path]) => /\.toml$/i.test(path)));
    const { files: last } = this.#inspected;
    if (last.size !== typed.size || [...typed].some(([path, it]) => last.get(path) !== it))
      this.#inspected = {
        files: typed,
        contents: await this.inspect([...typed.keys()].sort(), typed),
      };
    const all = this.#inspected.contents;
    return new Map([...all].flatMap(([path, it]) => (it.kind === "scenario" ? [[path, it]] : [])));
  }

  /** `files` as they give the same figures in the installed program. @param {Files} files */
  async portable(files) {
    const result = new Map(files);
    for (const [path, { counted }] of await this.scenarios(files))
      if (counted) result.set(path, new TextEncoder().encode(counted));
    return result;
  }
}
