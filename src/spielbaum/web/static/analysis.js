// The live evaluation beside the board.
import { COMPILING, events, report } from "./api.js";
import { button, html, pause, put, select, update } from "./dom.js";
import { seatName, valueText } from "./labels.js";
import { fromServer, number, t } from "./words.js";

const COLUMNS = {
  evaluation: t("evaluation"),
  learned: t("learned"),
  beads: t("beads"),
  rating: t("rating"),
  chance: t("chance"),
};

export class Analysis {
  #player = "best";
  #running = new AbortController();

  constructor(board, onMove, leaving) {
    Object.assign(this, { board, onMove, leaving });
    const onchange = () => {
      this.board.repaint(this.view.svg);
      this.follow(this.view);
    };
    this.toggle = html("input", { type: "checkbox", role: "switch", onchange });
    this.chooser = html("span");
    this.onchange = onchange;
    this.body = html("div");
    const heading = html(
      "div",
      { class: "heading" },
      html("label", { class: "row" }, this.toggle, t("Analysis")),
      this.chooser,
    );
    this.node = html("section", { class: "analysis" }, heading, this.body);
  }

  stop() {
    this.#running.abort();
  }

  follow(view) {
    this.stop();
    this.#running = new AbortController();
    this.view = view;
    const choose = (player) => {
      this.#player = player;
      this.onchange();
    };
    const players = ["best", ...view.players.filter((name) => name !== "random")].map((name) => [
      name,
      seatName(name),
    ]);
    update(
      this.chooser,
      this.toggle.checked &&
        select(players, this.#player, choose, {
          "aria-label": t("Analyse with"),
          "data-key": "player",
        }),
    );
    this.board.label([]);
    this.body.classList.add("stale");
    if (!this.toggle.checked || view.over) return void put(this.body);
    this.#run(view, AbortSignal.any([this.#running.signal, this.leaving])).catch((error) => {
      if (error.name === "AbortError") return;
      put(this.body);
      if (error.status !== 409) report(error);
    });
  }

  async #run(view, signal) {
    await pause(120); // Someone who is stepping through the game starts nothing.
    for await (const event of events(
      `/games/${view.id}/analysis`,
      { revision: view.revision, player: this.#player },
      signal,
    )) {
      this.body.classList.remove("stale");
      if (event.compiling) put(this.body, html("p", { class: "muted" }, COMPILING));
      if (event.moves) this.#show(view, event);
    }
  }

  #show(view, found) {
    const columns = Object.keys(COLUMNS).filter((name) => name in found.moves[0].details);
    const figure = (name, value) =>
      name === "chance"
        ? `${number(100 * value)}%`
        : number(value, Number.isInteger(value) ? 0 : 1);
    const row = (each) => {
      const attributes = {
        class: "quiet",
        "data-key": each.move,
        onpointerenter: () => this.board.preview(each.move),
        onpointerleave: () => this.board.preview(null),
      };
      const cells = columns.length
        ? columns.map((name) => figure(name, each.details[name]))
        : [valueText(each)];
      const move = button(view.legal[each.move], () => this.onMove(each.move), attributes);
      return html(
        "tr",
        {},
        html("th", {}, move),
        cells.map((cell) => html("td", {}, cell)),
      );
    };
    const head =
      columns.length > 0 &&
      html(
        "tr",
        {},
        html("td"),
        columns.map((name) => html("td", { class: "muted" }, COLUMNS[name])),
      );
    const table = html("table", {}, head, found.moves.slice(0, 4).map(row));
    if (this.body.matches(":active")) return; // A row is being clicked.
    put(this.body, !columns.length && this.#summary(view, found), table);
    if (found.svg) this.board.repaint(found.svg);
    else this.board.label(found.moves.map((each) => ({ move: each.move, text: valueText(each) })));
  }

  #summary(view, found) {
    const share = html("span");
    share.style.width = `${50 + 50 * found.value * (view.to_move ? -1 : 1)}%`;
    const ends = view.sides.map((side) => html("b", {}, t(side)));
    return [
      html("div", { class: "balance" }, share, ends),
      html(
        "p",
        { class: "heading" },
        html("strong", {}, fromServer(`${valueText(found)} for ${view.sides[view.to_move]}`)),
        html("span", { class: "muted" }, t("depth {}", found.depth)),
      ),
      html("p", { class: "expected muted" }, found.line_shown.slice(0, 10).join("  ")),
    ];
  }
}
