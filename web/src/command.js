// Runs one command of the WebAssembly build, in a fresh instance with files of its own.

import { folderOf } from "./files.js";

/** @import { Files } from "./files.js" */
/** @typedef {{done: number, total: number, next: string}} Progress */
/** @typedef {{message: string, help: string | null, file: string | null, line: number | null}} Fault */
/**
 * @typedef {object} Outcome
 * @property {number} status The exit status.
 * @property {string} printed Standard output.
 * @property {string} told Standard error.
 * @property {string[]} read Those of the given files that it opened and left as they were.
 * @property {Files} written
 * @property {string[]} removed
 * @property {string[]} sources Those of the written files that are the user's, and no results.
 * @property {string[]} next Commands to try next.
 * @property {Fault} [error]
 */
/**
 * @typedef {object} FileSystem The part of Emscripten's that is used.
 * @property {(path: string) => void} mkdirTree
 * @property {(path: string) => void} chdir
 * @property {(path: string, content: Uint8Array) => void} writeFile
 * @property {(path: string) => Uint8Array} readFile
 * @property {(path: string) => string[]} readdir
 * @property {(path: string) => {mode: number, ino: number}} stat
 * @property {(mode: number) => boolean} isDir
 * @property {(...words: unknown[]) => {node: {id: number}}} open
 * @property {(folder: string, name: string, input: null, output: (byte: number) => void) => void} createDevice
 */
/** @typedef {(options: object) => Promise<{FS: FileSystem, callMain: (words: string[]) => number}>} Start */

/** The paths of the files in `folder`. @type {(system: FileSystem, folder: string) => string[]} */
function walk(system, folder) {
  const names = system.readdir(`./${folder}`).filter((name) => name !== "." && name !== "..");
  return names.flatMap((name) =>
    system.isDir(system.stat(folder + name).mode)
      ? walk(system, `${folder + name}/`)
      : [folder + name],
  );
}

/** `path` as the page names files. */
const plain = (/** @type {string} */ path) =>
  path
    .split("/")
    .reduce(
      (parts, part) => (part === ".." ? parts.slice(0, -1) : [...parts, part]),
      /** @type {string[]} */ ([]),
    )
    .filter((part) => part !== ".")
    .join("/")
    .replace(/^\/work\//, "");

/**
 * @param {Start} start
 * @param {{module: WebAssembly.Module, words: string[], files: Files}} request
 * @param {(progress: Progress) => void} show
 * @returns {Promise<Outcome>}
 */
export async function execute(start, { module, words, files }, show) {
  let [printed, told] = ["", ""];
  const { FS, callMain } = await new Promise((resolve, reject) =>
    start({
      thisProgram: "superstep",
      stdin: () => null,
      /** @type {(imports: WebAssembly.Imports, done: (it: WebAssembly.Instance) => void) => void} */
      instantiateWasm: (imports, done) =>
        void WebAssembly.instantiate(module, imports).then(done, reject),
      print: (/** @type {string} */ line) => (printed += `${line}\n`),
      printErr: (/** @type {string} */ line) => (told += `${line}\n`),
    }).then(resolve, reject),
  );
  /** @type {Pick<Outcome, "sources" | "next" | "error">} */
  const said = { sources: [], next: [] };
  /** @type {number[]} */
  const line = [];
  // The program's side of this is src/cli/playground/event.rs.
  FS.createDevice("/dev", "page", null, (/** @type {number} */ byte) => {
    if (byte !== 10) return void line.push(byte);
    const { event, ...it } = JSON.parse(new TextDecoder().decode(Uint8Array.from(line.splice(0))));
    if (event === "progress") show(it);
    if (event === "sources") said.sources.push(...it.paths.map(plain));
    if (event === "next") said.next.push(it.command);
    if (event === "error") said.error = { ...it, file: it.file && plain(it.file) };
  });
  FS.mkdirTree("/work");
  FS.chdir("/work");
  for (const [path, content] of files) {
    FS.mkdirTree(`/work/${folderOf(path)}`);
    FS.writeFile(path, content);
  }
  // A file that is written anew is another node, even if its content is the same.
  const nodes = new Map([...files.keys()].map((path) => [path, FS.stat(path).ino]));
  const [opened, open] = [new Set(), FS.open];
  FS.open = (/** @type {unknown[]} */ ...words) => {
    const stream = open(...words);
    opened.add(stream.node.id);
    return stream;
  };
  const status = callMain(words);
  const after = new Set(walk(FS, ""));
  const isOld = (/** @type {string} */ path) => FS.stat(path).ino === nodes.get(path);
  const read = [...after].filter((path) => isOld(path) && opened.has(nodes.get(path)));
  const fresh = [...after].filter((path) => !isOld(path));
  const written = new Map(fresh.map((path) => [path, FS.readFile(path)]));
  const removed = [...files.keys()].filter((path) => !after.has(path));
  return { status, printed, told, read, written, removed, ...said };
}
