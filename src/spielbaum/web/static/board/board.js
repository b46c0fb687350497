// The server's picture, made playable. All that it knows of a game is in the picture's targets.
import { button, clearNotice, html, iconButton, notice, pause, picture, put, svg } from "../dom.js";
import { t } from "../words.js";
import { isAnArrow, spotBeside } from "./arrows.js";
import { allowDragging } from "./dragging.js";
import {
  badge,
  keyOf,
  placeOfBadge,
  pointsIn,
  polyline,
  readTarget,
  sketchOf,
  squareAround,
} from "./targets.js";
import { Viewport } from "./viewport.js";

const FRAME_MILLISECONDS = 260;
const FINGERTIP = 9; // The radius, in pixels, below which a touch zooms in instead of moving.

export class Board {
  #targets = [];
  #legal = {};
  #source = null;
  #lastPlace = { x: 0, y: 0 };
  #skip = () => {};
  #hasDropped = false; // The click that follows a drop is no miss.

  /** Whether the last move was made with keys. The focus then stays on the board. */
  byKeyboard = false;
  /** Whether the game goes on from the position that is shown. */
  expectsMoves = false;

  constructor(onMove = () => {}) {
    this.onMove = onMove;
    this.frame = html("div", {
      class: "board",
      tabindex: -1,
      onkeydown: (event) => this.#key(event),
      onclick: () => this.#miss(),
      onpointerdown: () => {
        this.byKeyboard = false;
        this.#hasDropped = false;
      },
    });
    this.viewport = new Viewport(this.frame);
    this.choices = html("div", { class: "choices" });
    this.caption = html("span", { class: "caption" });
    this.tools = html(
      "span",
      { class: "row", hidden: true, "data-repeats": true },
      iconButton("+", t("Zoom in"), () => this.viewport.zoom(1.4)),
      iconButton("−", t("Zoom out"), () => this.viewport.zoom(1 / 1.4)),
      iconButton("⤢", t("Whole board or active part"), () =>
        this.viewport.show(this.viewport.isWhole ? this.focusBox : null),
      ),
    );
    this.node = html(
      "div",
      { class: "stage" },
      this.frame,
      html("div", { class: "under" }, this.caption, this.choices, this.tools),
    );
    allowDragging(this.frame, {
      pieceAt: ({ target }) => this.places.find((spot) => spot.isSource && spot.node === target),
      onPick: (spot) => this.#pick(spot),
      onDrag: (spot, event) => {
        const { x, y } = this.viewport.pointAt(event);
        const piece = svg("circle", { cx: x, cy: y, r: 0.7 * spot.radius });
        put(this.previews, polyline([spot, { x, y }]), piece);
      },
      onDrop: (event) => this.#drop(event),
    });
  }

  /** `legal` maps the moves that may be made to their names. */
  show(text, legal = {}) {
    const hadFocus =
      this.frame.contains(document.activeElement) || this.choices.contains(document.activeElement);
    const followed = this.focusBox;
    this.repaint(text);
    const [from, to] = pointsIn(this.picture.dataset.focus);
    this.focusBox = from ? { ...from, width: to.x - from.x, height: to.y - from.y } : null;
    if (this.focusBox || followed) this.viewport.show(this.focusBox);
    this.#legal = legal;
    this.#targets = this.allTargets.filter(({ move }) => Object.hasOwn(legal, move));
    const sources = new Set(this.#targets.map(({ source }) => source && keyOf(source)));
    this.#source = sources.size === 1 ? [...sources][0] : null;
    this.#layOut(hadFocus && this.byKeyboard);
    put(this.marks);
    put(this.hints);
  }

  /** Change the picture, and keep the moves and marks that are on it. */
  repaint(text) {
    const hadFocus = this.spots?.contains(document.activeElement) && document.activeElement;
    this.picture = picture(text);
    this.allTargets = [...this.picture.querySelectorAll(".target")].map(readTarget);
    for (const layer of ["marks", "hints", "previews", "focusMark", "spots"]) {
      this.picture.append((this[layer] ??= svg("g", { class: layer })));
    }
    put(this.frame, this.picture);
    this.viewport.attach(this.picture);
    if (hadFocus) hadFocus.focus({ preventScroll: true });
  }

  set zoomable(wanted) {
    this.viewport.enabled = wanted;
    this.tools.hidden = !wanted;
  }

  /** Show the pictures one after another. A click or a key skips the rest. */
  async animate(frames) {
    let skipped = false;
    const skip = new Promise((done) => (this.#skip = done)).then(() => (skipped = true));
    this.show(frames[0]);
    put(
      this.choices,
      button(t("Skip"), () => this.#skip()),
    );
    for (const frame of frames) {
      this.repaint(frame);
      await Promise.race([pause(FRAME_MILLISECONDS), skip]);
      if (skipped) break;
    }
  }

  skip() {
    this.#skip();
  }

  /** Put a small label on each of these moves. The first is the best. */
  label(labels) {
    const taken = new Set();
    const draw = ({ move, text }, index) => {
      const target = this.#targetOf(move);
      if (!target || !text || taken.has(keyOf(placeOfBadge(target)))) return null;
      taken.add(keyOf(placeOfBadge(target)));
      return badge(target, text, index === 0);
    };
    put(this.marks, labels.map(draw).reverse());
  }

  hint(move) {
    const target = this.#targetOf(move);
    if (!target) return;
    put(this.hints, squareAround(target), target.preview.length === 2 && polyline(target.preview));
    this.viewport.reveal(target);
  }

  preview(move) {
    const target = this.#targetOf(move);
    put(this.previews, target && [polyline(target.preview), squareAround(target)]);
  }

  #targetOf(move) {
    return this.allTargets.find((each) => each.move === move);
  }

  /** A spot is a place to click: a piece to pick up, or the end of one move or several. */
  #layOut(takeFocus) {
    const spots = new Map();
    for (const target of this.#targets) {
      const add = (place, isSource) => {
        if (!spots.has(keyOf(place)))
          spots.set(keyOf(place), { ...place, radius: target.radius, isSource, targets: [] });
        spots.get(keyOf(place)).targets.push(target);
      };
      if (target.source) add(target.source, true);
      if (!target.source || keyOf(target.source) === this.#source)
        add({ x: target.x, y: target.y }, false);
    }
    this.places = [...spots.values()];
    put(
      this.spots,
      this.places.map((spot) => (spot.node = this.#drawSpot(spot))),
    );
    put(this.choices);
    put(this.focusMark);
    this.#point(null);
    const distance = ({ x, y }) => Math.hypot(x - this.#lastPlace.x, y - this.#lastPlace.y);
    const [nearest] = this.places.toSorted((one, other) => distance(one) - distance(other));
    nearest?.node.setAttribute("tabindex", 0);
    if (takeFocus) (nearest?.node ?? this.frame).focus({ preventScroll: true });
  }

  #drawSpot(spot) {
    const kinds = [
      spot.isSource && "source",
      keyOf(spot) === this.#source && "chosen",
      !spot.isSource && this.#source && "end",
    ];
    return svg("circle", {
      class: ["spot", ...kinds].filter(Boolean).join(" "),
      cx: spot.x,
      cy: spot.y,
      r: spot.radius,
      role: "button",
      tabindex: -1,
      "aria-label": this.#nameOf(spot),
      "data-moves": spot.targets.map(({ move }) => move).join(" "),
      onclick: (event) => this.#choose(spot, event),
      onpointerenter: () => this.#point(spot),
      onpointerleave: () => this.#point(null),
      onfocus: ({ target }) => {
        if (!this.byKeyboard && !target.matches(":focus-visible")) return;
        this.#point(spot);
        put(this.focusMark, squareAround(spot));
      },
      onblur: () => put(this.focusMark),
    });
  }

  #nameOf(spot) {
    return spot.targets.map(({ move }) => this.#legal[move]).join("  ");
  }

  #point(spot) {
    put(
      this.previews,
      spot?.targets.map(({ preview }) => polyline(preview)),
    );
    put(
      this.caption,
      spot && [this.#nameOf(spot), spot.targets[0].note].filter(Boolean).join("  →  "),
    );
  }

  #choose(spot, event) {
    event.stopPropagation();
    this.#lastPlace = spot;
    this.byKeyboard = event.type === "keydown"; // After a click, the arrows step through the game.
    if (
      event.pointerType === "touch" &&
      this.viewport.enabled &&
      spot.radius * this.viewport.scale < FINGERTIP
    ) {
      this.viewport.zoom(3, spot);
    } else if (spot.isSource) {
      this.#pick(spot);
    } else if (spot.targets.length === 1) {
      this.onMove(spot.targets[0].move);
    } else {
      put(
        this.choices,
        html("span", {}, spot.targets[0].preview.length ? t("Which line?") : t("Which move?")),
        spot.targets.map((target) => this.#choice(target)),
      );
      this.choices.querySelector("button").focus();
    }
  }

  #choice(target) {
    const name = this.#legal[target.move];
    const label = target.preview.length ? sketchOf(target) : name;
    const show = () => this.preview(target.move);
    const attributes = { onpointerenter: show, onfocus: show, "data-move": target.move };
    return iconButton(label, name, () => this.onMove(target.move), attributes);
  }

  #pick(spot) {
    clearNotice();
    this.#source = keyOf(spot);
    this.#layOut(this.byKeyboard);
  }

  #drop(event) {
    const { x, y } = this.viewport.pointAt(event);
    const spot = this.places.find((each) => Math.hypot(each.x - x, each.y - y) <= each.radius);
    put(this.previews);
    if (spot && !spot.isSource) this.#choose(spot, event);
    this.#hasDropped = Boolean(spot);
  }

  /** A click that hits no spot skips an animation, or is told what is wanted. */
  #miss() {
    this.#skip();
    if (this.#hasDropped || !this.#targets.some(({ source }) => source)) return;
    if (this.#source) notice(t("That piece can move only to the green points."));
    else notice(t("Pick a piece first. Those that can move have a dotted ring."));
  }

  #key(event) {
    const spot = this.places.find(({ node }) => node === event.target);
    const isArrow = isAnArrow(event.key);
    // While the computer thinks there is no spot, and the arrows must not step back instead.
    const isWaiting = isArrow && this.byKeyboard && this.expectsMoves;
    const isOurs = spot ? isArrow || [" ", "Enter"].includes(event.key) : isWaiting;
    if (!spot) this.#skip();
    if (!isOurs) return;
    event.preventDefault();
    event.stopPropagation();
    this.byKeyboard = true;
    if (spot && isArrow) this.#moveFocus(spot, spotBeside(this.places, spot, event.key));
    else if (spot) this.#choose(spot, event);
  }

  #moveFocus(from, to) {
    if (!to) return;
    from.node.setAttribute("tabindex", -1);
    to.node.setAttribute("tabindex", 0);
    to.node.focus({ preventScroll: true });
    this.viewport.reveal(to);
  }
}
