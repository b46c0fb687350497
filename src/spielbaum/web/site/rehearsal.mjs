// Start a site under Node.js, in its folder. Write there what `rehearsal.py` finds, a snapshot of
// Python's memory, and the bytecode that was missing.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const PAGE = 4096;
const ENVIRONMENT = {
  SPIELBAUM_DATA: "/games",
  PYDANTIC_DISABLE_PLUGINS: "1",
  PYTHONNODEBUGRANGES: "1",
  // The snapshot must not hold this machine's language, time zone or random numbers.
  LANG: "C.UTF-8",
  PYTHONHASHSEED: "0",
};
process.env.TZ = "UTC";

// Python asks only once whether stacks can be set aside, and in a browser they can.
WebAssembly.promising ??= (exported) => exported;
WebAssembly.Suspending ??= function (imported) {
  return imported;
};

const { createModule, filesIn } = await import(pathToFileURL("python.js"));
const { loadPyodide } = await import(pathToFileURL("pyodide/pyodide.js"));

/** Fill the free pieces of the heap with zeros, which need hardly any room. */
function wipeFreeMemory({ HEAPU8, _calloc, _free, _malloc_trim, _sbrk }) {
  _malloc_trim(0);
  const end = _sbrk(0);
  HEAPU8.fill(0, end);
  const pieces = [];
  for (let size = 2 ** 16; size >= 8; size /= 2) {
    do pieces.push(_calloc(size, 1));
    while (pieces.at(-1) + size < end);
  }
  for (const piece of pieces) _free(piece);
}

/** Return the ranges of pages in which the memory differs from its beginning, or else from zero. */
function changedRanges(memory, beginning) {
  const before = Buffer.concat([beginning], memory.length);
  const ranges = [];
  for (let start = 0; start < memory.length; start += PAGE) {
    const end = start + PAGE;
    if (!before.compare(memory, start, end, start, end)) continue;
    if (ranges.at(-1)?.end === start) ranges.at(-1).end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

/** Pyodide's own snapshot is a header on the objects of JavaScript, and then all the memory. */
function writeSnapshot(pyodide, linked) {
  const { wasmTable } = pyodide._module;
  for (let at = linked.functions; at < wasmTable.length; at++)
    if (wasmTable.get(at)) throw new Error("A snapshot cannot hold a callback of ctypes.");
  wipeFreeMemory(pyodide._module);
  const memory = pyodide._module.HEAPU8;
  const size = memory.length;
  const header = [...pyodide.makeMemorySnapshot().subarray(0, -size)];
  const ranges = changedRanges(memory, linked.memory);
  const contents = ranges.map(({ start, end }) => memory.subarray(start, end));
  writeFileSync("snapshot.json", JSON.stringify({ header, size, ranges }));
  writeFileSync("memory", Buffer.concat(contents));
}

async function rehearse(specs) {
  let linked;
  const files = filesIn(readFileSync("files"));
  const onLinked = ({ HEAPU8, wasmTable }) =>
    (linked = { memory: HEAPU8.slice(), functions: wasmTable.length });
  const pyodide = await loadPyodide({
    indexURL: "pyodide",
    createPyodideModule: (settings) => createModule(settings, files, onLinked),
    env: ENVIRONMENT,
    _sysExecutable: "python", // Or the snapshot would hold a path of this machine.
    _makeSnapshot: true,
  });
  const rehearsal = pyodide.pyimport("spielbaum.web.site.rehearsal");
  writeFileSync("findings.json", rehearsal.rehearse(...specs));
  writeSnapshot(pyodide, linked);
  mkdirSync("bytecode");
  pyodide.mountNodeFS("/bytecode", "bytecode");
  rehearsal.write_bytecode("/bytecode");
}

try {
  await rehearse(process.argv.slice(2));
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
process.exit(0); // Python's threads are waiting for a turn, which Node.js cannot give them.
