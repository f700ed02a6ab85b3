// The page's charts and the comparison's tables, in two browsers: names, colours, strokes and paper.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { Folder, launch, misplaced, resize, unnamed } from "./harness.js";

/** @import { Page } from "playwright-core" */
/** @import { Chart, Stroke } from "../../src/report/page/script/data.js" */

const browsers = [await launch("chromium"), await launch("firefox")];
after(() => Promise.all(browsers.map((browser) => browser.close())));

const PSRS = 'clock = "counted"\nprocessors = [1, 2, 8]\n[kernel]\nname = "psrs"\nkeys = 5000\n';
/** A4 within the page's margins, in pixels. */
const PAPER = 672;

/**
 * @param {Folder} folder
 * @param {(page: Page) => Promise<void>} use
 */
async function inBoth(folder, use) {
  for (const browser of browsers) await folder.visit(browser, use);
}

/**
 * Changes the data of the page's first chart.
 * @param {Folder} folder
 * @param {(chart: Chart) => void} change
 */
function rewrite(folder, change) {
  const page = readFileSync(join(folder.path, "out", "report.html"), "utf8");
  const changed = page.replace(
    /(?<=<script type="application\/json">).*?(?=<\/script>)/,
    (json) => {
      const chart = JSON.parse(json);
      change(chart);
      return JSON.stringify(chart);
    },
  );
  folder.write("out/report.html", changed);
}

/** @param {Page} page */
async function assertNamed(page) {
  for (const width of [1200, PAPER, 340]) {
    await resize(page, width);
    assert.deepEqual([await unnamed(page), await misplaced(page)], [[], []], `at ${width}`);
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width);
  }
}

test("many long names are all shown, whole, at any width", async (context) => {
  const folder = new Folder(context);
  const files = Array.from(
    { length: 40 },
    (_, at) => `halo_${"wide".repeat(at % 7)} no. ${at}.csv`,
  );
  for (const file of files) folder.write(file, "from,to,bytes\n0,1,800\n");
  folder.simulate(
    `[kernel]\nname = "exchange"\n[sweep]\n"kernel.matrix" = ${JSON.stringify(files)}`,
  );
  await inBoth(folder, async (page) => {
    assert.equal(await page.locator('[data-name="time"] text', { hasText: "halo_" }).count(), 40);
    await assertNamed(page);
  });
  const apart = async (/** @type {Page} */ page) => assert.deepEqual(await misplaced(page), []);
  await folder.visit(browsers[0], apart, { file: "time.svg" });
});

test("sixteen stacks of shares reach the top, each under its p", async (context) => {
  const folder = new Folder(context);
  folder.simulate(PSRS);
  const names = Array.from({ length: 16 }, (_, power) => (32 << power).toLocaleString("en-US"));
  rewrite(folder, (chart) => {
    const ticks = names.map((name, index) => [index, name]);
    Object.assign(chart.x, { scale: "linear", names, ticks, low: -0.5, high: 15.5, whole: true });
    Object.assign(chart.y, {
      scale: "linear",
      unit: "share",
      ticks: [[1, "100%"]],
      low: 0,
      high: 1,
    });
    Object.assign(chart, { keys: [], colours: ["red", "blue"] });
    chart.body = {
      bars: {
        parts: ["a", "b"],
        groups: names.map((label) => ({ label, bars: [["", [0.25, 0.75]]] })),
      },
    };
  });
  await inBoth(folder, async (page) => {
    const [rule, low, high] = await page.$$eval(
      '[data-name="speedup"] :is(.rule, path[fill])',
      (all) =>
        all
          .map((shape) => /** @type {SVGPathElement} */ (shape).getBBox())
          .map(({ y, height }) => ({ y, height })),
    );
    assert.deepEqual([high.y, high.y + high.height, high.height], [rule.y, low.y, 3 * low.height]);
    await assertNamed(page);
  });
});

test("a forecast lies in a band, and times that were fitted to are hollow", async (context) => {
  const folder = new Folder(context);
  folder.simulate(PSRS);
  rewrite(folder, (chart) => {
    const points = [2, 8].map((x) => ({ x, y: 2, error: 0 }));
    const band = [
      [2, 2, 2],
      [8, 1, 4],
    ];
    /** @type {Stroke[]} */
    const strokes = ["forecast", "fitted", "real"];
    const series = strokes.map((stroke) => ({ label: stroke, colour: 0, stroke, points }));
    chart.body = { lines: { series: [{ ...series[0], band }, ...series.slice(1)], marks: [] } };
    chart.styles = strokes.map((stroke) => ({
      stroke,
      joined: stroke !== "fitted",
      marked: stroke !== "forecast",
    }));
  });
  await inBoth(folder, async (page) => {
    const picture = '[data-name="speedup"] svg[tabindex]';
    const [band, line, fitted, , real] = await page.$$eval(
      `${picture} :is(.band, .forecast, path[d$="6z"])`,
      (all) =>
        all.map((shape) => {
          const { fill, stroke, strokeDasharray } = getComputedStyle(shape);
          const { y, height } = /** @type {SVGPathElement} */ (shape).getBBox();
          return {
            fill,
            stroke,
            dashed: strokeDasharray !== "none",
            middle: Math.round(y + height / 2),
            height,
          };
        }),
    );
    const [blue, paper] = ["rgb(0, 114, 178)", "rgb(253, 253, 251)"];
    assert.deepEqual(
      [band.fill, line.stroke, line.dashed, band.middle],
      [blue, blue, true, line.middle],
    );
    assert.ok(band.height > 30);
    assert.deepEqual([fitted.fill, fitted.stroke, real.fill], [paper, blue, blue]);
    await page.press(picture, "End");
    assert.equal(await page.locator("#tip div").nth(1).innerText(), "forecast: 2 (1 to 4)");
  });
});

test("a setting has one colour in the curves, under the sliders and in the files", async (context) => {
  const folder = new Folder(context);
  folder.simulate(`${PSRS}[sweep]\n"cluster.model" = ["gigabit", "infiniband"]`);
  assert.match(
    readFileSync(join(folder.path, "out", "speedup.svg"), "utf8"),
    /#D55E00"[^<]*<text[^>]*>\sinfiniband/,
  );
  await inBoth(folder, async (page) => {
    await page.selectOption("#setting", { label: "infiniband" });
    for (const figure of ['[data-name="speedup"]', "#what-if-speedup"]) {
      const curve = page.locator(`${figure} svg[tabindex] .measured`).last();
      assert.equal(await curve.evaluate((it) => getComputedStyle(it).stroke), "rgb(213, 94, 0)");
    }
  });
});

test("a comparison of 28 curves prints with every column", async (context) => {
  const folder = new Folder(context);
  const latencies = Array.from({ length: 14 }, (_, index) => `"${index + 1} us"`);
  folder.simulate(
    `${PSRS}[sweep]\n"cluster.model" = ["gigabit", "infiniband"]\n"cluster.latency" = [${latencies}]`,
  );
  folder.run("simulate", "s.toml", "--out", "a_long_name_for_a_folder");
  const { curves } = JSON.parse(
    folder.run("compare", "a_long_name_for_a_folder", "--out", "compared", "--json"),
  );
  folder.write("out/report.html", readFileSync(join(folder.path, "compared", "report.html")));
  assert.equal(curves.length, 28);
  await inBoth(folder, async (page) => {
    await resize(page, PAPER);
    const { headings, cut } = await page.evaluate(() => {
      // Firefox cannot be told to act as a printer.
      for (const rule of document.styleSheets[0].cssRules)
        if (rule instanceof CSSMediaRule)
          rule.media.mediaText = rule.conditionText === "print" ? "all" : "not all";
      dispatchEvent(new Event("beforeprint"));
      const right = document.documentElement.clientWidth + 1;
      const cut = [...document.querySelectorAll("th, td")].filter(
        (cell) =>
          cell.getBoundingClientRect().right > right || cell.scrollWidth > cell.clientWidth + 1,
      );
      const texts = (/** @type {Iterable<Element>} */ all) => [...all].map((it) => it.textContent);
      return { headings: texts(document.querySelectorAll("th")), cut: texts(cut) };
    });
    assert.deepEqual(cut, []);
    for (const { label } of curves)
      assert.equal(headings.filter((it) => it === label).length, 2, label);
  });
});
