// Pyodide with the site's files, in a browser's worker or under Node.js.
//
// Starting Python and importing the API would take a visitor five seconds. So `publish` does both
// under Node.js, and a browser goes on from a snapshot of that memory.
import createPyodideModule from "./pyodide/pyodide.asm.js";
import { loadPyodide } from "./pyodide/pyodide.js";

const TABLE_STEP = 1024;

/** An archive is a line of JSON with its files' sizes, and then their contents. */
export function filesIn(archive) {
  let end = archive.indexOf(10) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(archive.subarray(0, end)));
  return Object.entries(sizes).map(([path, size]) => [path, archive.subarray(end, (end += size))]);
}

/** Link the C libraries before any code has run, so that they lie in the same places every time. */
async function link({ wasmTable, preloadedWasm, loadWebAssemblyModule }, libraries) {
  const modules = await Promise.all(libraries.map(([, content]) => WebAssembly.compile(content)));
  wasmTable.grow(TABLE_STEP - (wasmTable.length % TABLE_STEP)); // Node.js may lack the trampoline.
  for (const [at, [path]] of libraries.entries())
    preloadedWasm[path] = loadWebAssemblyModule(modules[at], {}, path, {});
}

async function install(emscripten, files) {
  const { FS } = emscripten;
  const isLibrary = ([path]) => path.endsWith(".so");
  const linking = link(emscripten, files.filter(isLibrary));
  const folders = files.map(([path]) => path.slice(0, path.lastIndexOf("/")));
  for (const folder of new Set(["/games", ...folders])) FS.mkdirTree(folder);
  FS.chdir("/games");
  for (const [path, content] of files)
    FS.createDataFile(path, "", isLibrary([path]) ? "" : content, true, true, true);
  await linking;
}

/** Resolve to Emscripten's module, with these files. `onLinked` gets it before any code runs. */
export function createModule(settings, files, onLinked) {
  return new Promise((resolve, reject) => {
    async function beforeRunning(emscripten) {
      emscripten.addRunDependency("files");
      await install(emscripten, await files);
      onLinked?.(emscripten);
      emscripten.removeRunDependency("files");
    }
    settings.preRun.push((emscripten) => beforeRunning(emscripten).catch(reject));
    createPyodideModule(settings).then(resolve, reject);
  });
}

/** Write a stream to the ranges of memory that Python had changed. A buffer would double the time. */
async function restore(emscripten, stream, { size, ranges }) {
  const { __PyRuntime, __PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET, getValue, setValue } = emscripten;
  const place = __PyRuntime + getValue(__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET, "i32");
  const trampoline = getValue(place, "i32"); // It depends on the JavaScript engine.
  emscripten.growMemory(size);
  for await (let piece of stream)
    while (piece.length) {
      const [range] = ranges;
      const part = piece.subarray(0, range.end - range.start);
      emscripten.HEAPU8.set(part, range.start);
      piece = piece.subarray(part.length);
      range.start += part.length;
      if (range.start === range.end) ranges.shift();
    }
  setValue(place, trampoline, "i32");
}

/** Return a `fetch` for the site's zipped files, which counts their bytes. */
function unzipping(download, countBytes) {
  const transform = (piece, stream) => {
    countBytes(piece.length);
    stream.enqueue(piece);
  };
  return async (url) => {
    const response = await download(`${url}.bin`, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${response.url}: ${response.status}`);
    const readAhead = { highWaterMark: Infinity };
    const counted = response.body.pipeThrough(new TransformStream({ transform }, {}, readAhead));
    const headers = { "Content-Type": "application/wasm" }; // Or it is not compiled as it arrives.
    return new Response(counted.pipeThrough(new DecompressionStream("gzip")), { headers });
  };
}

/** Resolve to Pyodide as `publish` has left it. This replaces `fetch`, which Pyodide calls too. */
export function resumePython(countBytes) {
  self.fetch = unzipping(fetch, countBytes);
  const snapshot = fetch("snapshot.json").then((response) => response.json());
  async function create(settings) {
    const files = fetch("files").then(async (response) => filesIn(await response.bytes()));
    const [emscripten, memory] = await Promise.all([
      createModule(settings, files),
      fetch("memory"),
    ]);
    await restore(emscripten, memory.body, await snapshot);
    return emscripten;
  }
  return loadPyodide({
    indexURL: new URL("pyodide/", import.meta.url).href,
    createPyodideModule: create,
    _loadSnapshot: snapshot.then(({ header }) => Uint8Array.from(header)),
  });
}
