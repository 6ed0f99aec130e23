// Keeps one whole version of the game for playing offline.
const SCOPE = self.registration.scope;
const FILES = $files.map((file) => new URL(file, SCOPE).href);
// Other games may share this origin, and so its caches.
const PREFIX = "glowtown " + SCOPE + " ";
const CACHE = PREFIX + "$version";
const PATIENCE_MS = 4000;

/** These are named by their content, so any copy is the right one. Games side by side may share the outer folder. */
const isLasting = (file) => file.startsWith(SCOPE + "files/") || !file.startsWith(SCOPE);

async function install() {
  const cache = await caches.open(CACHE);
  for (const file of FILES) {
    const lasting = isLasting(file);
    const response = (lasting && (await caches.match(file))) || (await fetch(file, { cache: lasting ? "force-cache" : "reload" }));
    if (!response.ok) throw new Error(file + " is missing");
    // A fresh Response forgets any redirect, which could not answer a navigation.
    await cache.put(file, new Response(response.body, response));
  }
  await self.skipWaiting();
}

async function activate() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await self.clients.claim();
}

async function respond(request, file) {
  const kept = await caches.match(file, { cacheName: CACHE });
  if (!kept) return fetch(request);
  if (isLasting(file)) return kept;
  // The page comes from the network when it can, so that a republished game shows at once.
  const fresh = fetch(request, { cache: "no-store" }).then((response) => (response.status < 500 ? response : kept), () => kept);
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, kept))]);
}

/** The rare parts of fonts are too many to fetch in advance, so each is kept once some text has needed it. */
async function keep(request, file) {
  const cache = await caches.open(CACHE);
  const response = (await cache.match(file)) || (await fetch(request));
  if (response.status === 200) cache.put(file, response.clone()).catch(console.warn);
  return response;
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const address = event.request.url.split(/[?#]/)[0];
  const file = address === SCOPE ? SCOPE + "index.html" : address;
  if (event.request.method !== "GET") return;
  if (FILES.includes(file)) event.respondWith(respond(event.request, file));
  else if (file.startsWith(SCOPE + "files/glyphs-")) event.respondWith(keep(event.request, file));
});
