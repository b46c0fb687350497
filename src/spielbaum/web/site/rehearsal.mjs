// Start a site under Node.js, and let `rehearsal.py` write what it finds into a folder.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [site, out, ...specs] = process.argv.slice(2);
const { loadPython, importSite } = await import(pathToFileURL(join(site, "python.js")));
const archive = Promise.resolve(new Response(readFileSync(join(site, "python.bin"))));
const pyodide = await loadPython(join(site, "pyodide"), archive, "/data");
pyodide.FS.mkdir("/out");
try {
  importSite(pyodide);
  pyodide.pyimport("spielbaum.web.site.rehearsal").rehearse(specs, "/out");
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
for (const name of pyodide.FS.readdir("/out").filter((each) => !each.startsWith(".")))
  writeFileSync(join(out, name), pyodide.FS.readFile(`/out/${name}`));
process.exit(0); // Python's threads are waiting for a turn, which Node.js cannot give them.
