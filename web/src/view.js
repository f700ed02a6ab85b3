// Draws the page from the state, the store and the bench. No control is set anywhere else.

import { strFromU8 } from "fflate";

import { HANDOUT, listed, unused } from "./files.js";
import { at } from "./filing.js";
import { showHandout } from "./handout.js";
import { isSame } from "./merge.js";
import { element, isNew, make, offer, write } from "./page.js";
import { showResult } from "./report.js";

/** @import { Bench } from "./bench.js" */
/** @import { Named } from "./handout.js" */
/**
 * @typedef {object} Actions Those of the buttons that are made here.
 * @property {(command: string) => void} run
 * @property {(named: Named) => void} look
 * @property {(name: string) => void} forget
 */

/** @param {Record<string, unknown>} shown */
function showIf(shown) {
  for (const [id, isShown] of Object.entries(shown)) element(id).hidden = !isShown;
}

/** @param {Record<string, unknown>} enabled */
function enableIf(enabled) {
  for (const [id, isOn] of Object.entries(enabled)) element(id).toggleAttribute("disabled", !isOn);
}

/** @param {Bench} bench */
function drawState({ state, store }) {
  const { name, share, status, waiting } = state;
  const asked = waiting.some((turn) => turn.name !== "start");
  const turn = asked ? " What you asked for waits its turn." : "";
  const loading = {
    loading: `Loading the simulator…${turn}`,
    failed: `The simulator did not load. Check the connection.${turn}`,
  };
  document.body.dataset.state = name;
  document.body.dataset.saved = `${!store.unsaved.length}`;
  write("loading", name === "loading" || name === "failed" ? loading[name] : "");
  write("status", status);
  write("failure", store.failure ? `Not saved: ${store.failure}.` : "");
  showIf({
    retry: name === "failed",
    progress: name === "loading" || name === "running",
    unsaved: store.failure,
  });
  enableIf({ stop: name === "running" });
  element("progress").setAttribute("value", `${share}`);
}

/** @param {Bench} bench */
function drawFiles({ work, desk, store, editor }) {
  const { files, starters, paths, isLab, id } = work;
  const { path } = desk;
  // Work that was deleted and kept may have a namesake by now.
  const taken = new Set();
  const titles = [...store.titles]
    .sort(([, a], [, b]) => a.localeCompare(b))
    .map(([id, title]) => {
      const label = unused(title, (it) => taken.has(it));
      taken.add(label);
      return [id, label];
    });
  const gone = [...new Set([...listed(starters), path])].filter((it) => it && !paths.includes(it));
  const [own, starter] = [at(files, path), at(starters, path)];
  const isAsFirst = [...starter].every(([path, content]) => isSame(own.get(path), content));
  const last = desk.history.at(-1);
  offer("project", titles, id);
  offer("file", [...paths.map((it) => [it]), ...gone.map((it) => [it, `${it} (removed)`])], path);
  write("title", work.title);
  write("undo", last ? `Undo: ${last.what}` : "");
  if (isNew("link", id)) showIf({ "link-row": false });
  showIf({
    editor: editor.sheet,
    binary: own.size && !editor.sheet,
    data: own.size && !isLab && !/\.(toml|lua|md)$/.test(path),
    undo: last,
    check: isLab,
    hint: isLab,
    submit: isLab,
    // A link to a lab would carry the student's answers.
    share: !isLab,
  });
  enableIf({
    ...Object.fromEntries(["delete", "create", "download", "share"].map((it) => [it, id])),
    rename: own.size,
    remove: own.size,
    restore: !isAsFirst,
  });
}

/** @type {(bench: Bench, handout: string, actions: Actions) => void} */
function drawResult({ work, desk }, handout, { run, forget }) {
  const { result } = desk;
  const { files, kept } = work;
  const changed = result?.outdatedBy(files) ?? [];
  const { file, line } = result?.error ?? {};
  if (isNew("result", result)) showResult(result, handout, run);
  write("ran", result ? `superstep ${result.command}` : "Press Run, and the result appears here.");
  write("changed", `Out of date: ${changed.slice(0, 3).join(", ")} changed after this ran.`);
  write("place", `Go to ${file}, line ${line}`);
  showIf({
    outdated: changed.length,
    place: file && files.has(file),
    keep: result?.run,
    compare: kept.length,
  });
  if (isNew("kept", JSON.stringify([work.id, kept]))) {
    const chip = (/** @type {string} */ name) =>
      make(
        "span",
        { className: "chip" },
        make("label", {}, make("input", { type: "checkbox", checked: true, value: name }), name),
        make("button", { ariaLabel: `Remove the run ${name}`, onclick: () => forget(name) }, "×"),
      );
    element("kept").replaceChildren(...kept.map(chip));
  }
  write("compare", desk.results.some((it) => it.run) ? "Compare with the last run" : "Compare");
}

/** @type {(bench: Bench, actions: Actions) => void} */
export function draw(bench, actions) {
  const { isLab, files } = bench.work;
  const handout = isLab ? strFromU8(files.get(HANDOUT) ?? new Uint8Array()) : "";
  bench.refresh();
  if (isNew("handout", handout)) showHandout(element("handout"), handout, actions);
  showIf({ handout });
  drawState(bench);
  drawFiles(bench);
  drawResult(bench, handout, actions);
}
