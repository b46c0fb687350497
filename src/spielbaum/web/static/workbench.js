// Starting, watching and stopping a puzzle's search.
import { call, catalog, COMPILING, events, report } from "./api.js";
import { Board } from "./board.js";
import { scoreChart } from "./chart.js";
import { button, field, html, put, select } from "./dom.js";
import { downloads, dropZone } from "./files.js";
import { titleOf } from "./labels.js";
import { PatternEditor } from "./pattern.js";
import { rulesButton } from "./rules.js";
import { number, t } from "./words.js";

const TIMES = [
  ["10", "10 s"],
  ["60", "1 min"],
  ["600", "10 min"],
  ["3600", "1 h"],
];

/** With an id, the search goes on from that saved game's position. */
export async function showWorkbench(place, leaving, id) {
  const given = id && (await call("GET", `/games/${id}`, undefined, leaving));
  await new Workbench(place, leaving, await catalog, given).preview();
}

class Workbench {
  settings = { variant: "5T", method: "best", seconds: "10", start: "cross" };
  running = null;
  previews = 0;

  constructor(place, leaving, { games, methods }, given) {
    Object.assign(this, { leaving, given });
    this.board = new Board();
    this.board.zoomable = true;
    this.editor = new PatternEditor();
    this.stage = html("div", { class: "stage" });
    this.status = html("div", { class: "status", role: "status" });
    this.results = html("div", { class: "results" });
    this.actions = html("div", { class: "actions" });
    const game = given ? given.game : "morpion";
    const variants = games
      .find(({ name }) => name === "morpion")
      .options.find(({ name }) => name === "variant").choices;
    const twice = (values) => values.map((value) => [value, value]);
    this.fields = html(
      "fieldset",
      {},
      !given && this.setting("variant", t("Variant"), twice(variants)),
      !given &&
        this.setting("start", t("Start from"), [
          ["cross", t("the cross")],
          ["pattern", t("a pattern that you draw")],
        ]),
      this.setting("method", t("Method"), twice(["best", ...methods.map(({ name }) => name)])),
      this.setting("seconds", t("Time"), TIMES),
    );
    const heading = html(
      "div",
      { class: "heading" },
      html("h1", {}, titleOf(game)),
      rulesButton(game),
    );
    const lead = html("section", { class: "lead" }, this.status, this.actions, this.results);
    put(
      place,
      html(
        "div",
        { class: "table" },
        this.stage,
        html("aside", {}, heading, lead, this.fields, dropZone()),
      ),
    );
  }

  setting(name, label, choices) {
    const change = (value) => {
      this.settings[name] = value;
      if (name === "start" || name === "variant") this.preview().catch(report);
    };
    return field(label, select(choices, this.settings[name], change, { name }));
  }

  get setup() {
    const { variant, start } = this.settings;
    return {
      game: "morpion",
      options: { variant, ...(start === "pattern" && { start: this.editor.text }) },
    };
  }

  async preview() {
    const mine = ++this.previews; // A late answer must not replace what was chosen since.
    this.isDrawing = this.settings.start === "pattern";
    put(this.results);
    this.drawActions();
    if (this.isDrawing) {
      put(
        this.status,
        html("strong", {}, t("Draw a start pattern")),
        html("span", {}, t("Click a point to set or clear its dot.")),
      );
      return put(this.stage, this.editor.node);
    }
    const from = this.given
      ? t("It starts after move {}.", this.given.length)
      : t("Each better game is verified and saved at once.");
    put(this.status, html("strong", {}, t("Search for a record")), html("span", {}, from));
    const { svg } = this.given || (await call("POST", "/preview", this.setup, this.leaving));
    if (this.previews === mine && !this.running) this.show(svg);
  }

  show(picture) {
    if (!this.board.node.isConnected) put(this.stage, this.board.node);
    this.board.show(picture);
  }

  drawActions() {
    const attributes = { class: "primary", "data-key": "go" };
    const idle = !this.running && this.settings.start === "pattern";
    this.fields.disabled = Boolean(this.running);
    put(
      this.actions,
      this.running
        ? button(t("Stop"), () => this.running.abort(), attributes)
        : button(t("Search"), () => this.search(), attributes),
      idle && this.isDrawing && button(t("Clear"), () => this.editor.clear()),
      idle && !this.isDrawing && button(t("Edit the pattern"), () => this.preview()),
      idle && button(t("Play it yourself"), () => this.play().catch(report)),
    );
  }

  async play() {
    location.hash = `#/game/${(await call("POST", "/games", this.setup)).id}`;
  }

  async search() {
    const { method, seconds } = this.settings;
    const request = {
      start: this.given ? this.given.id : this.setup,
      method,
      time: Number(seconds),
    };
    const found = {};
    this.running = new AbortController();
    this.drawActions();
    try {
      for await (const event of events(
        "/searches",
        request,
        AbortSignal.any([this.running.signal, this.leaving]),
      )) {
        Object.assign(found, event);
        if (event.compiling) put(this.status, html("span", {}, COMPILING));
        if (event.svg) this.show(event.svg);
        if (found.id) this.drawProgress(found, request.time);
      }
    } catch (error) {
      report(error);
    }
    this.running = null;
    this.isDrawing &&= !found.id;
    this.drawActions();
    if (found.id) await this.drawEnd(found).catch(report);
    else if (!this.leaving.aborted) await this.preview().catch(report);
  }

  drawProgress({ best, playouts, seconds, gains }, allowed) {
    const pace = t("{} playouts a second", number(playouts / Math.max(seconds, 0.001)));
    const left = t("{} s left", number(Math.max(allowed - seconds, 0)));
    put(
      this.status,
      html("strong", {}, t("Best score {}", best)),
      html("span", { "aria-hidden": "true" }, `${pace} · ${left}`),
    );
    put(this.results, scoreChart(gains, seconds));
  }

  async drawEnd({ id, seconds }) {
    const game = await call("GET", `/games/${id}`, undefined, this.leaving); // It may be newer.
    const best = game.score;
    this.show(game.svg);
    put(
      this.status,
      html("strong", {}, t("Best score {}", best)),
      html("span", {}, t("Verified and saved, after {} s.", number(seconds))),
    );
    this.actions.append(html("a", { class: "button", href: `#/game/${id}` }, t("Replay")));
    this.results.append(downloads(game));
  }
}
