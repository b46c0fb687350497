// The live evaluation beside the board.
import { COMPILING, events, report } from "../api.js";
import { button, html, pause, put, select } from "../dom.js";
import { CHANCE, seatName, shortValueText, valueText } from "../labels.js";
import { fromServer, number, t } from "../words.js";
import { treeDialog } from "./tree.js";

const LEARNERS_FIGURES = {
  evaluation: t("evaluation"),
  learned: t("learned"),
  beads: t("beads"),
  rating: t("rating"),
  chance: t("chance"),
};

// The tab remembers for each game which player analyses it, if any does.
const keyFor = (id) => `analysis of ${id}`;

export function carryOverAnalysis(fromId, toId) {
  sessionStorage.setItem(keyFor(toId), sessionStorage.getItem(keyFor(fromId)) ?? "");
}

export class Analysis {
  #running = new AbortController();

  constructor(session, board, onMove) {
    Object.assign(this, { session, board, onMove });
    const key = keyFor(session.view.id);
    const remembered = sessionStorage.getItem(key);
    const onchange = () => {
      sessionStorage.setItem(key, this.toggle.checked ? this.chooser.value : "");
      board.repaint(session.view.svg);
      this.restart();
    };
    const players = ["best", ...session.view.players.filter((name) => name !== "random")];
    const choices = players.map((name) => [name, seatName(name)]);
    this.toggle = html("input", {
      type: "checkbox",
      role: "switch",
      checked: Boolean(remembered),
      onchange,
    });
    this.chooser = select(choices, remembered, onchange, { "aria-label": t("Analyse with") });
    this.summary = html("div");
    this.ranking = html("div", { class: "ranking" });
    this.body = html("div", { class: "findings" }, this.summary, this.ranking);
    const label = html("label", { class: "row" }, this.toggle, t("Analysis"));
    this.tree = button(t("Tree"), () => treeDialog(session, this.chooser.value), {
      class: "quiet",
      title: t("Draw the search's tree"),
    });
    const heading = html("div", { class: "heading" }, label, this.tree, this.chooser);
    this.node = html("section", { class: "analysis" }, heading, this.body);
  }

  /** Stop, and remove the findings, since they are about to be those of another position. */
  stop() {
    this.#running.abort();
    this.board.label([]);
    this.#clear();
  }

  restart() {
    const { view, leaving } = this.session;
    this.stop();
    this.#running = new AbortController();
    this.body.hidden = this.chooser.hidden = !this.toggle.checked;
    // Without legal moves the game is over, or the mover's view is not for these eyes.
    const hasAChoice = view.to_move !== CHANCE && Object.keys(view.legal).length > 0;
    this.tree.hidden = !(this.toggle.checked && hasAChoice);
    if (this.tree.hidden) return;
    this.#clear(t("Analysing…"));
    this.#run(view, AbortSignal.any([this.#running.signal, leaving])).catch((error) => {
      if (error.name !== "AbortError") this.#clear();
      report(error);
    });
  }

  #clear(text) {
    put(this.summary, text && html("p", { class: "muted" }, text));
    put(this.ranking);
  }

  async #run(view, signal) {
    await pause(120); // Someone who is stepping through the game starts nothing.
    const request = { node: view.node, player: this.chooser.value };
    for await (const event of events(`${this.session.path}/analysis`, request, signal)) {
      if (event.compiling) this.#clear(COMPILING);
      if (event.moves) this.#show(view, event);
    }
  }

  #show(view, found) {
    const figures = Object.keys(LEARNERS_FIGURES).filter((name) => name in found.moves[0].details);
    put(this.summary, !figures.length && summary(view, found));
    if (!this.ranking.matches(":active")) put(this.ranking, this.#table(view, found, figures));
    if (found.svg) this.board.repaint(found.svg);
    else this.board.label(found.moves.map((each) => ({ ...each, text: shortValueText(each) })));
  }

  #table(view, found, figures) {
    const row = (each) => {
      const move = button(view.legal[each.move], () => this.onMove(each.move), {
        class: "quiet",
        "data-key": each.move,
        onpointerenter: () => this.board.preview(each.move),
        onpointerleave: () => this.board.preview(null),
      });
      const cells = figures.map((name) => figureText(name, each.details[name]));
      const { probability } = each.details;
      const odds = probability == null ? [] : [figureText("chance", probability)];
      const texts = cells.length ? cells : [...odds, valueText(each)];
      const values = texts.map((text) => html("td", {}, text));
      return html("tr", {}, html("th", {}, move), values);
    };
    const titles = figures.map((name) => html("td", { class: "muted" }, LEARNERS_FIGURES[name]));
    const head = titles.length > 0 && html("tr", {}, html("td"), titles);
    return html("table", {}, head, found.moves.map(row));
  }
}

function figureText(name, value) {
  if (name === "chance") return `${number(100 * value)}%`;
  return number(value, Number.isInteger(value) ? 0 : 1);
}

function summary(view, found) {
  const share = html("span");
  share.style.width = `${50 + 50 * found.value * (view.to_move ? -1 : 1)}%`;
  const ends = view.sides.map((side) => html("b", {}, t(side)));
  return [
    view.zero_sum && html("div", { class: "balance" }, share, ends),
    html(
      "p",
      { class: "heading" },
      html("strong", {}, verdict(view, found)),
      html("span", { class: "muted" }, t("depth {}", found.depth)),
    ),
    html("p", { class: "expected muted" }, found.line_shown.slice(0, 10).join("  ")),
  ];
}

/** A position is proven only if its best move wins, or all its moves are proven. */
function verdict({ sides, to_move: mover }, { result, value, moves: [best] }) {
  if (!result) return fromServer(`${valueText({ value })} for ${sides[mover]}`);
  if (result === "draw") return t("Drawn with best play");
  const winner = sides[result === "win" ? mover : 1 - mover];
  return fromServer(`Win for ${winner}${best.plies ? ` in ${best.plies}` : ""}`);
}
