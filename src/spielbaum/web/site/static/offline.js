// The service worker, which keeps a copy of the site for when its host cannot be reached.

const CACHE = location.href; // It holds the site's version.

async function keepACopy() {
  const { files } = await (await fetch("site/site.json", { cache: "no-cache" })).json();
  const visible = files.filter((name) => !name.startsWith("."));
  const requests = ["./", ...visible].map((name) => new Request(name, { cache: "no-cache" }));
  await (await caches.open(CACHE)).addAll(requests);
  await skipWaiting();
}

async function dropOlderCopies() {
  const isOlder = (name) => name !== CACHE && name.startsWith(CACHE.split("?")[0]);
  await Promise.all((await caches.keys()).filter(isOlder).map((name) => caches.delete(name)));
}

/** Ask the host first, so that a reload always brings the newest site. */
async function respond(request) {
  try {
    return await fetch(request, { cache: "no-cache" });
  } catch (error) {
    const copy = await (await caches.open(CACHE)).match(request, { ignoreSearch: true });
    return copy ?? Promise.reject(error);
  }
}

addEventListener("install", (event) => event.waitUntil(keepACopy()));
addEventListener("activate", (event) => event.waitUntil(dropOlderCopies()));
addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
