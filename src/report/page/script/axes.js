// The frame that two rulers make.

import { svg } from "./dom.js";
import { breadth, fitted, label } from "./figure.js";

/** @import { Ruler } from "./data.js" */

/**
 * How far along a ruler a value lies, from 0 to 1.
 * @param {Ruler} ruler
 * @param {number} value
 */
const share = ({ scale, low, high }, value) =>
  ((scale === "linear" ? value : Math.log2(value)) - low) / (high - low);

/**
 * The part of a logarithmic ruler whose ticks enclose `values`.
 * @param {Ruler} ladder
 * @param {number[]} values
 * @returns {Ruler}
 */
export function partOf(ladder, values) {
  const shown = values.filter((value) => value > 0);
  const first = ladder.ticks.findLastIndex(([tick]) => tick <= Math.min(...shown));
  const last = ladder.ticks.findIndex(([tick]) => tick >= Math.max(...shown));
  const ticks = ladder.ticks.slice(Math.max(first, 0), last < 0 ? undefined : last + 1);
  const ends = [1, ...ticks.map(([tick]) => tick)].slice(ticks.length > 0 ? 1 : 0).map(Math.log2);
  return { ...ladder, ticks, low: Math.min(...ends) - 0.15, high: Math.max(...ends) + 0.15 };
}

/** The height of a line of text. */
export const LINE = 16;

/**
 * `text` in lines that are no wider than `room`, unless a single word is.
 * @param {string} text
 * @param {number} room
 */
function wrapped(text, room) {
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(/(?<=[ _/-]|::)/)) {
    const fits = lines.length > 0 && breadth(`${lines.at(-1)}${word}`.trimEnd()) <= room;
    lines.push(fits ? lines.pop() + word : word);
  }
  return lines.map((line) => line.trimEnd());
}

/**
 * Lays out `names`, each whole and within `slot`: level if every word fits, and else upright.
 * @param {string[]} names
 * @param {number} slot
 */
export function named(names, slot) {
  const within = (/** @type {number} */ room) => names.map((name) => wrapped(name, room));
  const longest = (/** @type {string[][]} */ all) =>
    all.flat().reduce((most, line) => Math.max(most, breadth(line)), 0);
  const upright = longest(within(slot - 6)) > slot - 6;
  const narrow = (/** @type {string[][]} */ all) =>
    all.every(({ length }) => length * LINE <= slot);
  const all = upright
    ? ([120, 240].map(within).find(narrow) ?? within(Infinity))
    : within(slot - 6);
  return {
    height: upright ? longest(all) + 4 : LINE * Math.max(0, ...all.map(({ length }) => length)),
    /** @type {(index: number, x: number, top: number) => SVGElement} */
    write(index, x, top) {
      const first = upright ? 4 - (LINE * (all[index].length - 1)) / 2 : 11;
      const lines = all[index].map((line, row) =>
        svg("tspan", { x: 0, y: first + LINE * row }, line),
      );
      const transform = `translate(${x} ${top})${upright ? " rotate(-90)" : ""}`;
      return svg("text", { transform, "text-anchor": upright ? "end" : "middle" }, ...lines);
    },
  };
}

/**
 * Lays out and draws two axes.
 * @param {number} width
 * @param {Ruler} across
 * @param {Ruler} up
 * @param {(length: number) => number} lead Room between a plot so long and its lower ticks.
 */
export function frame(width, across, up, lead) {
  const names = up.ticks.map(([, text]) => fitted(text, width / 3));
  const left = 30 + Math.max(0, ...names.map(breadth));
  const [right, top] = [width - 8, 8];
  const bottom = Math.round(Math.max(200, Math.min(0.6 * width, 330)));
  const x = (/** @type {number} */ value) => left + share(across, value) * (right - left);
  const y = (/** @type {number} */ value) => bottom - share(up, value) * (bottom - top);

  const shapes = [svg("path", { class: "mark", d: `M${left} ${bottom}H${right}` })];
  const rowStride = Math.ceil((16 * up.ticks.length) / (bottom - top));
  up.ticks.forEach(([tick], index) => {
    if (index % rowStride > 0) return;
    if (up.names.length === 0)
      shapes.push(svg("path", { class: "rule", d: `M${left} ${y(tick)}H${right}` }));
    shapes.push(label(names[index], left - 6, y(tick), "end"));
  });

  const below = lead(right - left);
  const slot =
    across.ticks.length > 1 ? x(across.ticks[1][0]) - x(across.ticks[0][0]) : right - left;
  const texts = across.ticks.map(([, text]) => text);
  const whole = across.whole ? named(texts, slot) : null;
  const stride = whole ? 1 : Math.ceil((Math.max(0, ...texts.map(breadth)) + 8) / slot);
  across.ticks.forEach(([tick], index) => {
    if (index % stride > 0) return;
    const middle = Math.min(x(tick), width - breadth(texts[index]) / 2);
    shapes.push(
      svg("path", { class: "mark", d: `M${x(tick)} ${bottom}v${below > 0 ? 0 : 4}` }),
      whole?.write(index, x(tick), bottom + below + 7) ??
        label(texts[index], middle, bottom + below + 14, "middle"),
    );
  });
  const end = bottom + below + (whole?.height ?? LINE);

  const upright = label(fitted(up.label, bottom + 30), -(top + bottom) / 2, 10, "middle", "strong");
  upright.setAttribute("transform", "rotate(-90)");
  const under = label(
    fitted(across.label, right - left),
    (left + right) / 2,
    end + 19,
    "middle",
    "strong",
  );
  return {
    left,
    right,
    top,
    bottom,
    height: end + 29,
    x,
    y,
    shapes: [...shapes, upright, under],
  };
}
