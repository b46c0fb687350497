// The page's way in on a site. What the page asks of the server goes to a worker instead.
import { BASE, report } from "../api.js";
import { html, notice, pause, picture, put } from "../dom.js";
import { fromServer, t } from "../words.js";

const { search: VERSION } = new URL(import.meta.url);
const COPYING_DELAY = 2000; // Milliseconds. Making the copy for offline use would slow a first move.
const download = fetch;
// `publish` has put the first screens' requests to the API, so that they need not wait for Python.
const earlyAnswers = download("site/answers.json", { cache: "no-cache" }).then((it) => it.json());
const { promise: connected, resolve: connect } = Promise.withResolvers();
const bar = html("progress");
const banner = html(
  "div",
  { id: "loading", role: "status", popover: "manual" },
  t("Loading…"),
  bar,
);
let isReady = false;

async function ask(url, { method = "GET", body = "", signal } = {}) {
  const early = isReady ? null : (await earlyAnswers)[`${method} ${url} ${body}`];
  if (early) return new Response(early);
  if (!isReady) showOnTop(banner);
  const content = await new Blob([body]).arrayBuffer();
  const worker = await connected;
  signal?.throwIfAborted();
  const { port1, port2 } = new MessageChannel();
  worker.postMessage({ method, target: `/${url}`, body: content }, [port2]);
  return responseOn(port1, signal);
}

/** The worker sends the status and the headers, then the body's pieces, and then that it is done. */
function responseOn(port, signal) {
  return new Promise((resolve, reject) => {
    let pieces;
    const body = new ReadableStream({ start: (controller) => (pieces = controller) });
    const listening = new AbortController();
    const abandon = () => {
      port.onmessage = null;
      port.postMessage("gone");
      listening.abort();
      pieces.error(signal?.reason);
      reject(signal?.reason);
    };
    signal?.addEventListener("abort", abandon, listening);
    addEventListener("pagehide", abandon, listening);
    let response;
    port.onmessage = ({ data: { status, headers, piece, isDone } }) => {
      if (status) response = new Response(status === 204 ? null : body, { status, headers });
      if (piece) pieces.enqueue(piece);
      // Only a stream of events is handed over early. Firefox logs an abort during `json()`.
      if (response && (isDone || !response.headers.has("Content-Length"))) resolve(response);
      if (!isDone) return;
      listening.abort();
      pieces.close();
      port.close();
      reject(new TypeError("The worker has failed.")); // Unless it has answered.
    };
  });
}

/** A link cannot lead to the worker, so fetch its file and offer that. */
async function downloadFromTheWorker(event) {
  const url = event.target.closest(`a[href^="${BASE}/"]`)?.getAttribute("href");
  if (!url) return;
  event.preventDefault();
  const response = await ask(url);
  if (!response.ok) return notice(fromServer((await response.json()).error));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function rasterise(svg, width, background) {
  const image = html("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const height = Math.round((width * image.naturalHeight) / image.naturalWidth);
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.fillStyle = background;
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return (await context.canvas.convertToBlob()).arrayBuffer();
}

/** A dialog that was opened later would cover it. */
function showOnTop(popover) {
  popover.hidePopover();
  popover.showPopover();
}

function fail(text) {
  put(banner, fromServer(text));
  showOnTop(banner);
}

async function hear({ data, ports: [port] }) {
  if (data.share) bar.value = data.share;
  if (data.notice) notice(fromServer(data.notice), { lasting: true });
  if (data.rasterise) port.postMessage(await rasterise(...data.rasterise));
  if (data.failure) fail(data.failure);
  if (!data.isReady) return;
  isReady = true;
  banner.hidePopover();
  await pause(COPYING_DELAY);
  navigator.serviceWorker?.register(`offline.js${VERSION}`).catch(console.warn);
}

function startWorker() {
  const worker = new (self.SharedWorker ?? Worker)(`site/worker.js${VERSION}`, { type: "module" });
  const port = worker.port ?? worker;
  worker.onerror = () => fail("The site cannot start: its worker does not load.");
  port.onmessage = hear;
  connect(port);
}

/** Return the board that a link to a game's start leads to, to show until the game can be. */
async function linkedBoard() {
  const [screen, query] = location.hash.split("?");
  const link = new URLSearchParams(query);
  const setup = JSON.stringify({ game: link.get("game"), options: {} });
  const preview = (await earlyAnswers)[`POST ${BASE}/preview ${setup}`];
  if (screen !== "#/new" || link.size > 1 || !preview) return "";
  return html("div", { class: "awaited" }, picture(JSON.parse(preview).svg));
}

self.fetch = (url, how) =>
  String(url).startsWith(`${BASE}/`) ? ask(url, how) : download(url, how);
addEventListener("click", (event) => downloadFromTheWorker(event).catch(report));
document.body.append(banner);
banner.showPopover();
const board = await linkedBoard();
document.querySelector("main").append(board);
if (WebAssembly.Suspending) startWorker();
else fail("This site needs a newer browser, one that has WebAssembly's promise integration.");
await import("../app.js");
document.querySelector("main").append(board); // The page has cleared that.
