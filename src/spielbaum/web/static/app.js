// The frame of the page, and which screen its address shows.
import { report } from "./api.js";
import { html, iconButton, put } from "./dom.js";
import { openFile } from "./files.js";
import { showHome } from "./home.js";
import { showLibrary } from "./library.js";
import { showGame } from "./play.js";
import { language, t } from "./words.js";
import { showWorkbench } from "./workbench.js";

const SCREENS = { "": showHome, game: showGame, saved: showLibrary, workbench: showWorkbench };
const root = document.documentElement;
const main = document.querySelector("main");
let leaving = new AbortController();

function setTheme(theme) {
  root.dataset.theme = theme;
}

function switchTheme() {
  setTheme(root.dataset.theme === "dark" ? "light" : "dark");
  localStorage.setItem("theme", root.dataset.theme);
}

function switchLanguage() {
  localStorage.setItem("language", language === "de" ? "en" : "de");
  location.reload();
}

function drawHeader(screen) {
  const link = (name, label) =>
    html("a", { href: `#/${name}`, "aria-current": name === screen && "page" }, label);
  const [code, name] = language === "de" ? ["EN", "English"] : ["DE", "Deutsch"];
  put(
    document.querySelector("header"),
    html(
      "a",
      { href: "#/", class: "brand", "aria-label": "Spielbaum" },
      html("img", { src: "icon.svg", alt: "" }),
      html("span", {}, "Spielbaum"),
    ),
    html(
      "nav",
      {},
      link("", t("Play")),
      link("workbench", t("Workbench")),
      link("saved", t("Saved")),
    ),
    iconButton(code, name, switchLanguage, { class: "quiet" }),
    iconButton("◐", t("Light or dark"), switchTheme, { class: "quiet" }),
  );
}

function route() {
  const [, screen = "", id] = location.hash.split("/");
  leaving.abort();
  leaving = new AbortController();
  document.querySelector("dialog")?.close();
  drawHeader(screen);
  const place = html("div");
  put(main, place);
  const show = Object.hasOwn(SCREENS, screen) ? SCREENS[screen] : showHome;
  show(place, leaving.signal, id && encodeURIComponent(id)).catch(report);
}

root.lang = language;
setTheme(
  localStorage.getItem("theme") ??
    (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
);
addEventListener("hashchange", route);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (event.dataTransfer.files.length) openFile(event.dataTransfer.files[0]);
});
route();
