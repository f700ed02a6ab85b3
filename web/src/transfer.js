// Files on their way in from the user's computer, and out to it.

import { unzipSync, zipSync } from "fflate";

import {
  MANIFEST,
  REPORTS,
  clearOfReports,
  isHidden,
  isInside,
  keptAt,
  nameOf,
  stemOf,
} from "./files.js";

/** @import { Files } from "./files.js" */

/** Bytes that can be added at once. */
const LARGEST = 300e6;

/** The file of a download that says how to run it. */
export const COMMAND = "superstep-command.txt";

const IN_REPORTS = new RegExp(`(^|/)${REPORTS}/`);
const RUN = new RegExp(`(?:^|/)${REPORTS}/(?:.*/)?([^/]+/(?:results|real)\\.json)$`);

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<[string, File][]>}
 */
async function below(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((...ends) => file.file(...ends))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...ends) => reader.readEntries(...ends));
    if (!batch.length) return found;
    found.push(...(await Promise.all(batch.map(below))).flat());
  }
}

/**
 * @param {FileList} list
 * @returns {[string, File][]}
 */
export const picked = (list) =>
  [...list].map((file) => [file.webkitRelativePath || file.name, file]);

/** @param {DataTransfer} transfer */
export async function dropped({ items, files }) {
  const folders = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return folders.some((entry) => entry.isDirectory)
    ? (await Promise.all(folders.map(below))).flat()
    : picked(files);
}

/**
 * Reads `given`, with zips unpacked. Of reports only the runs come in, as kept ones.
 * @param {[string, File][]} given
 * @returns {Promise<Files>}
 */
export async function read(given) {
  let total = 0;
  const admit = (/** @type {number} */ size) => {
    if ((total += size) <= LARGEST) return true;
    throw new Error(`a tab takes ${LARGEST / 1e6} MB of files; install superstep for larger ones`);
  };
  /** @type {[string, Uint8Array][]} */
  const found = [];
  for (const [path, file] of given) {
    admit(file.size);
    const content = new Uint8Array(await file.arrayBuffer());
    if (!/\.zip$/i.test(path)) found.push([path, content]);
    else
      found.push(...Object.entries(unzipSync(content, { filter: (it) => admit(it.originalSize) })));
  }
  // A recording that comes without its folder gets one.
  const isLoose = found.some(([path]) => path === MANIFEST);
  const folder = `${given.length === 1 ? stemOf(given[0][0]) : "recording"}.trace/`;
  /** @type {Files} */
  const files = new Map();
  for (const [path, content] of found) {
    if (!isInside(path) || isHidden(path) || nameOf(path) === COMMAND) continue;
    const [, run] = path.match(RUN) ?? [];
    const isPart = isLoose && (path === MANIFEST || /^[^/]*\.calls$/.test(path));
    if (run) files.set(keptAt(run), content);
    else if (!IN_REPORTS.test(path)) files.set(isPart ? folder + path : path, content);
  }
  return clearOfReports(files);
}

/**
 * Saves `files` as NAME.zip, in a folder of that name.
 * @param {string} name
 * @param {Files} files
 */
export function download(name, files) {
  const folder = name.replace(/[^\p{L}\p{N}]+/gu, "-");
  const zip = zipSync(
    Object.fromEntries([...files].map(([path, it]) => [`${folder}/${path}`, it])),
  );
  const href = URL.createObjectURL(new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (zip)]));
  Object.assign(document.createElement("a"), { href, download: `${folder}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
