// Starting Pyodide with the site's Python, in a browser's worker or under Node.js.
import createPyodideModule from "./pyodide/pyodide.asm.js";
import { loadPyodide } from "./pyodide/pyodide.js";

/** An archive is gzip of a line of JSON with its files' sizes, and then their contents. */
async function filesIn(response) {
  const unzipped = new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
  const bytes = new Uint8Array(await unzipped.arrayBuffer());
  let end = bytes.indexOf(10) + 1;
  const sizes = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return Object.entries(sizes).map(([path, size]) => [path, bytes.subarray(end, (end += size))]);
}

/** Resolve to Pyodide with the files of `archive`, a promise of its response. */
export async function loadPython(indexURL, archive, dataFolder) {
  const env = { SPIELBAUM_DATA: dataFolder, PYDANTIC_DISABLE_PLUGINS: "1" };
  const [pyodide, files] = await Promise.all([
    loadPyodide({ indexURL, env, createPyodideModule }),
    archive.then(filesIn),
  ]);
  const folders = files.map(([path]) => path.slice(0, path.lastIndexOf("/")));
  for (const folder of new Set(["/games", ...folders])) pyodide.FS.mkdirTree(folder);
  for (const [path, content] of files)
    pyodide.FS.createDataFile(path, "", content, true, true, true);
  return pyodide;
}

/** Return Python's class `Site`. */
export const importSite = (pyodide) =>
  pyodide.pyimport("spielbaum.web.site.starting").import_site();
