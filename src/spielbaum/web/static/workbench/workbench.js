// Starting, watching and stopping a puzzle's search. It runs on the server, with or without a page.
import { call, catalog, COMPILING, report } from "../api.js";
import { Board } from "../board/board.js";
import { scoreChart } from "../chart.js";
import { button, html, notice, pause, put, update } from "../dom.js";
import { downloads, dropZone } from "../files.js";
import { optionTexts, titleOf } from "../labels.js";
import { rulesButton } from "../rules.js";
import { fromServer, number, t } from "../words.js";
import { Settings } from "./settings.js";

const SEARCH = "/searches/background";
const POLL_MILLISECONDS = 250;
const DISMISSED = "dismissed search";

/** Return the view of a saved game, at a node or at its cursor. */
const readGame = (id, node, leaving) =>
  call("GET", `/games/${id}${node == null ? "" : `?node=${node}`}`, undefined, leaving);

/** Return the view at the end of a saved game, or null if that has been deleted. */
async function readEnd(id, leaving) {
  const view = await readGame(id, null, leaving).catch(() => null);
  const end = view?.line.at(-1)?.node ?? 0;
  return view && view.node !== end ? readGame(id, end, leaving) : view;
}

/** Return whether a search is running, or has left something that the user has not put aside. */
async function isNews(state, leaving) {
  if (state.running) return true;
  if (String(state.began) === localStorage.getItem(DISMISSED)) return false;
  return state.id ? Boolean(await readEnd(state.id, leaving)) : state.cut_off;
}

/** With an id, the search goes on from that saved game, at a node or at its cursor. */
export async function showWorkbench(place, leaving, id, node) {
  const given = id && (await readGame(id, node, leaving));
  const state = await call("GET", SEARCH, undefined, leaving);
  const { start, node: from } = state.request ?? {};
  const isFromHere = !given || (start === given.id && (from ?? given.node) === given.node);
  const search = isFromHere && (await isNews(state, leaving)) && state;
  if (search && !given && typeof start === "string") {
    const source = await readGame(start, from, leaving).catch(() => null);
    if (source) return location.replace(`#/workbench/${start}/${source.node}`);
  }
  const workbench = new Workbench(leaving, await catalog(), given, search);
  put(place, workbench.node);
  if (search) await Promise.all([workbench.offerMethods(), workbench.watch(search)]);
  else if (state.running) await workbench.waitFor(state);
  else await workbench.preview();
}

class Workbench {
  #state = { running: false }; // The state of the search that is shown.
  #isAnotherRunning = false;
  #previews = 0;

  constructor(leaving, listing, given, search) {
    Object.assign(this, { leaving, given, games: listing.games });
    const onStart = () => this.preview().catch(report);
    const onPattern = () => {
      if (!this.#state.began) this.#drawTitle(this.settings.setup);
      this.#drawActions();
    };
    this.settings = new Settings(listing, { given, search, leaving, onStart, onPattern });
    this.board = new Board();
    this.board.zoomable = true;
    this.stage = html("div", { class: "stage" });
    this.title = html("div", { class: "heading" });
    this.status = html("div", { class: "status", role: "status" });
    this.results = html("div", { class: "results" });
    this.actions = html("div", { class: "actions" });
    const lead = html("section", { class: "lead" }, this.actions, this.status, this.results);
    const panel = html("aside", {}, this.title, lead, this.settings.node, dropZone());
    this.node = html("div", { class: "table workbench" }, this.stage, panel);
  }

  /** Show what a search would start from. */
  async preview() {
    const mine = ++this.#previews; // A late answer must not replace what was chosen since.
    const { settings, given } = this;
    this.#dismiss();
    this.#drawTitle(settings.setup);
    this.#drawActions();
    put(this.results);
    if (settings.isAPattern) {
      this.#say(t("Draw a start pattern"), t("Click a point to set or clear its dot."));
      put(this.stage, settings.editor.node);
    } else if (given) {
      const headline = this.#isAnotherRunning
        ? t("Another search is running")
        : t("Search for a record");
      this.#say(headline, t("This search starts after move {}.", given.length));
    } else {
      this.#say(t("Search for a record"), t("Each better game is verified and saved at once."));
    }
    const { svg, methods } = await this.#askAboutTheStart();
    if (this.#previews !== mine) return;
    settings.offer(methods);
    if (settings.isAPattern) return;
    if (given || svg) this.#show(given?.svg ?? svg);
    else put(this.stage, html("p", { class: "board blank" }, t("The search chooses the dots.")));
  }

  async offerMethods() {
    this.settings.offer((await this.#askAboutTheStart()).methods);
  }

  async watch(state) {
    this.#previews++;
    const { began, setup } = state;
    this.#drawTitle(setup);
    while (state.began === began) {
      this.#state = state;
      if (state.svg) this.#show(state.svg);
      this.#drawActions();
      if (!state.running) return this.#drawEnd(state);
      this.#drawProgress(state);
      state = await this.#poll(state);
    }
    await this.preview(); // Another search has taken its place.
  }

  /** Show the given position while a search from elsewhere runs. The server has room for one. */
  async waitFor(state) {
    this.#isAnotherRunning = true;
    await this.preview();
    while (state.running) state = await this.#poll(state);
    this.#isAnotherRunning = false;
    await this.preview();
  }

  #askAboutTheStart() {
    return call("POST", "/preview", this.settings.example, this.leaving);
  }

  /** Put the search that is shown aside, so that the workbench no longer opens with it. */
  #dismiss() {
    if (this.#state.began) localStorage.setItem(DISMISSED, this.#state.began);
    this.#state = { running: false };
  }

  /** Fetch the next state. One request that fails does not end the watch. */
  async #poll(last) {
    await pause(POLL_MILLISECONDS);
    try {
      return await call("GET", `${SEARCH}?seen=${last.finds}`, undefined, this.leaving);
    } catch (error) {
      if (this.leaving.aborted) throw error;
      report(error);
      await pause(2000);
      return { ...last, svg: null };
    }
  }

  async #search() {
    this.#previews++;
    await this.watch(await call("POST", SEARCH, this.settings.request, this.leaving));
  }

  async #play() {
    location.hash = `#/game/${(await call("POST", "/games", this.settings.setup)).id}`;
  }

  #show(picture) {
    if (!this.board.node.isConnected) put(this.stage, this.board.node);
    this.board.show(picture);
  }

  #say(headline, text, attributes = {}) {
    put(this.status, html("strong", {}, headline), html("span", attributes, text));
  }

  #drawTitle(setup) {
    const usual = this.games.find(({ name }) => name === setup.game)?.options;
    const name = html("h1", {}, titleOf(setup.game));
    const options = html("p", { class: "options muted" }, optionTexts(setup, usual).join(" · "));
    if (this.title.firstChild?.textContent === name.textContent + options.textContent) return;
    const rules = rulesButton(setup.game, { ...setup.options, start: undefined });
    put(this.title, html("div", {}, name, options), rules);
  }

  #drawActions() {
    const { running, id } = this.#state;
    const { isAPattern, editor } = this.settings;
    const action = (label, job, attributes) =>
      button(label, () => job()?.catch(report), attributes);
    const link = (label, href, onclick) => html("a", { class: "button", href, onclick }, label);
    const main = { class: "primary", "data-key": "go" };
    const stop = () => call("DELETE", SEARCH);
    this.settings.node.disabled = running;
    if (running) return update(this.actions, action(t("Stop"), stop, main));
    if (this.#isAnotherRunning) {
      const watch = link(t("Watch the other search"), "#/workbench");
      return update(this.actions, watch, action(t("Stop the other search"), stop));
    }
    const erase = editor.cleared
      ? action(t("Undo"), () => editor.restore(), { "data-key": "erase" })
      : action(t("Clear"), () => editor.clear(), { "data-key": "erase" });
    update(
      this.actions,
      action(t("Search"), () => this.#search(), main),
      id && link(t("Replay"), `#/game/${id}`),
      id && this.given && link(t("New search"), "#/workbench", () => this.#dismiss()),
      isAPattern && (id ? action(t("Edit the pattern"), () => this.preview()) : erase),
      isAPattern && action(t("Play it yourself"), () => this.#play()),
    );
  }

  #drawProgress({ id, best, playouts, seconds, allowed, gains, records, compiling }) {
    if (!id) return this.#say(t("Searching…"), compiling ? COMPILING : "");
    const pace = t("{} playouts a second", number(playouts / Math.max(seconds, 0.001)));
    const left = t("{} s left", number(Math.max(allowed - seconds, 0)));
    const progress = compiling ? COMPILING : `${pace} · ${left}`;
    this.#say(t("Best score {}", best), progress, { "aria-hidden": "true" });
    const goesOn = t("It goes on if you leave this page.");
    put(this.results, scoreChart(gains, seconds), this.#notes(recordText(records), goesOn));
  }

  async #drawEnd({ id, best, seconds, gains, records, error, cut_off: isCutOff }) {
    const mine = this.#previews;
    if (error) notice(fromServer(error));
    const game = id && (await readEnd(id, this.leaving));
    if (this.#previews !== mine) return;
    const cutOff = isCutOff && t("The search was cut off when the server ended.");
    if (!game) {
      await this.preview(); // It has found nothing, or its game has been deleted.
      return put(this.results, this.#notes(cutOff));
    }
    const changed = !game.original && t("The saved game has been changed since.");
    this.#show(game.svg);
    this.#say(t("Best score {}", best), t("Verified and saved, after {} s.", number(seconds)));
    const notes = this.#notes(cutOff, changed, recordText(records));
    put(this.results, scoreChart(gains, seconds), notes, downloads(game));
  }

  #notes(...texts) {
    const { given } = this;
    const origin =
      given && this.#state.began && t("This search starts after move {}.", given.length);
    return [origin, ...texts].map((text) => text && html("p", { class: "muted" }, text));
  }
}

function recordText(records) {
  const record = Object.values(records).at(-1);
  return record != null && t("Published record: {}", record);
}
