// Draws the three kinds of chart: curves, stacked bars and a map of categories.

import { LINE, frame, named } from "./axes.js";
import { svg } from "./dom.js";
import { boxes, breadth, colour, fitted, label, patch } from "./figure.js";
import { onAxis } from "./format.js";

/** @import { Bars, Chart, Diagram, Grid, Lines, Point, Series, Stroke, Style } from "./data.js" */
/** @import { Box, Painter, Spot } from "./figure.js" */
/** @typedef {ReturnType<typeof frame>} Frame */

/** The share of a group's slot that its bars fill. */
const FILLED = 0.84;
/** The most room that the vertical axis takes. */
const BESIDE = 96;

/**
 * @param {Chart} chart
 * @param {number | null} index
 */
const inkOf = ({ colours }, index) => (index === null ? colour(null) : colours[index]);

/**
 * @param {Chart} chart
 * @returns {Painter}
 */
export function chartPainter(chart) {
  const { lines, bars, grid, diagram } = chart.body;
  const keys = () =>
    chart.keys.map(({ label: name, colour: index, style }) => {
      const ink = inkOf(chart, index);
      if (!style) return patch(ink, name);
      const sample = curve(
        style,
        ink,
        [
          [0, 6],
          [26, 6],
        ],
        [[13, 6]],
      );
      if (style.stroke === "forecast")
        sample.unshift(svg("rect", { class: "band", width: 26, height: 12, fill: ink }));
      return /** @type {[SVGElement, string]} */ ([
        svg("svg", { viewBox: "0 0 26 12" }, ...sample),
        name,
      ]);
    });
  const groups = bars?.groups ?? [];
  const fullest = groups.reduce((most, group) => Math.max(most, group.bars.length), 1);
  const names = [...new Set(groups.flatMap((group) => group.bars.map(([name]) => name)))];
  const hasNames = names.some(Boolean);
  /** The distance between the bars of a plot so long, and their own labels. @param {number} length */
  const spacing = (length) => {
    const pitch = Math.min(90, (FILLED * length) / groups.length / fullest);
    return { pitch, names, labels: named(names, pitch) };
  };
  const slot = hasNames ? (LINE * fullest) / FILLED : LINE;
  const least = chart.x.whole ? BESIDE + slot * chart.x.ticks.length : 0;
  return (room) => {
    if (diagram) return { ...drawDiagram(chart, diagram, room), keys: keys() };
    const width = Math.max(room, least);
    const plot = frame(width, chart.x, chart.y, (length) =>
      hasNames ? spacing(length).labels.height + 2 : 0,
    );
    const spots =
      (lines && drawLines(chart, lines, plot)) ??
      (bars && drawBars(chart, bars, plot, spacing(plot.right - plot.left))) ??
      (grid && drawGrid(chart, grid, plot));
    return { width, height: plot.height, shapes: plot.shapes, spots: spots ?? [], keys: keys() };
  };
}

/**
 * @param {Stroke} stroke
 * @param {string} ink
 * @param {number[]} place
 */
function marker(stroke, ink, [cx, cy]) {
  if (stroke === "real") return svg("path", { d: `M${cx} ${cy - 6}l6 6-6 6-6-6z`, fill: ink });
  if (stroke === "fitted")
    return svg("path", {
      d: `M${cx} ${cy - 6}l6 6-6 6-6-6z`,
      fill: "var(--paper)",
      stroke: ink,
      "stroke-width": 2,
    });
  if (stroke === "predicted" || stroke === "forecast")
    return svg("circle", { cx, cy, r: 5.5, fill: "none", stroke: ink, "stroke-width": 1.5 });
  return svg("circle", { cx, cy, r: 3.5, fill: ink });
}

/**
 * @param {Style} style
 * @param {string} ink
 * @param {number[][]} path
 * @param {number[][]} points
 */
function curve({ stroke, joined, marked }, ink, path, points = path) {
  const line = () =>
    svg("path", { class: `curve ${stroke}`, stroke: ink, d: `M${path.join("L")}` });
  return [
    ...(joined && path.length > 1 ? [line()] : []),
    ...(marked ? points.map((place) => marker(stroke, ink, place)) : []),
  ];
}

/**
 * @param {Frame} plot
 * @param {Lines["marks"]} marks
 */
function drawMarks({ left, right, top, bottom, x, y }, marks) {
  return marks.flatMap((mark, index) => {
    const [value, whole] = mark.x ?? mark.y ?? [NaN, ""];
    const at = mark.x ? x(value) : y(value);
    if (!Number.isFinite(at)) return [];
    const line = svg("path", {
      class: "mark",
      d: mark.x ? `M${at} ${top}V${bottom}` : `M${left} ${at}H${right}`,
    });
    if (!mark.x) return [line, label(fitted(whole, right - left), right, at - 9, "end", "haloed")];
    const leftwards = at + breadth(whole) + 5 > right && at - left > right - at;
    const text = fitted(whole, leftwards ? at - left : right - at);
    return [
      line,
      label(
        text,
        at + (leftwards ? -5 : 5),
        top + 8 + 16 * index,
        leftwards ? "end" : "start",
        "haloed",
      ),
    ];
  });
}

/**
 * What the curves say at `point` of `own`: all of a few curves, or those of its colour.
 * @param {Chart} chart
 * @param {Series[]} all
 * @param {Series} own
 * @param {Point} point
 */
function valuesAt(chart, all, own, point) {
  const related = all.filter((series) =>
    own.stroke === "dots" ? series === own : all.length <= 10 || series.colour === own.colour,
  );
  const lines = related.flatMap((series) => {
    const found = series === own ? point : series.points.find(({ x }) => x === point.x);
    if (!found) return [];
    const family = all.find((other) => other.colour === series.colour && other.label)?.label;
    const name = series.label || (family ? `${family}, ${series.stroke}` : chart.y.label);
    const error = found.error > 0 ? ` ± ${onAxis(chart.y, found.error)}` : "";
    const ends = series.band?.find(([x]) => x === found.x)?.slice(1);
    const range = ends ? ` (${ends.map((end) => onAxis(chart.y, end)).join(" to ")})` : "";
    return [`${name}: ${onAxis(chart.y, found.y)}${error}${range}`];
  });
  return [`${chart.x.label}: ${onAxis(chart.x, point.x)}`, ...lines];
}

/**
 * @param {Chart} chart
 * @param {Lines} body
 * @param {Frame} plot
 * @returns {Spot[][]}
 */
function drawLines(chart, { series: all, marks }, plot) {
  all.forEach(({ band, colour: index }, place) => {
    if (!band) return;
    const ranges = band.map(([x, low, high]) => [plot.x(x), plot.y(low), plot.y(high)]);
    const [lows, highs] = [1, 2].map((end) => ranges.map((range) => [range[0], range[end]]));
    const d = chart.styles[place].joined
      ? `M${[...lows, ...highs.reverse()].join("L")}z`
      : ranges.map(([x, low, high]) => `M${x - 9} ${low}V${high}h18V${low}z`).join("");
    plot.shapes.push(svg("path", { class: "band", fill: inkOf(chart, index), d }));
  });
  const spots = all.map((series, place) => {
    const ink = inkOf(chart, series.colour);
    const shown = series.points.filter(({ x, y }) => Number.isFinite(plot.x(x) + plot.y(y)));
    const places = shown.map(({ x, y }) => [plot.x(x), plot.y(y)]);
    const errors = shown
      .filter(({ error }) => error > 0)
      .map((point) => {
        const [x, high, low] = [
          plot.x(point.x),
          plot.y(point.y + point.error),
          Math.min(plot.y(point.y - point.error) || Infinity, plot.bottom),
        ];
        return `M${x - 3} ${high}h6m-3 0V${low}m-3 0h6`;
      });
    if (errors.length > 0)
      plot.shapes.push(svg("path", { class: "curve error", stroke: ink, d: errors.join("") }));
    plot.shapes.push(...curve(chart.styles[place], ink, places));
    return places.map(([x, y], index) => ({
      x: x - 6,
      y: y - 6,
      width: 12,
      height: 12,
      lines: () => valuesAt(chart, all, series, shown[index]),
    }));
  });
  plot.shapes.push(...drawMarks(plot, marks));
  return spots;
}

/**
 * @param {Chart} chart
 * @param {Bars} body
 * @param {Frame} plot
 * @param {{pitch: number, names: string[], labels: ReturnType<typeof named>}} spacing
 * @returns {Spot[][]}
 */
function drawBars(chart, { parts, groups }, plot, { pitch, names, labels }) {
  /** @type {Box[][]} */
  const stacks = parts.map(() => []);
  const spots = groups.flatMap((group, index) =>
    group.bars.map(([name, values], position) => {
      const x = plot.x(index) + pitch * (position - group.bars.length / 2 + 0.05);
      let [total, floor] = [0, plot.bottom];
      values.forEach((value, part) => {
        total += value;
        const y = plot.y(total);
        if (!(y < floor)) return;
        stacks[part].push({ x, y, width: 0.9 * pitch, height: floor - y });
        floor = y;
      });
      if (name)
        plot.shapes.push(labels.write(names.indexOf(name), x + 0.45 * pitch, plot.bottom + 5));
      const lines = () => [
        [group.label, name].filter(Boolean).join(", "),
        ...values.flatMap((value, part) =>
          value > 0 ? [`${parts[part]}: ${onAxis(chart.y, value)}`] : [],
        ),
      ];
      return { x, y: floor, width: 0.9 * pitch, height: plot.bottom - floor, lines };
    }),
  );
  plot.shapes.push(...stacks.map((stack, part) => boxes(stack, chart.colours[part])));
  return [spots];
}

/**
 * @param {Chart} chart
 * @param {Grid} body
 * @param {Frame} plot
 * @returns {Spot[][]}
 */
function drawGrid(chart, { cells, legend: names }, plot) {
  const size = { width: plot.x(1) - plot.x(0), height: plot.y(0) - plot.y(1) };
  /** @type {Spot[][]} */
  const byCategory = names.map(() => []);
  const spots = cells.map((categories, row) =>
    categories.flatMap((category, column) => {
      if (category === null) return [];
      const lines = () => [
        names[category],
        `${chart.x.label}: ${onAxis(chart.x, column)}`,
        `${chart.y.label}: ${onAxis(chart.y, row)}`,
      ];
      const spot = { x: plot.x(column - 0.5), y: plot.y(row + 0.5), ...size, lines };
      byCategory[category].push(spot);
      return [spot];
    }),
  );
  plot.shapes.push(...byCategory.map((all, index) => boxes(all, chart.colours[index])));
  return spots.reverse();
}

/**
 * @param {Chart} chart
 * @param {Diagram} body
 * @param {number} width
 */
function drawDiagram({ colours }, { places, wires }, width) {
  const [height, size] = [Math.min(0.8 * width, 440), Math.min(6, width / places.length / 3 + 1)];
  const pixel = (/** @type {number[]} */ [x, y]) => [10 + x * (width - 20), 10 + y * (height - 20)];
  const lines = wires.map(({ path, category }) => {
    const stroke = category === null ? "var(--idle)" : colours[category];
    return svg("path", { class: "curve", stroke, d: `M${path.map(pixel).join("L")}` });
  });
  const dots = places.map(({ at, is_switch }) => {
    const [x, y] = pixel(at);
    const box = {
      x: x - size,
      y: y - size,
      width: 2 * size,
      height: 2 * size,
      stroke: "var(--ink)",
    };
    return svg("rect", {
      ...box,
      rx: is_switch ? 0 : size,
      fill: is_switch ? "var(--paper)" : "var(--ink)",
    });
  });
  const spots = wires.map(({ path, label: text }) => {
    const middle = [Math.floor, Math.ceil].map((round) =>
      pixel(path[round((path.length - 1) / 2)]),
    );
    const [x, y] = [0, 1].map((axis) => (middle[0][axis] + middle[1][axis]) / 2 - 5);
    return { x, y, width: 10, height: 10, lines: () => [text] };
  });
  return { height, shapes: [...lines, ...dots], spots: [spots.reverse()] };
}
