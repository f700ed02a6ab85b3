// Connects the page's controls to what they do, and opens the first piece of work.

/* global BUILT */

import { Bench } from "./bench.js";
import { encode, isSource, only } from "./files.js";
import * as filing from "./filing.js";
import * as intake from "./intake.js";
import { linkTo } from "./link.js";
import { button, element, input, offer, select } from "./page.js";
import { loadFrame } from "./report.js";
import { look, run, runLine } from "./running.js";
import { FIRST_EXAMPLE, Shelf } from "./shelf.js";
import { State } from "./state.js";
import { Store } from "./store.js";
import { COMMAND, download, dropped, picked, read } from "./transfer.js";
import { draw } from "./view.js";

/** @import { Named } from "./handout.js" */

const redraw = () => draw(bench, actions);
const state = new State(redraw, loadFrame);
const store = new Store((news) => (news ? state.say(news) : redraw()));
const bench = new Bench(state, store, redraw);
const shelf = new Shelf(bench);

const actions = {
  run: (/** @type {string} */ command) =>
    state.enqueue(command, () => run(bench, (bench.command = command))),
  look: (/** @type {Named} */ named) => state.enqueue("look", () => look(bench, named)),
  forget: (/** @type {string} */ name) => filing.forget(bench, name),
};

/** Does `action` at once. @type {(id: string, event: string, action: () => unknown) => void} */
function on(id, event, action) {
  element(id).addEventListener(event, (event) => {
    event.preventDefault();
    state.attempt(action);
  });
}

/**
 * For a control that needs the simulator: `choose` reads the page at once, and its action waits its turn.
 * @type {(id: string, event: string, choose: () => () => unknown) => void}
 */
const inTurn = (id, event, choose) => on(id, event, () => state.enqueue(id, choose()));

/** @param {Promise<[string, File][]> | [string, File][]} given */
function add(given) {
  // They are read now, as they may be gone when their turn comes.
  const [files, { edits }] = [Promise.resolve(given).then(read), bench];
  files.catch(() => {});
  state.enqueue("", async () => intake.add(bench, shelf, await files, edits));
}

async function downloadAll() {
  const { work, desk, command } = bench;
  const files = desk.folder(await state.simulator.portable(work.files));
  download(work.title, files.set(COMMAND, encode(`superstep ${command}\n`)));
}

function share() {
  const { work, command } = bench;
  const { link, without } = linkTo({ name: work.title, command, files: work.files });
  element("link-row").hidden = false;
  input("link").value = link;
  input("link").focus();
  input("link").select();
  const lack = without.length ? ` Too large for it, and left out: ${without.join(", ")}.` : "";
  state.say(`Copy this link. It holds the files and the command.${lack}`);
}

/** On a narrow screen, the ways to other work fold away. */
const narrow = matchMedia("(max-width: 700px)");
const foldMenu = () => element("menu").toggleAttribute("open", !narrow.matches);
narrow.addEventListener("change", foldMenu);

inTurn("example-form", "submit", () => {
  foldMenu();
  return shelf.openExample.bind(shelf, select("example").value);
});
inTurn("lab-form", "submit", () => {
  foldMenu();
  return shelf.startLab.bind(shelf, select("lab").value, input("student").value.trim());
});
on("project", "change", () => {
  foldMenu();
  state.stop();
  return shelf.openStored(select("project").value);
});
on("delete", "click", () => {
  if (confirm(`Delete ${bench.work.title} and its files? This cannot be undone.`))
    shelf.begin(state.attempt(() => store.delete()));
});

inTurn("command-form", "submit", () => () => runLine(bench));
inTurn("check", "click", () => () => run(bench, "lab check"));
inTurn("hint", "click", () => () => run(bench, "lab hint"));
on("command", "input", () => bench.commandTyped());
on("stop", "click", () => state.stop());
on("retry", "click", () => state.retry());
on("rescue", "click", () => store.unsaved.forEach((work) => download(work.title, work.files)));

on("file", "change", () => bench.pick(select("file").value));
on("create", "click", () => {
  const path = filing.create(bench);
  if (path?.endsWith(".lua")) state.enqueue("", () => intake.adoptScript(bench, path));
});
on("rename", "click", () => filing.rename(bench));
on("remove", "click", () => filing.remove(bench));
on("restore", "click", () => filing.restore(bench));
on("undo", "click", () => bench.undo());
for (const id of ["add", "add-folder"]) {
  on(id, "change", () => {
    add(picked(input(id).files ?? new FileList()));
    input(id).value = "";
  });
}
inTurn("use-input", "click", () => intake.use.bind(null, bench, bench.desk.path, undefined));
inTurn("use-replay", "click", () =>
  intake.use.bind(null, bench, bench.desk.path, intake.RECORDING),
);
inTurn("use-calibrate", "click", () => intake.calibrate.bind(null, bench, [bench.desk.path]));
on("submit", "click", () => download(bench.work.title, only(bench.work.files, isSource)));
on("download", "click", downloadAll);
on("share", "click", share);

inTurn("again", "click", () => run.bind(null, bench, bench.desk.result?.command ?? ""));
on("place", "click", () => {
  const { file, line } = bench.desk.result?.error ?? {};
  bench.show(file ?? "");
  element("bench").scrollIntoView({ block: "nearest" });
  bench.editor.goTo(line ?? 1);
});
on("keep", "click", () => filing.keep(bench));
inTurn("compare", "click", () => {
  const chosen = [...element("kept").querySelectorAll("input")].filter((it) => it.checked);
  return () =>
    filing.compare(
      bench,
      chosen.map((it) => it.value),
    );
});

addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) button("run").click();
});
addEventListener("online", () => state.retry());
addEventListener("hashchange", () => shelf.begin(Promise.resolve()));
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
// It captures, since the editor would otherwise paste the file into its text.
addEventListener(
  "drop",
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.remove("dropping");
    add(dropped(event.dataTransfer));
  },
  { capture: true },
);
// What is scrolled to must not end up under the bar.
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${element("bar").offsetHeight + 8}px`;
}).observe(element("bar"));

for (const [id, listed] of Object.entries({ example: BUILT.examples, lab: BUILT.labs }))
  offer(
    id,
    listed.map(({ name, title }) => [name, `${name}: ${title}`]),
    FIRST_EXAMPLE,
  );
foldMenu();
element("controls").removeAttribute("disabled");
shelf.begin(state.attempt(() => store.start()));
state.load();
// The site is then in the browser's cache, so keeping it costs no second download.
state.loaded.then(() => navigator.serviceWorker?.register("offline.js")).catch(() => {});
