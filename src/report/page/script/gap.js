// The waterfall from the predicted time to the measured one, cause by cause.

import { WORDS } from "./data.js";
import { find, showTerms, svg } from "./dom.js";
import { colour, label, paint, patch } from "./figure.js";
import { percent, seconds, signed } from "./format.js";

/** @import { Run } from "./data.js" */
/** @import { Drawing } from "./figure.js" */
/** @typedef {{name: string, from: number, to: number, fill: string, value: string, meaning: string}} Fall */

const [LONGER, SHORTER] = [colour(3), colour(5)];
const FALL_PITCH = 32;

/** @param {Run} run */
export function showGap(run) {
  let reached = run.predicted;
  const causes = run.gap.flatMap((added, index) => {
    // What is left of an exact prediction is rounding.
    if (Math.abs(added) <= 1e-9 * run.measured) return [];
    const [name, longer, shorter] = WORDS.causes[index];
    const from = reached;
    reached += added;
    const [fill, meaning] = added > 0 ? [LONGER, longer] : [SHORTER, shorter];
    return [{ name, from, to: reached, fill, value: signed(added, seconds), meaning }];
  });
  /** @type {(name: string, to: number, meaning: string) => Fall} */
  const whole = (name, to, meaning) => ({
    name,
    from: 0,
    to,
    fill: colour(null),
    value: seconds(to),
    meaning,
  });
  const falls = [
    whole("predicted", run.predicted, "w + hg + L, over all supersteps"),
    ...causes,
    whole("measured", run.measured, "the simulation of what the kernel really did"),
  ];
  paint(find("#waterfall"), (width) => drawWaterfall(falls, run.predicted, width));
  showTerms(
    "#causes",
    causes.map(({ name, meaning }) => [name, meaning]),
  );
}

/**
 * @param {Fall[]} falls
 * @param {number} predicted
 * @param {number} width
 * @returns {Drawing}
 */
function drawWaterfall(falls, predicted, width) {
  const [left, right] = [76, width - 80];
  const longest = Math.max(...falls.map(({ to }) => to)) || 1;
  const x = (/** @type {number} */ time) => left + ((right - left) * time) / longest;
  /** @type {SVGElement[]} */
  const shapes = [];
  const spots = falls.map(({ name, from, to, fill, value, meaning }, index) => {
    const y = 8 + index * FALL_PITCH;
    const isCause = index > 0 && index < falls.length - 1;
    const bar = {
      x: x(Math.min(from, to)),
      y,
      width: Math.max(Math.abs(x(to) - x(from)), 1.5),
      height: 20,
    };
    if (index > 0)
      shapes.push(
        svg("path", { class: "mark", d: `M${x(isCause ? from : to)} ${y}v${20 - FALL_PITCH}` }),
      );
    shapes.push(
      svg("rect", { ...bar, fill }),
      label(name, left - 8, y + 10, "end", isCause ? "" : "strong"),
      label(value, width, y + 10, "end", "strong"),
    );
    const share =
      isCause && predicted > 0
        ? ` (${signed((to - from) / predicted, percent)} of the prediction)`
        : "";
    return {
      x: left - 2,
      y: y - 2,
      width: right - left + 5,
      height: 24,
      lines: () => [`${name}: ${value}${share}`, meaning],
    };
  });
  const keys = falls.length > 2 ? [patch(LONGER, "adds time"), patch(SHORTER, "saves time")] : [];
  return {
    height: falls.length * FALL_PITCH + 4,
    shapes,
    spots: spots.map((spot) => [spot]),
    keys,
  };
}
