// Where work lies in the browser's database: each entry under [kind, id] or [kind, id, path].
// Work exists while it has a command. Version 0.2.0 used the same keys for files and commands.

import { createStore, get, promisifyRequest as done } from "idb-keyval";

import { isSame, merge } from "./merge.js";

/** @import { Entries } from "./work.js" */

/** Each folder of a site has storage of its own, so that two courses do not mix. */
export const SITE = `superstep ${new URL(".", location.href).pathname}`;
const KINDS = ["title", "command", "command-for", "file", "starter"];
const use = createStore(SITE, "work");

/** @type {(id: string, key: string) => string[]} */
function keyOf(id, key) {
  const [kind, ...path] = key.split("/");
  return path.length ? [kind, id, path.join("/")] : [kind, id];
}

const below = (/** @type {string[]} */ ...key) => IDBKeyRange.bound(key, [...key, []]);

/** @type {(table: IDBObjectStore, range: IDBKeyRange) => Promise<[string[], any][]>} */
async function within(table, range) {
  const [keys, values] = await Promise.all([
    done(table.getAllKeys(range)),
    done(table.getAll(range)),
  ]);
  return keys.map((key, at) => [/** @type {string[]} */ (key), values[at]]);
}

/**
 * Does all of `job` or none of it, with no other tab in between.
 * @template T
 * @param {(table: IDBObjectStore) => Promise<T>} job
 */
const transact = (job) =>
  use("readwrite", async (table) => {
    const { transaction } = table;
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    const made = job(table);
    // What throws has not failed in the database's eyes.
    made.catch(() => transaction.abort()).catch(() => {});
    const [, end] = await Promise.allSettled([made, ended]);
    if (end.status === "fulfilled") return made;
    // Once storage was full, Firefox spends the next transaction on tidying up, and refuses its writes.
    await use("readwrite", (table) => done(table.transaction)).catch(() => {});
    throw end.reason;
  });

/** @returns {Promise<Map<string, string>>} The title of each piece of work, by id. */
export const titles = () =>
  use("readonly", async (table) => {
    const named = new Map((await within(table, below("title"))).map(([key, it]) => [key[1], it]));
    const all = await within(table, below("command"));
    return new Map(all.map(([[, id]]) => [id, named.get(id) ?? id]));
  });

/** @type {(id: string) => Promise<Entries>} */
export const read = (id) =>
  use("readonly", async (table) => {
    const found = (await Promise.all(KINDS.map((kind) => within(table, below(kind, id))))).flat();
    return new Map(found.map(([[kind, , ...path], value]) => [[kind, ...path].join("/"), value]));
  });

/** @type {(id: string, path: string) => Promise<Uint8Array | undefined>} */
export const readFile = (id, path) => get(["file", id, path], use);

/** The one run that version 0.2.0 kept for all work. @type {() => Promise<Uint8Array | undefined>} */
export const sharedRun = () => get("kept", use);

/** The work that version 0.2.0 opened last. @type {() => Promise<string | undefined>} */
export const lastName = async () => (await get("names", use))?.[0];

/**
 * Merges `keys` of `mine`, which came from `base`, with what is stored. Work that is not there is
 * written whole.
 * @param {string} id
 * @param {string[]} keys
 * @param {Entries} base
 * @param {Entries} mine
 */
export const exchange = (id, keys, base, mine) =>
  transact(async (table) => {
    const wasThere = (await done(table.count(["command", id]))) > 0;
    const wanted = wasThere ? keys : [...mine.keys()];
    const stored = await Promise.all(wanted.map((key) => done(table.get(keyOf(id, key)))));
    /** @type {Entries} */
    const merged = new Map();
    const written = wanted.filter((key, at) => {
      const value = merge(wasThere ? base.get(key) : undefined, mine.get(key), stored[at]);
      merged.set(key, value);
      if (isSame(value, stored[at])) return false;
      if (value === undefined) table.delete(keyOf(id, key));
      else table.put(value, keyOf(id, key));
      return true;
    });
    return { merged, written, wasThere };
  });

/** It writes nothing, and so works when storage is full. @param {string} id */
export const erase = (id) =>
  transact(async (table) => KINDS.forEach((kind) => table.delete(below(kind, id))));
