// The buttons and keys that move through a game. The buttons never change their places.
import { button, html, iconButton } from "../dom.js";
import { CHANCE } from "../labels.js";
import { t } from "../words.js";

const STEPS = [
  { key: "Home", symbol: "«", label: t("To the start"), choose: () => 0 },
  { key: "ArrowLeft", symbol: "‹", label: t("One move back"), choose: (s) => along(s, -1) },
  { key: "ArrowRight", symbol: "›", label: t("One move on"), choose: (s) => along(s, 1) },
  { key: "End", symbol: "»", label: t("To the end"), choose: endOf },
  { key: "ArrowUp", choose: (session) => beside(session, -1) },
  { key: "ArrowDown", choose: (session) => beside(session, 1) },
];

function along(session, direction) {
  const { nodes, at } = session.line;
  return nodes[at + direction];
}

function beside({ nodes, view }, direction) {
  const siblings = view.node ? nodes.get(nodes.get(view.node).parent).children : [];
  return siblings[siblings.indexOf(view.node) + direction];
}

function endOf(session) {
  return session.isLive ? session.view.cursor : session.line.nodes.at(-1);
}

/** Return the node for Undo or Redo: a person's nearest turn, or in analysis the nearest node. */
function nextTurn(session, direction) {
  if (session.view.has_secrets) return undefined;
  if (!session.takesBack) return along(session, direction);
  const { line, seats } = session.view;
  const { nodes, at } = session.line;
  let index = at + direction;
  while (line[index] && seats[line[index].side] !== "human") index += direction;
  return nodes[index];
}

export class Toolbar {
  /** `onStep` is called before each step, and `onHint` for a hint. */
  constructor(session, onStep, onHint) {
    Object.assign(this, { session, onStep });
    const repeats = { "data-repeats": true };
    this.undo = button(t("Undo"), () => this.#turn(-1), repeats);
    this.redo = button(t("Redo"), () => this.#turn(1), repeats);
    this.hint = button(t("Hint"), onHint);
    const steps = STEPS.filter(({ symbol }) => symbol).map((step) =>
      iconButton(step.symbol, step.label, () => this.#step(step), repeats),
    );
    this.node = html(
      "div",
      { class: "toolbar" },
      html("div", {}, steps),
      html("div", {}, this.undo, this.redo, this.hint),
    );
    addEventListener("keydown", (event) => this.#key(event), { signal: session.leaving });
  }

  draw() {
    const { session } = this;
    const { over, to_move: side } = session.view;
    this.undo.ariaDisabled = nextTurn(session, -1) === undefined;
    this.redo.ariaDisabled = nextTurn(session, 1) === undefined;
    this.hint.ariaDisabled = over || side === CHANCE || !session.mayMove;
  }

  #step({ choose }) {
    this.onStep();
    this.session.look(() => choose(this.session));
  }

  #turn(direction) {
    this.onStep();
    this.session.turn(() => nextTurn(this.session, direction));
  }

  #key(event) {
    const isTaken = event.target.closest?.("input:not([type=checkbox]), textarea, select, dialog");
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") this.onStep();
    const step = STEPS.find(({ key }) => key === event.key);
    // Where there is no variation to change to, up and down scroll the page as usual.
    if (!step || (!step.symbol && step.choose(this.session) === undefined)) return;
    event.preventDefault();
    this.#step(step);
  }
}
