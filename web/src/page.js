// The page's elements.

/**
 * @template {HTMLElement} T
 * @param {new () => T} kind
 */
const finder = (kind) => (/** @type {string} */ id) => {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no #${id}`);
};

export const element = finder(HTMLElement);
export const input = finder(HTMLInputElement);
export const button = finder(HTMLButtonElement);
export const select = finder(HTMLSelectElement);
export const frame = finder(HTMLIFrameElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/** @type {Map<string, unknown>} */
const drawn = new Map();

/** Whether the part `id` has yet to be drawn from `source`. @type {(id: string, source: unknown) => boolean} */
export function isNew(id, source) {
  const isOld = drawn.has(id) && drawn.get(id) === source;
  drawn.set(id, source);
  return !isOld;
}

/** Text that is set again would be read out again. @type {(id: string, text: string) => void} */
export function write(id, text) {
  if (isNew(id, text)) element(id).textContent = text;
}

/**
 * @param {string} id
 * @param {string[][]} options Each is a value and, if that is not what to show, a label.
 * @param {string} [chosen]
 */
export function offer(id, options, chosen) {
  if (!isNew(id, JSON.stringify([options, chosen]))) return;
  const option = (/** @type {string[]} */ [value, label = value]) =>
    new Option(label, value, value === chosen, value === chosen);
  select(id).replaceChildren(...options.map(option));
}
