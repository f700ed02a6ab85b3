// Draws the three kinds of chart: curves, stacked bars and a map of categories.

import { frame, ruler } from "./axes.js";
import { svg } from "./dom.js";
import { boxes, breadth, colour, fitted, label, patch } from "./figure.js";
import { onAxis, sum } from "./format.js";

/** @import { Bars, Chart, Grid, Lines, Point, Series, Stroke } from "./data.js" */
/** @import { Box, Drawing, Key, Painter, Spot } from "./figure.js" */
/** @typedef {ReturnType<typeof frame>} Frame */

/** A chart with more points than this has markers only where no line joins them. */
const MOST_MARKERS = 200;

/**
 * @param {Chart} chart
 * @returns {Painter}
 */
export function chartPainter(chart) {
  const { lines, bars, grid } = chart.body;
  if (lines) return (width) => drawLines(chart, lines, width);
  if (bars) return (width) => drawBars(chart, bars, width);
  return (width) => (grid ? drawGrid(chart, grid, width) : "The page cannot draw this plot.");
}

/**
 * @param {Stroke} stroke
 * @param {string} ink
 * @param {number[]} place
 */
function marker(stroke, ink, [cx, cy]) {
  if (stroke === "real")
    return svg("path", {
      d: `M${cx} ${cy - 6}l6 6-6 6-6-6z`,
      fill: "var(--paper)",
      stroke: ink,
      "stroke-width": 2,
    });
  if (stroke === "predicted")
    return svg("circle", { cx, cy, r: 5.5, fill: "none", stroke: ink, "stroke-width": 1.5 });
  return svg("circle", { cx, cy, r: 3.5, fill: ink });
}

/**
 * @param {Stroke} stroke
 * @param {string} ink
 * @param {number[][]} places
 * @param {boolean} joined
 * @param {boolean} marked
 */
function curve(stroke, ink, places, joined, marked) {
  const line = joined && stroke !== "dots" && places.length > 1;
  const markers = stroke !== "reference" && (!line || (marked && stroke !== "predicted"));
  return [
    ...(line
      ? [svg("path", { class: `curve ${stroke}`, stroke: ink, d: `M${places.join("L")}` })]
      : []),
    ...(markers ? places.map((place) => marker(stroke, ink, place)) : []),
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
    return [`${name}: ${onAxis(chart.y, found.y)}${error}`];
  });
  return [`${chart.x.label}: ${onAxis(chart.x, point.x)}`, ...lines];
}

/**
 * @param {Chart} chart
 * @param {Lines} body
 * @param {number} width
 * @returns {Drawing}
 */
function drawLines(chart, { series: all, marks }, width) {
  const points = all.flatMap((series) => series.points);
  // On a logarithmic axis an error bar that nears 0 would stretch it without end.
  const lowest = (/** @type {Point} */ { y, error }) =>
    Math.max(y - error, chart.y.scale === "linear" ? Math.min(y, 0) : y / 2);
  const xs = [...points.map(({ x }) => x), ...marks.flatMap(({ x }) => (x ? [x[0]] : []))];
  const ys = [
    ...points.flatMap((point) => [lowest(point), point.y + point.error]),
    ...marks.flatMap(({ y }) => (y ? [y[0]] : [])),
  ];
  const plot = frame(width, ruler(chart.x, xs, width / 60), ruler(chart.y, ys, 8));
  const colours = 1 + Math.max(0, ...all.map((series) => series.colour ?? 0));
  const joined = chart.x.names.length === 0;
  /** @type {Key[]} */
  const keys = [];
  const spots = all.map((series) => {
    const ink = colour(series.colour, colours);
    const shown = series.points.filter(({ x, y }) => Number.isFinite(plot.x(x) + plot.y(y)));
    const places = shown.map(({ x, y }) => [plot.x(x), plot.y(y)]);
    const errors = shown
      .filter(({ error }) => error > 0)
      .map((point) => {
        const [x, high, low] = [
          plot.x(point.x),
          plot.y(point.y + point.error),
          plot.y(lowest(point)),
        ];
        return `M${x - 3} ${high}h6m-3 0V${low}m-3 0h6`;
      });
    if (errors.length > 0)
      plot.shapes.push(svg("path", { class: "curve error", stroke: ink, d: errors.join("") }));
    plot.shapes.push(
      ...curve(
        series.stroke,
        ink,
        places,
        joined,
        points.length <= MOST_MARKERS && places.length <= 40,
      ),
    );
    const lined = joined && all.some((other) => other.points.length > 1);
    const sample = [
      ...curve(
        series.stroke,
        ink,
        [
          [0, 6],
          [26, 6],
        ],
        true,
        false,
      ).filter(() => lined && series.stroke !== "dots"),
    ];
    if (series.stroke !== "reference" && !(lined && series.stroke === "predicted"))
      sample.push(marker(series.stroke, ink, [13, 6]));
    if (series.label && sample.length > 0)
      keys.push([svg("svg", { viewBox: "0 0 26 12" }, ...sample), series.label]);
    return places.map(([x, y], index) => ({
      x: x - 6,
      y: y - 6,
      width: 12,
      height: 12,
      lines: () => valuesAt(chart, all, series, shown[index]),
    }));
  });
  return { height: plot.height, shapes: [...plot.shapes, ...drawMarks(plot, marks)], spots, keys };
}

/**
 * @param {Chart} chart
 * @param {Bars} body
 * @param {number} width
 * @returns {Drawing}
 */
function drawBars(chart, { parts, groups }, width) {
  const bars = groups.flatMap((group) => group.bars);
  const fullest = groups.reduce((most, group) => Math.max(most, group.bars.length), 1);
  const across = ruler({ ...chart.x, names: groups.map((group) => group.label) }, [], 0);
  const labelled = bars.some(([name]) => name !== "");
  const plot = frame(
    width,
    across,
    ruler(
      chart.y,
      bars.map(([, values]) => sum(values)),
      7,
    ),
    labelled ? 17 : 0,
  );
  const pitch = Math.min(90, (0.84 * (plot.right - plot.left)) / groups.length / fullest);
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
        plot.shapes.push(label(fitted(name, pitch), x + 0.45 * pitch, plot.bottom + 12, "middle"));
      const lines = () => [
        [group.label, name].filter(Boolean).join(", "),
        ...values.map((value, part) => `${parts[part]}: ${onAxis(chart.y, value)}`),
      ];
      return { x, y: floor, width: 0.9 * pitch, height: plot.bottom - floor, lines };
    }),
  );
  const inks = parts.map((_, part) => colour(part, parts.length));
  return {
    height: plot.height,
    shapes: [...plot.shapes, ...stacks.map((stack, part) => boxes(stack, inks[part]))],
    spots: [spots],
    keys: parts.length > 1 ? parts.map((name, part) => patch(inks[part], name)) : [],
  };
}

/**
 * @param {Chart} chart
 * @param {Grid} body
 * @param {number} width
 * @returns {Drawing}
 */
function drawGrid(chart, { cells, legend: names }, width) {
  const plot = frame(width, ruler(chart.x, [], 0), ruler(chart.y, [], 0));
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
  const inks = names.map((_, category) => colour(category, names.length));
  return {
    height: plot.height,
    shapes: [...plot.shapes, ...byCategory.map((all, category) => boxes(all, inks[category]))],
    spots: spots.reverse(),
    keys: names.map((name, category) => patch(inks[category], name)),
  };
}
