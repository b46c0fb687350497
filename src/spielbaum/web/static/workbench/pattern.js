// A grid on which to draw a start pattern.
import { html, iconButton } from "../dom.js";

const SIDE = 14;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -SIDE, ArrowDown: SIDE };

export class PatternEditor {
  /** The pattern that Clear has taken away, until another is drawn. */
  cleared = null;

  /** `text` is an earlier one of its own, and `onChange` gets each new one. */
  constructor(text, onChange) {
    const flip = ({ target }) => {
      target.ariaPressed = target.ariaPressed !== "true";
      this.cleared = null;
      onChange(this.text);
    };
    this.onChange = onChange;
    this.points = Array.from({ length: SIDE * SIDE }, (_, index) =>
      iconButton("", `${index % SIDE},${Math.floor(index / SIDE)}`, flip, {
        tabindex: index ? -1 : 0,
      }),
    );
    this.node = html(
      "div",
      { class: "pattern", onkeydown: (event) => this.#key(event) },
      this.points,
    );
    this.text = text;
  }

  /** The pattern as the option `start` spells it. */
  get text() {
    const marks = this.points.map((point) => (point.ariaPressed === "true" ? "X" : ".")).join("");
    return marks.match(new RegExp(`.{${SIDE}}`, "g")).join("/");
  }

  set text(text) {
    const marks = text.replaceAll("/", "");
    this.points.forEach((point, index) => (point.ariaPressed = marks[index] === "X"));
    this.cleared = null;
  }

  clear() {
    const { text } = this;
    this.text = "";
    this.cleared = text;
    this.onChange(this.text);
  }

  restore() {
    this.text = this.cleared;
    this.onChange(this.text);
  }

  #key(event) {
    const next = this.points[this.points.indexOf(event.target) + ARROWS[event.key]];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
}
