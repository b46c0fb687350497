// The screen of one game: its parts, and the order in which they learn of a new view.
import { call, report } from "../api.js";
import { Board } from "../board/board.js";
import { button, html, put, update } from "../dom.js";
import { downloads } from "../files.js";
import { t } from "../words.js";
import { About } from "./about.js";
import { Analysis } from "./analysis.js";
import { Computer } from "./computer.js";
import { MoveList } from "./move_list.js";
import { Review } from "./review.js";
import { Session } from "./session.js";
import { sharingButton } from "./sharing.js";
import { Status } from "./status.js";
import { Toolbar } from "./toolbar.js";

const ZOOMABLE = ["morpion", "titan", "nested"];

/** The address may name a node, which may have been deleted since. */
export async function showGame(place, leaving, id, node) {
  const read = (query = "") => call("GET", `/games/${id}${query}`, undefined, leaving);
  const view = node ? await read(`?node=${node}`).catch(() => read()) : await read();
  put(place, new GameScreen(view, leaving).node);
}

class GameScreen {
  #picture = null; // What the board shows. Drawing it anew would lose a piece that is picked up.
  #addressTimer;

  constructor(view, leaving) {
    const show = (next) => this.#show(next);
    const session = new Session(view, leaving, show, (isBusy) => (this.node.ariaBusy = isBusy));
    this.session = session;
    const move = (text) => this.#move(text);
    this.board = new Board(move);
    this.board.zoomable = ZOOMABLE.includes(view.game);
    this.about = new About(session);
    this.toolbar = new Toolbar(
      session,
      () => this.#beforeAStep(),
      () => this.#hint().catch(report),
    );
    this.status = new Status(session, () => this.review.start());
    this.computer = new Computer(session, (...work) => this.status.whileThinking(...work));
    this.moves = new MoveList(session, move);
    this.analysis = new Analysis(session, this.board, move);
    this.review = new Review(session);
    this.legal = html("div", { class: "legal" });
    this.files = html("div");
    this.sharing = sharingButton(session);
    this.handOver = html("div", { class: "hand-over" });
    this.board.node.prepend(this.handOver);
    this.node = this.#layOut(view);
    queueMicrotask(() => this.#draw()); // Once it is on the page, and can be measured.
  }

  /** A wide screen has a column on each side of a small board. Otherwise the two are joined. */
  #layOut({ puzzle }) {
    const lead = html(
      "section",
      { class: "lead" },
      this.toolbar.node,
      this.legal,
      this.status.parts,
    );
    const files = html("div", { class: "files" }, this.sharing, this.files);
    const notes = [this.about.node, this.about.origin, !puzzle && this.review.node, files];
    const play = [lead, !puzzle && this.analysis.node, this.moves.node];
    const columns = [html("div", { class: "notes" }, notes), html("div", { class: "play" }, play)];
    const kind = ZOOMABLE.includes(this.session.view.game) ? "table" : "table small";
    return html("div", { class: kind }, this.board.node, html("aside", {}, columns));
  }

  async #show(view) {
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches && !view.isAReplay;
    if (view.frames?.length && !isCalm) {
      this.analysis.stop();
      this.#picture = null;
      await this.board.animate(view.frames);
    }
    if (!this.session.leaving.aborted) this.#draw();
  }

  #draw() {
    const { view } = this.session;
    const isNew = this.#drawBoard();
    for (const part of [this.about, this.toolbar, this.status, this.moves, this.review])
      part.draw();
    update(this.files, downloads(view));
    this.sharing.hidden = view.has_secrets;
    this.#drawHandOver();
    if (isNew && !view.puzzle) this.analysis.restart();
    this.computer.follow();
    const waiting = this.computer.isToMove;
    Object.assign(this.node.dataset, { length: view.length, over: view.over, waiting });
    this.#noteInTheAddress();
  }

  /** Between two people with secrets, this stands in the place of the board. */
  #drawHandOver() {
    const { hand_over: side, sides } = this.session.view;
    this.handOver.hidden = side == null;
    this.board.frame.hidden = side != null;
    const name = t(sides[side] ?? "");
    const uncover = () => this.session.uncover();
    update(
      this.handOver,
      side != null && [
        html("h2", {}, t("Hand over to {}", name)),
        html("p", { class: "muted" }, t("The others should look away.")),
        button(t("Show my view"), uncover, { class: "primary", "data-key": "uncover" }),
      ],
    );
  }

  /** Draw the board, and return whether it has changed. */
  #drawBoard() {
    const { view, mayMove } = this.session;
    const picture = [view.node, mayMove, view.svg].join();
    if (picture === this.#picture) return false;
    this.#picture = picture;
    const legal = mayMove ? view.legal : {};
    this.board.show(view.svg, legal);
    this.board.expectsMoves = !view.over;
    // A picture with no targets, as a user's game may have, gets a button for each move.
    const moves = this.board.allTargets.length ? [] : Object.entries(legal);
    const moveButton = ([move, name]) => button(name, () => this.#move(move), { "data-key": move });
    put(this.legal, moves.map(moveButton));
    return true;
  }

  /** Put the node into the address, for a reload. Browsers limit how often that may be done. */
  #noteInTheAddress() {
    const { view, isAtTheCursor, leaving } = this.session;
    const address = `#/game/${view.id}${isAtTheCursor ? "" : `/${view.node}`}`;
    const note = () => leaving.aborted || history.replaceState(null, "", address);
    clearTimeout(this.#addressTimer);
    if (location.hash !== address) this.#addressTimer = setTimeout(note, 250);
  }

  #beforeAStep() {
    this.board.skip();
    this.board.byKeyboard = false;
  }

  async #move(text) {
    this.board.skip();
    if (!this.session.mayMove) return false;
    if (this.review.practice.isAsking) return this.review.practice.attempt(text);
    this.analysis.stop(); // On a small machine it would slow the move down.
    const isMade = await this.session.move(text);
    if (!isMade && !this.session.view.puzzle) this.analysis.restart();
    return isMade;
  }

  async #hint() {
    const { session } = this;
    const { node, legal } = session.view;
    const asking = session.request("POST", "/hint", { node });
    const { best, score } = await this.status.whileThinking(asking, session.leaving);
    if (session.view.node !== node) return;
    this.board.hint(best);
    const name = legal[best];
    this.status.say(
      score == null ? t("Hint: {}", name) : t("Hint: {}, on the way to {}", name, score),
    );
  }
}
