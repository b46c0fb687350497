// Trying one's own mistakes again, one after another. The game stays as it was played.
import { report } from "../api.js";
import { button, html, put } from "../dom.js";
import { t } from "../words.js";

export class Practice {
  #mistakes = [];
  #index = 0;
  #isAnswered = false;
  #feedback = "";

  /** `onChange` is called whenever it needs to be drawn anew. */
  constructor(session, onChange) {
    Object.assign(this, { session, onChange });
    this.node = html("div", { class: "practice" });
  }

  /** Whether it is under way. It ends when the user leaves an open question, or plays on. */
  get isOn() {
    const { view, nodes, isLive } = this.session;
    if (!nodes.has(this.#mistake?.node) || isLive) return false;
    return this.#isAnswered || view.node === this.#mistake.parent;
  }

  /** Whether a move on the board is an answer. */
  get isAsking() {
    return this.isOn && !this.#isAnswered;
  }

  get #mistake() {
    return this.#mistakes[this.#index];
  }

  /** `mistakes` are nodes, each with its `ply` and its `review`. */
  async start(mistakes, index = 0) {
    await this.session.look(() => mistakes[index]?.parent);
    this.#mistakes = mistakes;
    this.#index = index;
    this.#isAnswered = false;
    this.#say("");
  }

  /** Have a move judged, and resolve to whether it was legal. */
  async attempt(move) {
    const mistake = this.#mistake;
    this.#say(t("Thinking…"));
    try {
      const path = `/nodes/${mistake.node}/attempt`;
      const { good } = await this.session.request("POST", path, { move });
      if (!this.isAsking || mistake !== this.#mistake) return true;
      if (good) await this.#answer(move, t("Yes, that is a good move."));
      else this.#say(t("You can do better. Try another move."));
      return true;
    } catch (error) {
      this.#say("");
      report(error);
      return false;
    }
  }

  draw() {
    if (!this.isOn) this.#mistakes = [];
    this.node.hidden = !this.isOn;
    if (!this.isOn) return;
    const { ply, side, shown, review } = this.#mistake;
    const played = `${ply}. ${t(this.session.view.sides[side])}: ${shown}${review.mark}`;
    const reveal = () => this.#answer(review.best, t("Better was {}.", review.best_shown));
    const next = () => this.start(this.#mistakes, this.#index + 1);
    const isLast = this.#index + 1 === this.#mistakes.length;
    const buttons = [
      this.isAsking && button(t("Show the answer"), reveal, { "data-key": "answer" }),
      !isLast && button(t("Next"), next, { "data-key": "next" }),
      button(t("Done"), () => this.start([]), { "data-key": "done" }),
    ];
    put(
      this.node,
      html("strong", {}, t("Mistake {} of {}", this.#index + 1, this.#mistakes.length)),
      html("p", {}, t("You played {}. Find a better move on the board.", played)),
      html("p", { class: "feedback", role: "status" }, this.#feedback),
      html("div", { class: "actions" }, buttons),
    );
  }

  async #answer(move, feedback) {
    this.#isAnswered = true;
    await this.session.tryInstead(this.#mistake.node, move);
    this.#say(feedback);
  }

  #say(feedback) {
    this.#feedback = feedback;
    this.onChange();
  }
}
