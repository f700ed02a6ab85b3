// How the playground joins two versions of a file. This needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";

import { changes, merge } from "../../web/src/merge.js";

test("a merge keeps what each side has typed", () => {
  for (const [base, mine, theirs, expected] of [
    ["a\nb\nc", "A\nb\nc", "a\nb\nC", "A\nb\nC"],
    ["a\nb\nc", "a\nmine\nc", "a\ntheirs\nc", "a\ntheirs\nmine\nc"],
    ["a\r\nb\r\nc", "A\nb\nc", "a\r\nb\r\nc\r\nd", "A\nb\nc\nd"],
    ["a", undefined, "ab", "ab"],
    ["a", "ab", undefined, "ab"],
    ["a", "a", undefined, undefined],
    [undefined, "mine", "theirs", "theirs\nmine"],
  ]) {
    const [was, own, other] = [base, mine, theirs].map((it) => it && new TextEncoder().encode(it));
    const merged = merge(was, own, other);
    assert.equal(merged && Buffer.from(merged).toString(), expected);
  }
});

test("the changes between any two short texts make the one into the other", () => {
  const grow = (/** @type {string[]} */ all) =>
    all.flatMap((it) => [it, `${it}a`, `${it}b`, `${it}\n`]);
  const texts = [...new Set(grow(grow(grow(grow([""])))))];
  for (const old of texts) {
    for (const text of texts) {
      const made = changes(old, text).reduceRight(
        (it, { from, to, insert }) => it.slice(0, from) + insert + it.slice(to),
        old,
      );
      assert.equal(made, text);
    }
  }
});
