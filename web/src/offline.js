// The service worker. It keeps one version of the site, whole, for visits without a network.

/* global BUILT */

/** @typedef {Event & {request: Request, waitUntil: (job: unknown) => void, respondWith: (it: unknown) => void}} Job */

const FOLDER = new URL(".", location.href).href;
const CACHE = `${FOLDER} ${BUILT.version}`;
const scope = /** @type {{skipWaiting: () => void}} */ (/** @type {unknown} */ (self));

/** @type {(name: string, listener: (event: Job) => void) => void} */
const on = (name, listener) =>
  addEventListener(name, (event) => listener(/** @type {Job} */ (event)));

const ADDRESSES = ["./", ...BUILT.files].map((name) => new URL(name, FOLDER).href);

on("install", (event) => {
  // A page loads all that it needs when it opens, so the version can change under it.
  scope.skipWaiting();
  const requests = ADDRESSES.map((address) => new Request(address, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
});

on("activate", (event) => {
  const isOld = (/** @type {string} */ name) => name.startsWith(`${FOLDER} `) && name !== CACHE;
  const remove = (/** @type {string} */ name) => caches.delete(name);
  event.waitUntil(caches.keys().then((names) => Promise.all(names.filter(isOld).map(remove))));
});

on("fetch", (event) => {
  const { request } = event;
  const address = request.url.replace(/#.*/, "").replace(/\/(index\.html)?(\?.*)?$/, "/");
  if (!ADDRESSES.includes(address) || (request.cache === "reload" && request.mode !== "navigate"))
    return;
  const kept = caches.match(address, { cacheName: CACHE, ignoreVary: true });
  event.respondWith(kept.then((response) => response ?? fetch(request)));
});
