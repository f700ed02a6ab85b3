// A folder in memory, and what the page needs to know about the names in it.

import { strToU8 } from "fflate";

/** @typedef {Map<string, Uint8Array>} Files Contents by path, with / between folders. */

/** The folder that commands write to, in which no source may lie. */
export const REPORTS = "reports";
export const ANSWERS = "answers.txt";
export const HANDOUT = "handout.md";
export const MANIFEST = "recording.json";

/** The folder of a run that the user has kept under `name`. */
export const keptAt = (/** @type {string} */ name) => `${REPORTS}/kept/${name}`;

/** Whether `path` is `folder`, or lies in it. @type {(path: string, folder: string) => boolean} */
export const isWithin = (path, folder) => path === folder || path.startsWith(`${folder}/`);

/** Whether one folder cannot hold both. @type {(one: string, other: string) => boolean} */
export const clash = (one, other) => isWithin(one, other) || isWithin(other, one);

export const isHidden = (/** @type {string} */ path) => /(^|\/)(\.|__MACOSX)/.test(path);

/** Whether `path` stays inside its folder. */
export const isInside = (/** @type {string} */ path) =>
  path.split(/[/\\]/).every((part) => !["", ".", ".."].includes(part));

/** Whether `path` can be a file that the user sees and edits. */
export const isSource = (/** @type {string} */ path) =>
  isInside(path) && !isHidden(path) && !isWithin(path, REPORTS);

/** Empty, or with a / at its end. */
export const folderOf = (/** @type {string} */ path) => path.replace(/[^/]*$/, "");

export const nameOf = (/** @type {string} */ path) => path.slice(folderOf(path).length);

export const stemOf = (/** @type {string} */ path) => nameOf(path).replace(/(.)\..*/, "$1");

/** The sources as the user sees them: a recording's folder stands for what is in it. */
export function listed(/** @type {Files} */ files) {
  const entry = (/** @type {string} */ path) =>
    (files.has(folderOf(path) + MANIFEST) && folderOf(path).slice(0, -1)) || path;
  return [...new Set([...files.keys()].filter(isSource).map(entry))].sort();
}

export const encode = strToU8;

/** The text to edit, unless the file is large or not UTF-8. @param {Uint8Array} content */
export function editable(content) {
  if (content.length > 1e6 || content.includes(0)) return undefined;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(content);
  } catch {
    return undefined;
  }
}

/** @type {(files: Files, wanted: (path: string) => boolean) => Files} */
export const only = (files, wanted) => new Map([...files].filter(([path]) => wanted(path)));

/** `files` with the `from` at the start of each path made `to`, and without the other files. */
export const moved = /** @type {(files: Files, from: string, to: string) => Files} */ (
  (files, from, to) =>
    new Map(
      [...files]
        .filter(([path]) => path.startsWith(from))
        .map(([path, content]) => [to + path.slice(from.length), content]),
    )
);

/**
 * `name`, with a number before its ending if that is taken.
 * @param {string} name
 * @param {(name: string) => boolean} isTaken
 */
export function unused(name, isTaken) {
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++)
    candidate = name.replace(/(\.\w+)?$/, `-${number}$1`);
  return candidate;
}

/** `files`, with another name for a file that would stand in the way of all reports. */
export function clearOfReports(/** @type {Files} */ files) {
  const other = unused(`${REPORTS}.txt`, (name) => files.has(name));
  return new Map([...files].map(([path, content]) => [path === REPORTS ? other : path, content]));
}
