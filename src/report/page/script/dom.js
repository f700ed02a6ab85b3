// Makes elements. Strings only ever become text nodes, so users' text cannot turn into markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * The element that `selector` names, which the template must have.
 * @template {HTMLElement} [Found=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {Found}
 */
export function find(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return /** @type {Found} */ (found);
}

/**
 * Fills a description list with terms and their meanings.
 * @param {string} selector
 * @param {string[][]} pairs
 */
export function showTerms(selector, pairs) {
  const items = pairs.flatMap(([term, meaning]) => [html("dt", {}, term), html("dd", {}, meaning)]);
  find(selector).replaceChildren(...items);
}

/**
 * Fills a description list with large numbers.
 * @param {string} selector
 * @param {string[][]} tiles Each one's name, value and remark.
 */
export function showTiles(selector, tiles) {
  const made = tiles.map(([name, value, remark]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value, html("small", {}, remark))),
  );
  find(selector).replaceChildren(...made);
}
