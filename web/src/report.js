// Shows a command's result: its text, its plots and its report.

/* global BUILT */

import { strFromU8 } from "fflate";

import { nameOf } from "./files.js";
import { element, frame, make } from "./page.js";

/** @import { Result } from "./result.js" */

/** @type {IntersectionObserver | undefined} */
let watcher;

const holder = () => frame("report").contentDocument?.getElementById("holder");

/** Loads the page that holds reports, once, so that showing one needs no network. */
export async function loadFrame() {
  if (holder()) return;
  await new Promise((onload) =>
    Object.assign(frame("report"), { onload, src: `frame.html?${BUILT.version}` }),
  );
  if (!holder()) throw new Error("frame.html is missing");
}

/** The terminal's text in blocks. Prose wraps, and a table keeps its columns. @param {string} text */
function blocks(text) {
  return text
    .trimEnd()
    .split(/(?<=\n\n)/)
    .flatMap((block) => (block.includes("───") ? block.split(/(?<=\n)(?=\S.*\.\n)/) : [block]))
    .map((textContent) =>
      make(
        "pre",
        textContent.includes("───")
          ? { textContent, className: "table", tabIndex: 0 }
          : { textContent },
      ),
    );
}

/** @type {(path: string, content: Uint8Array) => HTMLElement} */
function plot(path, content) {
  const src = `data:image/svg+xml;base64,${btoa(strFromU8(content, true))}`;
  const figure = make("figure", {}, make("img", { src, alt: `The plot ${nameOf(path)}` }));
  figure.append(make("figcaption", {}, path));
  figure.dataset.plot = nameOf(path).replace(/\.svg$/, "");
  return figure;
}

/**
 * @param {Result | undefined} result
 * @param {string} handout The plots that it names are shown beside a report, which has the others.
 * @param {(command: string) => void} run
 */
export function showResult(result, handout, run) {
  const page = result?.files.get(result.find("report.html") ?? "");
  const plots = [...(result?.files ?? [])].filter(([path]) => path.endsWith(".svg"));
  const figures = plots.map(([path, content]) => plot(path, content));
  const isFirst = (/** @type {HTMLElement} */ { dataset }) =>
    !page || ["png", "svg"].some((ending) => handout.includes(`${dataset.plot}.${ending}`));
  const next = (result?.next ?? []).map((command) =>
    make("button", { onclick: () => run(command) }, `Run: superstep ${command}`),
  );
  element("output").replaceChildren(...(result ? blocks(result.text) : []));
  element("next").replaceChildren(...next);
  element("plots").replaceChildren(...figures.filter(isFirst));
  element("other-plots").replaceChildren(...figures.filter((it) => !isFirst(it)));
  element("more").hidden = figures.every(isFirst);
  element("report").hidden = !page;
  watcher?.disconnect();
  holder()?.replaceChildren();
  if (!page) return;
  // In its sandbox the report cannot reach the playground or its files.
  const report = make("iframe", { title: "Report", srcdoc: strFromU8(page) });
  report.sandbox.add("allow-scripts", "allow-downloads");
  // Drawing it takes as long as a small run, so that waits until it is scrolled to.
  watcher = new IntersectionObserver((seen) => {
    if (seen.some((it) => it.isIntersecting) && !report.isConnected) holder()?.append(report);
  });
  watcher.observe(element("report"));
}

/** Scrolls to the plot in the file `name`, or else to the report. @param {string} name */
export async function scrollTo(name) {
  const figures = [...element("result").querySelectorAll("figure")];
  const figure = figures.find(({ dataset }) => name.replace(/\.\w+$/, "") === dataset.plot);
  await Promise.allSettled(figures.map((it) => it.querySelector("img")?.decode()));
  figure?.closest("details")?.setAttribute("open", "");
  (figure ?? element("report")).scrollIntoView();
}

/** Brings the result into view. A page that has only just opened stays at its top. */
export function reveal() {
  const { top } = element("result").getBoundingClientRect();
  const isInView = top >= element("bar").offsetHeight && top < 0.6 * innerHeight;
  if (!isInView && navigator.userActivation?.hasBeenActive !== false)
    element("result").scrollIntoView();
}
