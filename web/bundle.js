// node bundle.js SITE SCRIPT: puts the page beside the superstep.wasm in SITE, whose loader is SCRIPT.

import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

import { buildSync } from "esbuild";

import { execute } from "./src/command.js";

const [site, script] = process.argv.slice(2);
const [wasm, loader] = [readFileSync(join(site, "superstep.wasm")), readFileSync(script, "utf8")];
const STATIC = ["index.html", "frame.html", "style.css"];

// The lists are in the page, so that they can be used while the program loads.
const start = new Function("self", `${loader}; return superstep`)({ location: { href: "" } });
const module = await WebAssembly.compile(wasm);
async function listed(/** @type {string[]} */ ...words) {
  const request = { module, words: [...words, "--json"], files: new Map() };
  return JSON.parse((await execute(start, request, () => {})).printed);
}

const hash = createHash("sha256").update(wasm);
for (const name of [...STATIC, "package-lock.json", ...readdirSync("src").map((it) => `src/${it}`)])
  hash.update(readFileSync(name));
const version = hash.digest("hex").slice(0, 12);
const files = ["frame.html", "style.css", "main.js", "worker.js", "superstep.wasm"];
const BUILT = JSON.stringify({
  version,
  files: files.map((name) => `${name}?${version}`),
  size: wasm.length,
  examples: await listed("new"),
  labs: await listed("lab", "list"),
});

for (const name of STATIC)
  writeFileSync(join(site, name), readFileSync(name, "utf8").replaceAll("?VERSION", `?${version}`));
for (const name of ["main.js", "worker.js", "offline.js"]) {
  buildSync({
    entryPoints: [`src/${name}`],
    outfile: join(site, name),
    bundle: true,
    minify: true,
    format: name === "main.js" ? "esm" : "iife",
    define: { BUILT },
    banner: { js: name === "worker.js" ? `${loader};` : "" },
    logLevel: "warning",
  });
}
