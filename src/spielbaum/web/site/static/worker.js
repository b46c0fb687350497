// The worker that stands for the server. All tabs of the site share it, and so its saved games.
import { resumePython } from "./python.js";
import { keepInTheBrowser } from "./storage.js";

const HOME = new URL("..", location).pathname;
const DATA = `/spielbaum${HOME.slice(0, -1)}`; // Sites on one host keep their games apart.
const ports = new Set();
let progress = { share: 0 };

function tellAll(message) {
  for (const port of ports) port.postMessage(message);
}

const notice = (text) => tellAll({ notice: text });
const advance = (state) => tellAll((progress = state));

/** Ask the pages for a picture's pixels, since a worker cannot draw SVG. Any one's will do. */
function rasterise(svg, width, background) {
  return new Promise((resolve) => {
    for (const port of ports) {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }) => resolve(data);
      port.postMessage({ rasterise: [svg, width, background] }, [port2]);
    }
  });
}

async function start() {
  const { large, download } = await (await fetch("site.json", { cache: "no-cache" })).json();
  let loaded = 0;
  const pyodide = await resumePython((bytes) => advance({ share: (loaded += bytes) / download }));
  const save = await keepInTheBrowser(pyodide.FS, DATA, notice);
  const site = pyodide.pyimport("spielbaum.web.site.worker").SITE;
  await site.open.callPromising(DATA, large, notice, rasterise);
  advance({ isReady: true });
  return { site, save };
}

/** Answer on the request's own port. Any message there says that the page has lost interest. */
async function answer(request, port) {
  const gone = new Promise((resolve) => (port.onmessage = () => resolve()));
  try {
    const { site, save } = await starting;
    const reply = async (status, headers, piece) => {
      await save(); // A page hears of no change that a reload could lose.
      port.postMessage({ status, headers, piece });
    };
    await site.answer(request, reply, () => gone);
  } catch (error) {
    console.error(error);
  }
  port.postMessage({ isDone: true });
}

function welcome(port) {
  ports.add(port);
  port.onmessage = ({ data, ports: [replies] }) => answer(data, replies);
  port.postMessage(progress);
}

// Two workers would overwrite each other's games. So one of a newer site ends the one before it.
const workers = new BroadcastChannel(DATA);
workers.postMessage("started");
workers.onmessage = () => {
  advance({ failure: "This site has been opened anew in another tab. Reload this page." });
  close();
};

const starting = start();
starting.catch((error) => advance({ failure: `The site cannot start: ${error.message}` }));
if ("onconnect" in self) self.onconnect = ({ ports: [port] }) => welcome(port);
else welcome(self);
