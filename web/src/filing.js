// What the user does to one file or one kept run. All of it can be undone.

import { quote, split } from "shlex";

import {
  REPORTS,
  clash,
  encode,
  isSource,
  isWithin,
  keptAt,
  moved,
  nameOf,
  only,
  unused,
} from "./files.js";
import { run } from "./running.js";

/** @import { Bench } from "./bench.js" */
/** @import { Files } from "./files.js" */

/** The file at `path`, or those of that folder. @type {(files: Files, path: string) => Files} */
export const at = (files, path) => only(files, (it) => isWithin(it, path));

/** @type {(bench: Bench, question: string, old?: string) => string | undefined} */
function askForName({ work }, question, old) {
  const path = prompt(question, old)?.trim();
  if (!path || path === old) return undefined;
  if (isWithin(path, REPORTS)) throw new Error(`results go to ${REPORTS}/; choose another name`);
  if (!isSource(path)) throw new Error("no part of a name can be empty or start with a dot");
  const taken = work.paths.find((it) => clash(it, path));
  if (taken) throw new Error(`there is a ${taken} already; choose another name`);
  return path;
}

/** Returns the new file's path. @param {Bench} bench */
export function create(bench) {
  const path = askForName(bench, "The new file's name, such as mine.lua");
  if (!path) return undefined;
  bench.replace(`create ${path}`, new Map([[path, encode("")]]));
  bench.pick(path);
  return path;
}

/** @param {Bench} bench */
export function rename(bench) {
  const { path: old, sheets } = bench.desk;
  const path = askForName(bench, `A new name for ${old}`, old);
  if (!path) return;
  const [sheet, words] = [sheets.get(old), split(bench.command)];
  if (sheet) sheets.set(path, sheet).delete(old);
  sheet?.rename(path);
  bench.replace(`rename ${old}`, moved(at(bench.work.files, old), old, path), [old]);
  if (words.includes(old))
    bench.command = words.map((word) => quote(word === old ? path : word)).join(" ");
  bench.show(path);
  bench.state.say(`Renamed ${old} to ${path}.`);
}

/** @param {Bench} bench */
export function remove(bench) {
  const { path } = bench.desk;
  bench.replace(`remove ${path}`, new Map(), [path]);
  bench.pick(bench.mainFile);
  bench.state.say(`Removed ${path}.`);
}

/** @param {Bench} bench */
export function restore(bench) {
  const { path } = bench.desk;
  bench.replace(`restore ${path}`, at(bench.work.starters, path), [path]);
  bench.state.say(`${path} is as it was at the start.`);
}

/** Keeps the run that is shown. @param {Bench} bench */
export function keep(bench) {
  const { result } = bench.desk;
  const content = result?.files.get(result.run?.path ?? "");
  if (!result?.run || !content) return;
  const offered = unused("run", (it) => bench.work.kept.includes(it));
  const name = prompt("A name for this run", offered)?.trim();
  if (!name) return;
  if (/^\.|[/\\]/.test(name))
    throw new Error("a run's name cannot hold a slash or start with a dot");
  const files = new Map([[`${keptAt(name)}/${nameOf(result.run.path)}`, content]]);
  bench.replace(`replace the run ${name}`, files, [keptAt(name)]);
  bench.state.say(`Kept as ${name}. Change something, run again, and compare.`);
}

/** @type {(bench: Bench, name: string) => void} */
export const forget = (bench, name) =>
  bench.replace(`remove the run ${name}`, new Map(), [keptAt(name)]);

/** Compares the kept runs with these `names`, and the last run. @type {(bench: Bench, names: string[]) => unknown} */
export function compare(bench, names) {
  const last = bench.desk.results.find((it) => it.run)?.run?.folder;
  return run(
    bench,
    `compare ${[...names.map(keptAt), ...(last ? [last] : [])].map(quote).join(" ")}`,
  );
}
