// Shows a lab's handout. Each of its commands becomes a button, and so does each result that it names.

import markdownit from "markdown-it";

import { REPORTS, folderOf, nameOf } from "./files.js";
import { make } from "./page.js";

// Markup in a handout stays text, and so do pictures and links, since a link can bring a handout.
const markdown = markdownit({ html: false }).disable(["image", "link", "autolink"]);

/** @typedef {{folder: string, name: string}} Named A file of a report. Either part may be empty. */

/**
 * @param {HTMLElement} place
 * @param {string} text
 * @param {{run: (command: string) => void, look: (named: Named) => void}} actions
 */
export function showHandout(place, text, { run, look }) {
  const { body } = new DOMParser().parseFromString(markdown.render(text), "text/html");
  for (const block of body.querySelectorAll("code.language-console")) {
    const lines = block.textContent.trimEnd().split("\n");
    const shown = lines.map((line) => {
      const command = line.match(/^\$ superstep (.*)/)?.[1];
      const textContent = `Run: superstep ${command}`;
      return command ? make("button", { textContent, onclick: () => run(command) }) : `${line}\n`;
    });
    block.replaceChildren(...shown);
  }
  const isPlot = (/** @type {Element} */ code) => /^\S+\.(png|svg)$/.test(code.textContent);
  const isReport = (/** @type {Element} */ code) => code.textContent.startsWith(`${REPORTS}/`);
  const codes = [...body.querySelectorAll(":not(pre) > code")];
  // A paragraph may name a plot and its folders apart, as in "`laws.png` in `reports/weak/`".
  const targets = codes
    .filter((it) => isPlot(it) || isReport(it))
    .map((code) => {
      const near = [code, ...codes.filter((it) => it.parentNode === code.parentNode)];
      const folder = folderOf(near.find(isReport)?.textContent ?? "");
      const name = nameOf(code.textContent) || nameOf(near.find(isPlot)?.textContent ?? "");
      return { code, named: { folder, name } };
    });
  for (const { code, named } of targets) {
    const button = make("button", { className: "link", onclick: () => look(named) });
    code.replaceWith(button);
    button.append(code);
  }
  place.replaceChildren(...body.childNodes);
}
