// Runs commands on the open work, and shows what comes of them.

import { quote, split } from "shlex";

import { REPORTS, folderOf, isHidden, isWithin, only } from "./files.js";
import { merge } from "./merge.js";
import { reveal, scrollTo } from "./report.js";
import { entries } from "./work.js";

/** @import { Bench } from "./bench.js" */
/** @import { Outcome } from "./command.js" */
/** @import { Named } from "./handout.js" */

/** Runs `superstep LINE`. @type {(bench: Bench, line: string) => Promise<Outcome>} */
export async function run(bench, line) {
  const { work, desk, edits, state, store } = bench;
  const command = line.replace(/^[\s$]*superstep\b/, "").trim();
  const [sources, began] = [work.files, performance.now()];
  const outcome = await state.run(split(command), desk.folder(sources));
  const { written, error, status } = outcome;

  // A source's hidden record goes with it, so that the command may write that source again.
  const isSource = (/** @type {string} */ path) =>
    sources.has(path) ||
    outcome.sources.some(
      (it) => it === path || (isHidden(path) && folderOf(it) === folderOf(path)),
    );
  const [now, own] = [work.files, new Map()];
  for (const [path, content] of only(written, isSource))
    own.set(path, merge(sources.get(path), now.get(path), content));
  desk.record(
    command,
    outcome,
    sources,
    only(written, (path) => !own.has(path)),
  );
  store.change(work, entries("file", own));

  for (const sheet of desk.sheets.values()) sheet.mark();
  const blamed = now.get(error?.file ?? "");
  if (error?.file && error.line && blamed) {
    const message = [error.message, error.help].filter(Boolean).join("\n");
    desk.sheet(error.file, blamed)?.mark({ line: error.line, message });
  }
  const seconds = ((performance.now() - began) / 1e3).toFixed(2);
  // A lab that is not finished has the status 1, and no error.
  if (error || status > 1) state.say(`Error: ${error?.message ?? "see the output"}`);
  else state.say(`Done in ${seconds} s: ${command}.`);
  if (edits === bench.edits) reveal();
  return outcome;
}

/** Runs the command line, and says so if that left out the shown file. @param {Bench} bench */
export async function runLine(bench) {
  await bench.following;
  const {
    state,
    desk: { path },
  } = bench;
  const { status, read } = await run(bench, bench.command);
  if (!status && read.length && path && !read.some((it) => isWithin(it, path)))
    state.say(`${state.status} It does not use ${path}.`);
}

/** Shows a file of a report, for which its scenario is run if need be. @type {(bench: Bench, named: Named) => Promise<void>} */
export async function look(bench, { folder, name }) {
  const { desk, work, state } = bench;
  const wanted = name.replace(/\.png$/, ".svg") || "report.html";
  const find = () =>
    desk.results.find((it) => (folder ? it.files.has(folder + wanted) : it.find(wanted)));
  const scenario = `${folder.slice(REPORTS.length + 1, -1)}.toml`;
  if (!find() && work.files.has(scenario)) {
    const { error } = await run(bench, `simulate ${quote(scenario)}`);
    if (error) return;
  }
  const result = find();
  if (!result) throw new Error(`there is no ${folder}${name} yet; run the command that makes it`);
  desk.result = result;
  state.say(`This is from: ${result.command}.`);
  await scrollTo(name);
}
