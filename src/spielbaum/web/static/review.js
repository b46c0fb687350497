// The review of a game: a graph of its values, and its mistakes.
import { COMPILING, events, report } from "./api.js";
import { valueChart } from "./chart.js";
import { button, html, put } from "./dom.js";
import { t } from "./words.js";

export const FAULT_MARKS = { mistake: "?", blunder: "??" };

export class Review {
  #points = [];
  #tip = null;
  #running = new AbortController();

  constructor(goTo, onNews, leaving) {
    Object.assign(this, { goTo, onNews, leaving });
    this.node = html("section", { class: "review", hidden: true });
  }

  /** The fault, if any, of the move that was made after `ply` others. */
  faultAt(ply) {
    return this.#points.find((point) => point.ply === ply)?.fault;
  }

  follow(view) {
    this.view = view;
    if (view.line.at(-1)?.node !== this.#tip) {
      this.#running.abort();
      this.#points = [];
      this.node.hidden = true;
    }
    if (this.#points.length) this.#draw();
  }

  async start() {
    const { id, revision, line } = this.view;
    this.#running.abort();
    this.#running = new AbortController();
    [this.#points, this.#tip, this.node.hidden] = [[], line.at(-1).node, false];
    put(this.node, html("p", { class: "muted" }, t("Reviewing…")));
    try {
      for await (const event of events(
        `/games/${id}/review`,
        { revision },
        AbortSignal.any([this.#running.signal, this.leaving]),
      )) {
        if (event.compiling) put(this.node, html("p", { class: "muted" }, COMPILING));
        if (!("ply" in event)) continue;
        this.#points.unshift(event);
        this.#draw();
        if (event.fault) this.onNews();
      }
    } catch (error) {
      this.node.hidden ||= error.name !== "AbortError";
      report(error);
    }
  }

  #draw() {
    const { line, cursor, sides } = this.view;
    const ply = line.findIndex(({ node }) => node === cursor) + 1;
    const faults = this.#points.filter(({ fault }) => fault);
    const item = ({ ply, node, fault, side, best_shown: shown }) => {
      const text = `${ply + 1}. ${t(sides[side])}: ${line[ply].shown} ${FAULT_MARKS[fault]} ${t("Better was {}.", shown)}`;
      return html(
        "li",
        {},
        button(text, () => this.goTo(node), { class: "quiet", "data-key": node }),
      );
    };
    const status = this.#points[0].ply ? t("Reviewing…") : t("Mistakes: {}", faults.length);
    put(
      this.node,
      valueChart(
        this.#points,
        sides.map((side) => t(side)),
        ply,
        this.goTo,
      ),
      html("p", { class: "muted" }, status),
      html("ul", {}, faults.map(item)),
    );
  }
}
