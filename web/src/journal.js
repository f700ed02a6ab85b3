// What a closing tab leaves for the next one. The database cannot be waited for at that moment,
// but `localStorage` is written at once.

import { strFromU8 } from "fflate";

import { SITE } from "./database.js";
import { encode } from "./files.js";
import { isSame, merge } from "./merge.js";

/** @import { Value } from "./merge.js" */
/** @import { Entries, Work } from "./work.js" */
/** @typedef {string | {bytes: string} | null} Packed */
/** @typedef {{id: string, rows: [string, ...Packed[]][]}} Note */

const [UNSAVED, LAST] = [`${SITE} unsaved `, `${SITE} last`];
/** Bytes of a file that has changed, and of one that is only there in case its work is deleted. */
const [LARGEST, LARGEST_UNCHANGED] = [1e6, 2e4];

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const OWN = UNSAVED + randomId();

/** @type {(value: Value) => Packed} */
const pack = (value) =>
  value instanceof Uint8Array ? { bytes: strFromU8(value, true) } : (value ?? null);

/** @type {(packed: Packed) => Value} */
const unpack = (packed) =>
  typeof packed === "string" ? packed : packed ? encode(packed.bytes, true) : undefined;

/**
 * Storage may be full or forbidden. The page says so already, for the database.
 * @template T
 * @param {() => T} use
 */
function ifPossible(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** Notes what `works` hold, in place of this tab's earlier note. @param {Work[]} works */
export function leave(works) {
  const notes = works.map(({ id, stored, sending, held }) => {
    const rows = [...held].flatMap(([key, value]) => {
      const versions = isSame(stored.get(key), value)
        ? [value]
        : [value, stored.get(key), sending.get(key)];
      const most = versions.length > 1 ? LARGEST : LARGEST_UNCHANGED;
      return versions.some((it) => (it?.length ?? 0) > most) ? [] : [[key, ...versions.map(pack)]];
    });
    return { id, rows };
  });
  ifPossible(() =>
    notes.length ? localStorage.setItem(OWN, JSON.stringify(notes)) : localStorage.removeItem(OWN),
  );
}

/** Takes the notes of tabs that have closed. @returns {Note[]} */
export const collect = () =>
  ifPossible(() =>
    Object.keys(localStorage)
      .filter((key) => key.startsWith(UNSAVED))
      .flatMap((key) => {
        const notes = JSON.parse(localStorage.getItem(key) ?? "[]");
        localStorage.removeItem(key);
        return notes;
      }),
  ) ?? [];

/** The changes that `note` makes to work that is `now` so. @type {(note: Note, now: Entries) => Entries} */
export function replay({ rows }, now) {
  /** @type {Entries} */
  const changes = new Map();
  for (const [key, ...versions] of rows) {
    const [[value, base, sent], found] = [versions.map(unpack), now.get(key)];
    if (!now.has("command")) changes.set(key, value);
    else if (versions.length > 1)
      changes.set(key, merge(sent && isSame(sent, found) ? sent : base, value, found));
  }
  return changes;
}

/** The work to open: the one that this tab had, and then the one that any had. */
export const lastOpened = () =>
  ifPossible(() => [sessionStorage, localStorage].map((it) => it.getItem(LAST))) ?? [];

export const noteOpened = (/** @type {string} */ id) =>
  ifPossible(() => [sessionStorage, localStorage].forEach((it) => it.setItem(LAST, id)));
