// Times the playground beside the native program. The status is 1 if a target is missed.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { Folder, launch } from "./harness.js";
import { Playground } from "./playground.js";
import { BROWSERS, SITE, Site, inWorker } from "./site.js";

const SETS = ["clock=counted", "repeats=1", "processors=16", "kernel.keys=1000000"];
const SORT = ["simulate", "psrs.toml", ...SETS.flatMap((set) => ["--set", set])];

/** @type {(what: string, figure: number, target: number) => void} */
function atMost(what, figure, target) {
  process.stdout.write(`${what}: ${figure.toFixed(2)} (at most ${target})\n`);
  if (figure > target) process.exitCode = 1;
}

/** @param {() => Promise<number>} measure */
const median = async (measure) =>
  [await measure(), await measure(), await measure()].sort((a, b) => a - b)[1];

/** @param {() => unknown} job */
async function timed(job) {
  const began = performance.now();
  await job();
  return (performance.now() - began) / 1e3;
}

const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
atMost("download, MB", sizes.reduce((a, b) => a + b) / 1e6, 4.2);

const folder = new Folder({ after: (remove) => process.on("exit", remove) });
folder.run("new", "psrs");
const native = await median(() => timed(() => folder.run(...SORT, "--threads", "1")));

const site = await Site.start();
for (const name of BROWSERS) {
  const browser = await launch(name);
  const opening = await median(async () => {
    const context = await browser.newContext();
    const tab = new Playground(await context.newPage());
    const seconds = await timed(() => tab.page.goto(site.address).then(() => tab.report()));
    return context.close().then(() => seconds);
  });
  atMost(`${name}: first report, seconds`, opening, 3);
  const page = await browser.newPage();
  await page.goto(`${site.address}style.css`);
  const sort = await median(async () => {
    const { status, told, seconds } = await inWorker(page, [["new", "psrs"], SORT]);
    if (status !== 0) throw new Error(told);
    return seconds;
  });
  atMost(`${name}: a million keys, over the native ${native.toFixed(2)} s`, sort / native, 3);
  await browser.close();
}
site.close();
