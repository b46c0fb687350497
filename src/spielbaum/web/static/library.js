// The saved games: searching, filtering, naming and deleting them.
import { call, catalog, report } from "./api.js";
import { button, html, put, select } from "./dom.js";
import { downloads, dropZone, renameDialog } from "./files.js";
import { givenText, optionTexts, payoffText, playerNames, titleOf } from "./labels.js";
import { language, t } from "./words.js";

const PAGE = 50;
const STATUSES = [
  ["", t("Any state")],
  ["running", t("In progress")],
  ["finished", t("Finished")],
];
const filter = { search: "", game: "", status: "" }; // It outlasts a visit to one of the games.

export async function showLibrary(place, leaving) {
  const library = new Library((await catalog()).games, leaving);
  await library.load();
  put(place, library.node);
}

class Library {
  #loading = new AbortController();
  #rows = []; // These have been fetched for the chosen game and state, whatever the search.
  #last; // The place of the oldest of them.
  #isComplete = false;
  #wanted = PAGE;

  constructor(games, leaving) {
    Object.assign(this, { games, leaving });
    this.list = html("ul", { class: "library" });
    this.empty = html("p", { class: "muted", role: "status" });
    this.more = button(t("Older games"), () => this.load(this.#wanted + PAGE).catch(report));
    const title = html("h1", {}, t("Saved games"));
    const parts = [title, this.#filters(), this.empty, this.list, this.more, dropZone()];
    this.node = html("div", { class: "narrow" }, parts);
  }

  #filters() {
    const setter = (name) => (value) => {
      filter[name] = value;
      if (name !== "search") this.#forget();
      this.load().catch(report);
    };
    const label = t("Search names, players and comments");
    const search = html("input", {
      type: "search",
      value: filter.search,
      maxlength: 200,
      placeholder: label,
      "aria-label": label,
      oninput: () => setter("search")(search.value),
    });
    const games = [["", t("All games")], ...this.games.map(({ name }) => [name, titleOf(name)])];
    return html(
      "div",
      { class: "filters" },
      search,
      select(games, filter.game, setter("game"), { "aria-label": t("Game") }),
      select(STATUSES, filter.status, setter("status"), { "aria-label": t("State") }),
    );
  }

  /** Show so many games. The search is made here, since only the page knows a row's words. */
  async load(wanted = PAGE) {
    this.#loading.abort();
    this.#loading = new AbortController();
    this.#wanted = wanted;
    const signal = AbortSignal.any([this.#loading.signal, this.leaving]);
    while (!this.#isComplete && this.#matches().length < wanted) await this.#fetchPage(signal);
    const matches = this.#matches();
    put(
      this.list,
      matches.slice(0, wanted).map(({ node }) => node),
    );
    this.more.hidden = this.#isComplete && matches.length <= wanted;
    this.empty.hidden = matches.length > 0;
    const nothing = t("No games yet. Every game is saved here as you play it.");
    put(this.empty, Object.values(filter).some(Boolean) ? t("No game matches.") : nothing);
  }

  #forget() {
    this.#rows = [];
    this.#last = undefined;
    this.#isComplete = false;
  }

  async #fetchPage(signal) {
    const fields = { game: filter.game, status: filter.status, before: this.#last };
    const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
    const games = await call("GET", `/games?${query}`, undefined, signal);
    this.#rows.push(...games.map((game) => this.#row(game)));
    this.#last = games.at(-1)?.place;
    this.#isComplete = games.length < PAGE;
  }

  #matches() {
    const words = folded(filter.search).split(/\s+/);
    return this.#rows.filter(({ text }) => words.every((word) => text.includes(word)));
  }

  /** A row has a `node`, and the `text` that the search looks at. */
  #row(game) {
    const replaceBy = (...rows) => {
      this.#rows = this.#rows.flatMap((each) => (each === row ? rows : each));
      return this.load(this.#wanted);
    };
    const remove = async () => {
      if (!confirm(t("Delete this game for good?"))) return;
      await call("DELETE", `/games/${encodeURIComponent(game.id)}`);
      await replaceBy();
    };
    const rename = () => renameDialog(game, (name) => replaceBy(this.#row({ ...game, name })));
    const tools = html(
      "div",
      { class: "tools" },
      !game.damaged && [downloads(game), button(t("Rename"), rename, { class: "quiet" })],
      button(t("Delete"), () => remove().catch(report), { class: "quiet" }),
    );
    const entry = game.damaged ? damagedEntry(game) : this.#entry(game);
    const texts = [...entry.children].map((part) => part.textContent);
    const text = folded([...texts, game.searchable].join(" "));
    const row = { node: html("li", {}, entry, tools), text };
    return row;
  }

  #entry(game) {
    const usual = this.games.find(({ name }) => name === game.game)?.options;
    const kind = [game.name && titleOf(game.game), ...optionTexts(game, usual)];
    return html(
      "a",
      { href: `#/game/${game.id}` },
      html("strong", {}, game.name || titleOf(game.game)),
      dateOf(game),
      html("span", { class: "muted" }, kind.filter(Boolean).join(" · ")),
      html("span", {}, describe(game)),
    );
  }
}

// Upper case also makes "ß" and "ss" alike.
const folded = (text) => text.normalize().toUpperCase();

function damagedEntry(game) {
  const text = t("This saved game is damaged, and cannot be opened.");
  return html("div", {}, html("strong", { class: "problem" }, text), dateOf(game));
}

function dateOf({ changed }) {
  const style = { dateStyle: "medium", timeStyle: "short" };
  return html("time", {}, new Date(1000 * changed).toLocaleString(language, style));
}

function describe(game) {
  const { score, length, over, winner, author, method } = game;
  const result = winner == null ? t("drawn") : ["1–0", "0–1"][winner];
  const ending = game.payoffs?.map(payoffText).join(", ") ?? result;
  const parts =
    score == null
      ? [playerNames(game).join(" – "), t("Moves: {}", length), over ? ending : t("in progress")]
      : [t("Score {}", score), over ? t("finished") : t("in progress")];
  const credit = author ? t("By {}", author) : method && t("found by {}", method.split(/[: ]/)[0]);
  return [...parts, credit, givenText(game)].filter(Boolean).join(" · ");
}
