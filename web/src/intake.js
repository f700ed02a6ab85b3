// Puts the user's own files to use, each by what it holds.

import { quote } from "shlex";

import {
  ANSWERS,
  MANIFEST,
  encode,
  folderOf,
  listed,
  moved,
  only,
  stemOf,
  unused,
} from "./files.js";
import { run } from "./running.js";

/** @import { Bench } from "./bench.js" */
/** @import { Files } from "./files.js" */
/** @import { Shelf } from "./shelf.js" */
/** @import { Content } from "./simulator.js" */

/** Of many files, only so many are looked into: those nearest the top. */
const MOST_INSPECTED = 40;

/** The kinds of content, with the one that says most about a set of files first. */
const KINDS = ["scenario", "input", "benchmark", "model", "times", "results", "unknown"];

/** @type {(kernel: string, key: string) => Content} */
const inputOf = (kernel, key) => ({ kind: "input", kernel, key, fits: false });
export const RECORDING = inputOf("recording", "input");
const SCRIPT = inputOf("script", "file");

/** What `paths` hold. A script or a recording is one even if it is damaged, so that its reader says how. */
async function inspect(
  /** @type {Bench} */ bench,
  /** @type {string[]} */ paths,
  /** @type {Files} */ added,
) {
  const files = new Map([...bench.work.files, ...added]);
  const depth = (/** @type {string} */ path) => path.split("/").length;
  const first = paths.toSorted((a, b) => depth(a) - depth(b)).slice(0, MOST_INSPECTED);
  const folder = bench.desk.folder(files);
  const contents = await bench.state.simulator.inspect(
    first,
    folder,
    (await bench.scenario()).path,
  );
  for (const path of first) {
    if (/\.lua$/i.test(path)) contents.set(path, SCRIPT);
    // Prose may quote a table.
    if (/\.md$/i.test(path)) contents.set(path, { kind: "unknown" });
    if (files.has(`${path}/${MANIFEST}`)) contents.set(path, RECORDING);
  }
  return contents;
}

/** @type {(bench: Bench, name: string) => string} */
const freeName = ({ work }, name) => unused(name, (it) => work.paths.includes(it));

/** Writes a scenario whose `kernel` reads `path`, and returns its name. */
function writeScenario(
  /** @type {Bench} */ bench,
  /** @type {string} */ path,
  { kernel = "", key = "" },
) {
  const name = freeName(bench, `${stemOf(path).replace(/^-+/, "")}.toml`);
  const hasOwnCounts = ["recording", "exchange"].includes(kernel);
  const lines = [
    `title = ${JSON.stringify(path)}`,
    ...(hasOwnCounts ? [] : ["processors = [1, 2, 4, 8, 16]"]),
    'clock = "counted"',
    `\n[kernel]\nname = "${kernel}"\n${key} = ${JSON.stringify(path)}`,
    '\n[cluster]\nmodel = "gigabit"\n',
  ];
  bench.replace(`create ${name}`, new Map([[name, encode(lines.join("\n"))]]));
  return name;
}

/** Gives a new script a scenario, unless one names it. @type {(bench: Bench, path: string) => Promise<void>} */
export async function adoptScript(bench, path) {
  const { work } = bench;
  const command = await bench.commandOfScenario(path);
  if (work !== bench.work || command) return;
  writeScenario(bench, path, { kernel: "script", key: "file" });
  if (bench.desk.path === path)
    bench.command = (await bench.commandOfScenario(path)) || bench.command;
}

/** @type {(bench: Bench, paths: string[]) => Promise<void>} */
export async function calibrate(bench, paths) {
  const [model, { path: scenario }] = [freeName(bench, "model.toml"), await bench.scenario()];
  const { status } = await run(bench, `calibrate ${paths.map(quote).join(" ")} --out ${model}`);
  if (status || !scenario) return;
  bench.command = `simulate ${quote(scenario)} --set cluster.model=${model}`;
  bench.state.say(`${bench.state.status} Press Run to simulate on ${model}.`);
}

/** The command that uses `path`, for which a scenario may be written. */
async function commandUsing(
  /** @type {Bench} */ bench,
  /** @type {string} */ path,
  /** @type {Content} */ content,
) {
  const { path: scenario } = await bench.scenario();
  const simulate = (/** @type {string[]} */ ...words) =>
    scenario && `simulate ${[scenario, ...words].map(quote).join(" ")}`;
  if (content.kind === "scenario") return content.command;
  if (content.kind === "model") return simulate("--set", `cluster.model=${path}`);
  if (content.kind === "times") return simulate("--real", path);
  if (content.kind === "results") return `compare ${quote(path)}`;
  if (content.kind !== "input") return undefined;
  if (content.fits && content.kernel !== "recording")
    return simulate("--set", `kernel.${content.key}=${JSON.stringify(path)}`);
  return `simulate ${quote(writeScenario(bench, path, content))}`;
}

/**
 * Runs the shown file as what it holds, or as `content`.
 * @type {(bench: Bench, path: string, content?: Content) => Promise<void>}
 */
export async function use(bench, path, content) {
  const found = content ?? (await inspect(bench, [path], new Map())).get(path);
  if (found?.kind === "benchmark") return calibrate(bench, [path]);
  const { path: scenario = "", takesInput } = await bench.scenario();
  const setting = `kernel.input=${JSON.stringify(path)}`;
  // The scenario's own reader says best what is wrong with a file that none accepts.
  const command =
    (await bench.commandOfScenario(path)) ||
    (found && (await commandUsing(bench, path, found))) ||
    (takesInput && `simulate ${quote(scenario)} --set ${quote(setting)}`);
  if (!command)
    throw new Error(
      `no kernel can read ${path} as it is; add it to an example such as bfs or psrs, and use it there to see why`,
    );
  bench.command = command;
  await run(bench, bench.command);
}

/**
 * Adds `files` in place of any with the same names, and runs them.
 * @param {Bench} bench
 * @param {Shelf} shelf
 * @param {Files} files
 * @param {number} edits The bench's count when they were given.
 */
export async function add(bench, shelf, files, edits) {
  if (!files.size) throw new Error("there was no file to add");
  const paths = listed(files);
  const contents = [...(await inspect(bench, paths, files))];
  for (const [path, content] of contents) {
    if (content.kind !== "answers") continue;
    const folder = folderOf(path);
    const own = new Map([
      ...only(files, (it) => !it.startsWith(folder)),
      ...moved(files, folder, ""),
    ]);
    own.delete(path.slice(folder.length));
    return shelf.openSubmission(content, own.set(ANSWERS, files.get(path) ?? encode("")));
  }
  const replaced = paths.filter((path) => bench.work.paths.includes(path));
  bench.replace(`replace ${replaced.join(", ") || "files"}`, files, paths);
  bench.state.say(`Added ${paths.join(", ") || "the runs"}.`);
  contents.sort(([, a], [, b]) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  if (!contents.length) return;
  const [path, content] = contents[0];
  const isTyping = () => edits !== bench.edits;
  if (!isTyping()) bench.show(path);
  const benchmarks = contents.filter(([, it]) => it.kind === "benchmark").map(([path]) => path);
  if (content.kind === "benchmark") return calibrate(bench, benchmarks);
  const command = (await bench.commandFor(path)) || (await commandUsing(bench, path, content));
  if (!command) return;
  bench.command = command;
  if (content.kind === "input" && content !== SCRIPT && !replaced.includes(path) && !isTyping())
    bench.show((await bench.scenario()).path ?? path);
  await run(bench, command);
}
