// Axes fitted to their values, and the frame that two of them make.

import { svg } from "./dom.js";
import { breadth, fitted, label } from "./figure.js";
import { onAxis } from "./format.js";

/** @import { Axis, Unit } from "./data.js" */

/**
 * @typedef {object} Ruler
 * @property {Axis} axis
 * @property {number[]} ticks
 * @property {(value: number) => number} share How far along a value lies, from 0 to 1.
 */

/**
 * @param {string} name
 * @param {Axis["scale"]} scale
 * @param {Unit} unit
 * @returns {Axis}
 */
export const axisOf = (name, scale, unit) => ({ label: name, scale, unit, names: [] });

/**
 * @param {number} first
 * @param {number} last
 */
const integers = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/**
 * Round values from `least` to `most`, about `count` of them.
 * @param {number} least
 * @param {number} most
 * @param {number} count
 */
export function linearTicks(least, most, count) {
  const rough = (most - least || 1) / count;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= rough) ?? 10);
  return integers(Math.ceil(least / step - 1e-9), Math.floor(most / step + 1e-9)).map(
    (i) => i * step,
  );
}

/**
 * @param {number} least
 * @param {number} most
 * @param {number} base
 * @param {number} count
 */
function logarithmicTicks(least, most, base, count) {
  const [low, high] = [least, most].map((end) => Math.log(end) / Math.log(base));
  const stride = Math.ceil((high - low) / count);
  const multiples = base === 10 && high - low < 2.5 ? [1, 2, 5] : [1];
  const powers = integers(Math.floor(low), Math.ceil(high)).filter((power) => power % stride === 0);
  const ticks = powers.flatMap((power) => multiples.map((multiple) => multiple * base ** power));
  const inside = ticks.filter((tick) => tick >= least && tick <= most);
  if (inside.length >= (base === 10 ? 3 : 2)) return inside;
  const even = linearTicks(least, most, Math.min(count, 5));
  const whole = even.filter(Number.isInteger);
  return base === 2 && whole.length > 0 && least > 1 ? whole : even;
}

/**
 * @param {Axis} axis
 * @param {number[]} values
 * @param {number} count About how many ticks there is room for.
 * @returns {Ruler}
 */
export function ruler(axis, values, count) {
  if (axis.names.length > 0) {
    const ticks = axis.names.map((_, index) => index);
    return { axis, ticks, share: (value) => (value + 0.5) / ticks.length };
  }
  // Links are round in bits, not in bytes.
  const round = axis.unit === "link_rate" ? 8 : 1;
  const linear = axis.scale === "linear";
  const stretch = linear ? (/** @type {number} */ value) => value : Math.log;
  const shown = values.map((value) => stretch(value * round)).filter(Number.isFinite);
  let low = shown.reduce((a, b) => Math.min(a, b), linear ? 0 : (shown[0] ?? 0));
  let high = shown.reduce((a, b) => Math.max(a, b), low);
  if (linear) {
    high += 0.04 * (high - low) || 1;
  } else {
    // A range that is too narrow would blow small differences up.
    const margin = Math.max(0.04 * (high - low), (0.5 - (high - low)) / 2);
    [low, high] = [low - margin, high + margin];
  }
  const ticks = linear
    ? linearTicks(low, high, count)
    : logarithmicTicks(Math.exp(low), Math.exp(high), axis.scale === "log2" ? 2 : 10, count);
  return {
    axis,
    ticks: ticks.map((tick) => tick / round),
    share: (value) => (stretch(value * round) - low) / (high - low),
  };
}

/**
 * Lays out and draws two axes.
 * @param {number} width
 * @param {Ruler} across
 * @param {Ruler} up
 * @param {number} below Room to leave between the plot and the lower ticks.
 */
export function frame(width, across, up, below = 0) {
  const names = up.ticks.map((tick) => fitted(onAxis(up.axis, tick), width / 3));
  const left = 30 + Math.max(0, ...names.map(breadth));
  const [right, top] = [width - 8, 8];
  const bottom = Math.round(Math.max(200, Math.min(0.6 * width, 330)));
  const x = (/** @type {number} */ value) => left + across.share(value) * (right - left);
  const y = (/** @type {number} */ value) => bottom - up.share(value) * (bottom - top);

  const shapes = [svg("path", { class: "mark", d: `M${left} ${bottom}H${right}` })];
  const rowStride = Math.ceil((16 * up.ticks.length) / (bottom - top));
  up.ticks.forEach((tick, index) => {
    if (index % rowStride > 0) return;
    if (up.axis.names.length === 0)
      shapes.push(svg("path", { class: "rule", d: `M${left} ${y(tick)}H${right}` }));
    shapes.push(label(names[index], left - 6, y(tick), "end"));
  });

  const slot = across.ticks.length > 1 ? x(across.ticks[1]) - x(across.ticks[0]) : right - left;
  const named = across.axis.names.length > 0;
  const texts = across.ticks.map((tick) =>
    fitted(onAxis(across.axis, tick), named ? Math.max(slot - 4, 56) : width),
  );
  const stride = Math.ceil(
    (texts.reduce((most, text) => Math.max(most, breadth(text)), 0) + 3) / slot,
  );
  across.ticks.forEach((tick, index) => {
    if (index % stride > 0) return;
    const middle = Math.min(x(tick), width - breadth(texts[index]) / 2);
    shapes.push(svg("path", { class: "mark", d: `M${x(tick)} ${bottom}v${below > 0 ? 0 : 4}` }));
    shapes.push(label(texts[index], middle, bottom + below + 14, "middle"));
  });

  const upright = label(
    fitted(up.axis.label, bottom + 30),
    -(top + bottom) / 2,
    7,
    "middle",
    "strong",
  );
  upright.setAttribute("transform", "rotate(-90)");
  const under = label(
    fitted(across.axis.label, right - left),
    (left + right) / 2,
    bottom + below + 34,
    "middle",
    "strong",
  );
  return {
    left,
    right,
    top,
    bottom,
    height: bottom + below + 44,
    x,
    y,
    shapes: [...shapes, upright, under],
  };
}
