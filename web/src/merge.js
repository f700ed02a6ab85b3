// Two versions of a file: how they differ, and how both are kept.

import { diff3Merge, diffIndices } from "node-diff3";

import { editable, encode } from "./files.js";

/** @typedef {Uint8Array | string | undefined} Value A file, a setting, or the lack of one. */

/** Lines beyond which a comparison takes too long, so that all of them count as changed. */
const MOST_LINES = 5000;

/** @type {(one: Value, other: Value) => boolean} */
export const isSame = (one, other) =>
  one === other ||
  (one instanceof Uint8Array &&
    other instanceof Uint8Array &&
    one.length === other.length &&
    one.every((byte, at) => byte === other[at]));

/**
 * What two sides have made of `base`. An edit wins over a deletion, and where both have changed
 * the same lines, both versions stay. Of two settings or binary files, `mine` does.
 * @type {(base: Value, mine: Value, theirs: Value) => Value}
 */
export function merge(base, mine, theirs) {
  if (isSame(theirs, base) || isSame(theirs, mine)) return mine;
  if (isSame(mine, base)) return theirs;
  const [was, own, other] = [base ?? encode(""), mine, theirs].map((value) =>
    value instanceof Uint8Array ? editable(value)?.split(/\r?\n/) : undefined,
  );
  if (!own || !other) return mine ?? theirs;
  const lines = diff3Merge(own, was ?? [], other).flatMap(({ ok, conflict }) =>
    conflict ? [...conflict.b, ...conflict.a] : ok,
  );
  return encode(lines.join("\n"));
}

/**
 * The one change that makes `old` into `text`, without what they share at their ends.
 * @type {(old: string, text: string, at: number) => {from: number, to: number, insert: string}}
 */
function trimmed(old, text, at) {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (start + end < most && old.at(-1 - end) === text.at(-1 - end)) end++;
  return {
    from: at + start,
    to: at + old.length - end,
    insert: text.slice(start, text.length - end),
  };
}

/**
 * Small changes that make `old` into `text`, so that a cursor between them stays in its place.
 * @param {string} old
 * @param {string} text
 */
export function changes(old, text) {
  const [before, after] = [old, text].map((it) => it.split(/(?<=\n)/));
  if (before.length + after.length > MOST_LINES) return [trimmed(old, text, 0)];
  return diffIndices(before, after).map(({ buffer1: [line], buffer1Content, buffer2Content }) =>
    trimmed(
      buffer1Content.join(""),
      buffer2Content.join(""),
      before.slice(0, line).join("").length,
    ),
  );
}
