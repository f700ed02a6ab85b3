// What all figures share: drawing at their true width, a legend, and values by pointer and keyboard.

import { find, html, svg } from "./dom.js";

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {Box & {lines: () => string[]}} Spot A place with values to tell.
 * @typedef {[sample: SVGElement, label: string]} Key
 * @typedef {object} Drawing
 * @property {number} height
 * @property {number} [width] If it needs more than it was given.
 * @property {SVGElement[]} shapes
 * @property {Spot[][]} spots In rows: ← and → move along a row, ↑ and ↓ between rows.
 * @property {Key[]} keys
 * @typedef {(width: number) => Drawing | string} Painter Text says why there is nothing to draw.
 */

/** How far a figure that needs more room shrinks, before it scrolls. */
const SHRUNK = 0.75;
/** The width at which a figure is drawn across a sheet, in pixels. */
const PAPER = 780;
/** How near to a spot the pointer must be, in pixels. */
const REACH = 30;
/** Measures text in the font that the style sheet gives a figure. */
const RULER = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
RULER.font = `12.5px ${getComputedStyle(document.body).fontFamily}`;

/** @type {Map<Element, {painter: Painter, width: number}>} */
const painted = new Map();

const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const known = painted.get(target);
    if (!known || known.width === target.clientWidth) continue;
    // Drawing changes the height, which an observer may not do while it is being told.
    requestAnimationFrame(() => paint(target, painted.get(target)?.painter ?? known.painter));
  }
});

/** @param {number | null} index In the palette. */
export const colour = (index) => (index === null ? "var(--grey)" : `var(--colour-${index})`);

/**
 * @param {string} fill
 * @param {string} label
 * @returns {Key}
 */
export function patch(fill, label) {
  return [
    svg("svg", { viewBox: "0 0 12 12" }, svg("rect", { width: 12, height: 12, rx: 2, fill })),
    label,
  ];
}

/** @param {Key[]} keys */
export const legend = (keys) =>
  html("ul", { class: "legend" }, ...keys.map((key) => html("li", {}, ...key)));

/**
 * @param {string} text
 * @param {number} x
 * @param {number} y The middle of the line.
 * @param {"start" | "middle" | "end"} anchor
 * @param {string} style
 */
export function label(text, x, y, anchor, style = "") {
  return svg("text", { x, y: y + 4, "text-anchor": anchor, class: style }, text);
}

/** @param {string} text */
export const breadth = (text) => RULER.measureText(text).width;

/**
 * `text`, cut to `room`. A number at its end stays, since that often tells it from its neighbours.
 * @param {string} text
 * @param {number} room
 */
export function fitted(text, room) {
  if (breadth(text) <= room) return text;
  const number = text.match(/\d{1,4}$/)?.[0] ?? "";
  let kept = "";
  for (const letter of text.slice(0, text.length - number.length)) {
    if (breadth(`${kept}${letter}…${number}`) > room) break;
    kept += letter;
  }
  return kept && `${kept}…${number}`;
}

/**
 * Many boxes of one colour as one shape, which draws far faster than each by itself.
 * @param {Box[]} all
 * @param {string} fill
 */
export function boxes(all, fill) {
  const outlines = all.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`);
  return svg("path", { d: outlines.join(""), fill });
}

/**
 * Draws into `figure`, now and whenever its width changes.
 * @param {Element} figure
 * @param {Painter} painter
 * @param {number} width
 */
export function paint(figure, painter, width = figure.clientWidth) {
  painted.set(figure, { painter, width: figure.clientWidth });
  resizes.observe(figure);
  figure.querySelector(".drawing")?.remove();
  if (width === 0) return;
  const holder = figure.appendChild(html("div", { class: "drawing" }));
  const drawing = painter(width);
  if (typeof drawing === "string") {
    holder.append(html("p", { class: "absent" }, drawing));
    return;
  }
  const name = `${find("h3", figure).textContent}. The arrow keys read its values.`;
  const drawn = drawing.width ?? width;
  const viewBox = `0 0 ${drawn} ${drawing.height}`;
  const picture = svg("svg", { viewBox, tabindex: 0, role: "application", "aria-label": name });
  drawing.shapes.forEach((shape) => picture.append(shape));
  const scrolls = SHRUNK * drawn > width;
  if (scrolls) picture.style.minWidth = `${SHRUNK * drawn}px`;
  holder.append(
    scrolls ? html("div", { class: "scroll wide" }, picture) : picture,
    legend(drawing.keys),
  );
  explore(
    picture,
    drawn,
    drawing.spots.filter((row) => row.length > 0),
  );
}

/**
 * Draws every figure again. Paper's widths are assumed, because once a browser has laid out the
 * sheets and could tell them, it cuts off whatever a new drawing pushes past the last one.
 * @param {boolean} onPaper
 */
export function repaint(onPaper) {
  painted.forEach(({ painter }, figure) => {
    const abreast = figure.closest(".pair")?.querySelectorAll("figure:not([hidden])").length ?? 1;
    paint(figure, painter, onPaper ? PAPER / Math.min(abreast, 2) : figure.clientWidth);
  });
}

/**
 * The row and the column of the spot nearest to a point, and its distance.
 * @param {Spot[][]} rows
 * @param {number} x
 * @param {number} y
 */
function nearest(rows, x, y) {
  let best = { row: 0, column: 0, distance: Infinity };
  rows.forEach((spots, row) =>
    spots.forEach((spot, column) => {
      const across = Math.max(spot.x - x, x - spot.x - spot.width, 0);
      const distance = Math.hypot(across, Math.max(spot.y - y, y - spot.y - spot.height, 0));
      if (distance < best.distance) best = { row, column, distance };
    }),
  );
  return best;
}

/**
 * Shows `lines` beside `cursor`, within the window.
 * @param {string[]} lines
 * @param {Element} cursor
 */
function tell(lines, cursor) {
  const tip = find("#tip");
  tip.replaceChildren(...lines.map((line) => html("div", {}, line)));
  const { left, width, top, bottom } = cursor.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const above = top - tip.offsetHeight - 8;
  tip.style.left = `${scrollX + Math.max(4, Math.min(left + (width - tip.offsetWidth) / 2, rightmost))}px`;
  tip.style.top = `${scrollY + (above > 0 ? above : bottom + 8)}px`;
}

/**
 * @param {SVGElement} picture
 * @param {number} width
 * @param {Spot[][]} rows
 */
function explore(picture, width, rows) {
  if (rows.length === 0) return;
  const cursor = svg("rect", { class: "cursor", rx: 2 });
  let [row, column] = [0, 0];
  const show = () => {
    const spot = rows[row][column];
    for (const side of /** @type {const} */ (["x", "y", "width", "height"])) {
      cursor.setAttribute(side, String(spot[side]));
    }
    if (!cursor.isConnected) picture.append(cursor);
    tell(spot.lines(), cursor);
  };
  const hide = () => {
    cursor.remove();
    find("#tip").replaceChildren();
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    const box = picture.getBoundingClientRect();
    const scale = width / box.width;
    const found = nearest(
      rows,
      (event.clientX - box.left) * scale,
      (event.clientY - box.top) * scale,
    );
    if (found.distance > REACH) return hide();
    ({ row, column } = found);
    show();
  };
  picture.addEventListener("pointermove", point);
  picture.addEventListener("pointerdown", point);
  // A finger leaves as soon as it is lifted, so a tapped value stays until the focus goes.
  picture.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hide());
  picture.addEventListener("focus", () => picture.matches(":focus-visible") && show());
  picture.addEventListener("blur", hide);
  picture.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return hide();
    const last = rows[row].length - 1;
    const along = { ArrowLeft: column - 1, ArrowRight: column + 1, Home: 0, End: last }[event.key];
    const between = { ArrowUp: row - 1, ArrowDown: row + 1 }[event.key];
    if (event.altKey || event.metaKey || (along ?? between) === undefined) return;
    if (along !== undefined) column = Math.max(0, Math.min(along, last));
    if (between !== undefined && rows[between]) {
      const { x, y, width: across } = rows[row][column];
      [row, column] = [
        between,
        nearest([rows[between].map((spot) => ({ ...spot, y }))], x + across / 2, y).column,
      ];
    }
    event.preventDefault();
    show();
  });
}
