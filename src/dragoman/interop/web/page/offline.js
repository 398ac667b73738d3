// The service worker: it stores the whole site at the first visit, and answers from that store ever after.
// The export puts VERSION, and the SIZES of the files by their paths, above this comment.

const PREFIX = `dragoman ${registration.scope} `; // One host may have several such sites.
const STORE = PREFIX + VERSION;
const TOTAL = Object.values(SIZES).reduce((sum, size) => sum + size);

async function storeAll() {
  const [store, pages] = await Promise.all([caches.open(STORE), clients.matchAll({ includeUncontrolled: true })]);
  let received = 0;
  await Promise.all(Object.keys(SIZES).map(async (path) => {
    const response = await fetch(path, { cache: "reload" });
    if (!response.ok) throw new Error(`the server said ${response.status} for ${path}`);
    const counted = response.body.pipeThrough(new TransformStream({
      transform(chunk, stream) {
        received += chunk.length;
        const progress = { percent: Math.min(100, Math.floor(100 * received / TOTAL)), megabytes: Math.ceil(TOTAL / 1e6) };
        pages.forEach((page) => page.postMessage(progress));
        stream.enqueue(chunk);
      },
    }));
    const headers = { "Content-Type": response.headers.get("Content-Type") ?? "" };
    await store.put(path, new Response(await new Response(counted).blob(), { headers }));
  }));
}

async function dropOlderVersions() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== STORE);
  await Promise.all(older.map((name) => caches.delete(name)));
}

async function answer(request) {
  const path = new URL(request.url).pathname.replace(/\/$/, "/index.html");
  return await caches.match(path, { cacheName: STORE }) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(storeAll().then(() => skipWaiting())));
addEventListener("activate", (event) => event.waitUntil(dropOlderVersions().then(() => clients.claim())));
addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
