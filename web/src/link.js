// Puts a piece of work into a link's fragment, which no server sees, and takes it out again.
// After the version, a link is deflated JSON in base 64: a name, a command, and for each file its
// path and its text. Version 2 adds `binary`, files in base 64, and uses no + or /.

import { deflateSync, inflateSync, strFromU8 } from "fflate";

import {
  REPORTS,
  clearOfReports,
  editable,
  encode,
  isSource,
  isWithin,
  listed,
  only,
} from "./files.js";

/** @import { Files } from "./files.js" */
/** @typedef {{name: string, command: string, files: Files}} Linked */

/** Bytes of a link's content, before and after it is compressed. */
const [LARGEST, LONGEST] = [4e6, 60_000];

const toBase64 = (/** @type {Uint8Array} */ bytes) =>
  btoa(strFromU8(bytes, true)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

const fromBase64 = (/** @type {string} */ text) =>
  encode(atob(text.replaceAll("-", "+").replaceAll("_", "/")), true);

const sizeOf = (/** @type {Files} */ files) =>
  [...files.values()].reduce((sum, it) => sum + it.length, 0);

/** Nothing, if it is too large. @param {Linked} work */
function pack({ name, command, files }) {
  if (sizeOf(files) > LARGEST) return undefined;
  /** @type {[string[][], string[][]]} */
  const [texts, binary] = [[], []];
  for (const [path, content] of files) {
    const text = editable(content);
    if (text === undefined) binary.push([path, toBase64(content)]);
    else texts.push([path, text]);
  }
  const json = encode(JSON.stringify({ name, command, files: texts, binary }));
  const packed = deflateSync(json);
  return json.length > LARGEST || packed.length > LONGEST ? undefined : toBase64(packed);
}

/** The link, and the largest files, which it had to leave out. @param {Linked} work */
export function linkTo(work) {
  const sources = only(work.files, isSource);
  const size = (/** @type {string} */ path) => sizeOf(only(sources, (it) => isWithin(it, path)));
  const largest = listed(sources)
    .map((path) => ({ path, size: size(path) }))
    .sort((a, b) => b.size - a.size);
  for (let count = 0; count <= largest.length; count++) {
    const without = largest.slice(0, count).map(({ path }) => path);
    const files = only(sources, (path) => !without.some((it) => isWithin(path, it)));
    const packed = pack({ ...work, files });
    if (packed) return { link: new URL(`#2.${packed}`, location.href).href, without };
  }
  throw new Error("the command is too long for a link");
}

/** @type {(fragment: string) => Linked | undefined} */
export function workIn(fragment) {
  const [, version, text] = fragment.match(/^#(\d+)\.(.*)/) ?? [];
  if (!version) return undefined;
  if (Number(version) > 2) throw new Error("this link is from a newer playground; reload the page");
  try {
    const packed = fromBase64(decodeURIComponent(text));
    const json = inflateSync(packed.subarray(0, LONGEST), { out: new Uint8Array(LARGEST) });
    /** @type {{name: string, command: string, files: string[][], binary?: string[][]}} */
    const { name, command, files: texts, binary = [] } = JSON.parse(strFromU8(json));
    /** @type {Files} */
    const files = new Map();
    for (const [path, text] of texts) files.set(path, encode(String(text)));
    for (const [path, text] of binary) files.set(path, fromBase64(text));
    const own = only(files, (path) => isSource(path) || path === REPORTS);
    return {
      name: String(name).slice(0, 60),
      command: String(command),
      files: clearOfReports(own),
    };
  } catch (cause) {
    throw new Error("this link is damaged or cut short; ask for it again", { cause });
  }
}
