// Keeps one whole version of the game for playing offline.
const FILES = $files;
// Other games may share this origin, and so its caches.
const PREFIX = "glowtown " + self.registration.scope + " ";
const CACHE = PREFIX + "$version";
const PATIENCE_MS = 4000;

async function install() {
  const cache = await caches.open(CACHE);
  for (const file of FILES) {
    // Those in files/ are named by their content, so any copy is the right one.
    const lasting = file.startsWith("files/");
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
  if (file.startsWith("files/")) return kept;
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
  const file = address.slice(self.registration.scope.length) || "index.html";
  if (event.request.method !== "GET" || !address.startsWith(self.registration.scope)) return;
  if (FILES.includes(file)) event.respondWith(respond(event.request, file));
  else if (file.startsWith("files/glyphs-")) event.respondWith(keep(event.request, file));
});
