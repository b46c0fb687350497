// The review of a line: a graph of its values, each side's accuracy, its costliest moves.
import { COMPILING, events, report } from "../api.js";
import { valueChart } from "../chart.js";
import { button, html, put } from "../dom.js";
import { CHANCE, valueText } from "../labels.js";
import { number, t } from "../words.js";
import { Practice } from "./practice.js";

const MARKS = { "!": t("The only good move."), "?": t("Mistake."), "??": t("Blunder.") };
const COSTLIEST = 3; // So many of each side's moves are listed, even if they are no mistakes.
const LEAST_LOSS = 0.005; // Anything less would show as 0.00.

const isAMistake = ({ review }) => review.mark.includes("?");

/** Return all mistakes and each side's costliest moves, in the order of the game. */
function costliest(moves) {
  const costly = moves.filter(({ review }) => review.loss >= LEAST_LOSS);
  const byLoss = costly.toSorted((one, other) => other.review.loss - one.review.loss);
  const rank = (move) => byLoss.filter(({ side }) => side === move.side).indexOf(move);
  return costly.filter((move) => isAMistake(move) || rank(move) < COSTLIEST);
}

export class Review {
  #fresh = new Map(); // By node, what a running review has found and the server not yet stored.
  #progress = null;

  constructor(session) {
    this.session = session;
    this.overview = html("div");
    this.current = html("p", { class: "judgement" });
    this.faults = html("ul");
    this.offer = html("div", { class: "actions" });
    this.practice = new Practice(session, () => this.draw());
    this.findings = html("div", {}, this.current, this.overview, this.faults, this.offer);
    this.node = html("section", { class: "review" }, this.practice.node, this.findings);
  }

  async start() {
    if (this.#progress) return;
    const { session } = this;
    const { nodes } = session.line;
    this.#progress = t("Reviewing…");
    this.draw();
    this.node.scrollIntoView({ block: "nearest" });
    try {
      const request = { node: nodes.at(-1) };
      for await (const event of events(`${session.path}/review`, request, session.leaving)) {
        if (event.review) this.#fresh.set(event.node, event.review);
        this.#progress = event.compiling
          ? COMPILING
          : t("Reviewing: {} of {} moves", this.#fresh.size, nodes.length - 1);
        this.draw();
      }
      await session.reload();
    } catch (error) {
      report(error);
    }
    this.#fresh.clear();
    this.#progress = null;
    this.draw();
  }

  draw() {
    const { view, nodes } = this.session;
    const reviewOf = (node) => this.#fresh.get(node) ?? nodes.get(node).review;
    const line = this.#line();
    const moves = line
      .map((node, ply) => ({ ...nodes.get(node), ply, review: reviewOf(node) }))
      .filter(({ review }) => review);
    this.node.hidden = !moves.length && !this.#progress;
    const decisions = moves.filter(({ side }) => side !== CHANCE);
    const chart = view.zero_sum && decisions.length > 0 && this.#chart(line, decisions);
    put(this.overview, chart, this.#figures(moves));
    put(
      this.current,
      line.includes(view.node)
        ? this.#judgement(moves.find(({ node }) => node === view.node))
        : html("span", { class: "muted" }, t("This is the review of the main line.")),
    );
    const faults = costliest(moves);
    put(
      this.faults,
      faults.map((move) => this.#fault(move)),
    );
    put(this.offer, this.#practiceButton(faults));
    this.practice.draw();
    this.findings.hidden = this.practice.isOn; // They would give the answers away.
  }

  /** Offer a person's mistakes, or if there are none, the costliest moves. */
  #practiceButton(faults) {
    const { view, isLive } = this.session;
    const own = faults.filter(({ side }) => view.seats[side] === "human");
    if (!own.length || isLive || this.#progress) return null;
    const moves = own.some(isAMistake) ? own.filter(isAMistake) : own;
    const start = () => this.practice.start(moves);
    return button(t("Try your mistakes again"), start, { "data-key": "practise" });
  }

  /** Return the line to show. The game's review stays in sight in a variation that has none. */
  #line() {
    const { view, nodes, line, mainLine } = this.session;
    const isReviewed = view.line.every(({ node }) => nodes.get(node).review);
    return isReviewed || this.#progress || !view.accuracy ? line.nodes : mainLine;
  }

  #chart(line, moves) {
    const { session } = this;
    const points = moves.map(({ ply, node, side, review }) => {
      return { ply, node, value: side ? -review.value : +review.value, mark: review.mark };
    });
    const sides = session.view.sides.map((side) => t(side));
    const pick = (node) => session.look(() => node);
    const { nodes: shown, at } = session.line;
    const lastShared = line.findLastIndex((node, ply) => ply <= at && node === shown[ply]);
    return valueChart(points, line.length - 1, sides, lastShared, pick);
  }

  #figures(moves) {
    const { sides, accuracy, luck } = this.session.view;
    if (this.#progress || !accuracy) {
      return html(
        "p",
        { class: "muted" },
        this.#progress ?? t("Only some of these moves are reviewed."),
      );
    }
    const count = (side, mark) =>
      moves.filter((move) => move.side === side && move.review.mark === mark).length;
    const row = (name, side) => {
      const percent = accuracy[side] == null ? "–" : `${number(accuracy[side])}%`;
      const cells = [percent, count(side, "?"), count(side, "??")];
      if (luck) cells.push(valueText({ value: luck[side] }));
      return html(
        "tr",
        {},
        html("th", {}, t(name)),
        cells.map((cell) => html("td", {}, cell)),
      );
    };
    const titles = ["", t("Accuracy"), t("Mistakes"), t("Blunders")];
    if (luck) titles.push(t("Luck"));
    const head = html(
      "tr",
      { class: "muted" },
      titles.map((title) => html("td", {}, title)),
    );
    return html("table", {}, head, sides.map(row));
  }

  /** Judge the move that has just been made. A click on the best one plays it as a variation. */
  #judgement(move) {
    if (!move) return [];
    if (move.side === CHANCE) return this.#luck(move.review.luck);
    const { mark, best, best_shown: shown, ...review } = move.review;
    const played = `${move.shown}${mark} (${valueText(review)})`;
    if (best === move.move) return `${played} ${MARKS[mark] ?? t("The best move.")}`;
    const better = {
      value: review.best_value,
      result: review.best_result,
      plies: review.best_plies,
    };
    const tryIt = () => this.session.tryInstead(move.node, best);
    const label = t("Better was {}.", `${shown} (${valueText(better)})`);
    return [
      `${played} ${MARKS[mark] ?? ""} `,
      button(label, tryIt, { class: "link", "data-key": "better" }),
    ];
  }

  #luck(luck) {
    const { sides } = this.session.view;
    const parts = luck?.map((value, side) => `${t(sides[side])} ${valueText({ value })}`);
    return parts ? `${t("Luck")}: ${parts.join(", ")}` : [];
  }

  #fault({ ply, node, side, shown, review }) {
    const { session } = this;
    const label = [
      `${ply}. ${t(session.view.sides[side])}: ${shown} `,
      html("b", {}, review.mark || valueText({ value: -review.loss })),
      ` ${t("Better was {}.", review.best_shown)}`,
    ];
    const attributes = { class: "quiet", "data-key": node, "data-mark": review.mark };
    return html(
      "li",
      {},
      button(label, () => session.look(() => node), attributes),
    );
  }
}
