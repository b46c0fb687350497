// One open game. The server holds it, and every request comes back as a new view of it.
// A view shows one `node`. Looking at another changes nothing: the game stands at its `cursor`,
// which is always on the main line.
import { call, report, reportDoubt } from "../api.js";
import { clearNotice, pause } from "../dom.js";
import { CHANCE } from "../labels.js";
const POLL_MILLISECONDS = 1000;

export class Session {
  #queue = Promise.resolve();
  #waiting = 0;
  #seat = null; // Of several people with secrets, the one who has the screen.
  /** Whether the server may have stored a move of the computer's that the view lacks. */
  isReplyUnheard = false;

  /**
   * `show` gets each new view, and may return a promise for which the next request waits.
   * `onBusy` is told whether any request is under way.
   */
  constructor(view, leaving, show, onBusy) {
    Object.assign(this, { leaving, show, onBusy });
    this.#take(view);
    this.#watch();
  }

  get path() {
    return `/games/${this.view.id}`;
  }

  get isAtTheCursor() {
    return this.view.node === this.view.cursor;
  }

  get hasAComputer() {
    return this.view.seats.some((seat) => seat !== "human");
  }

  get isPaused() {
    return this.hasAComputer && this.view.paused;
  }

  get isInAVariation() {
    return !this.mainLine.includes(this.view.node);
  }

  /** Whether Undo and Redo change the game. In analysis they only step through it. */
  get takesBack() {
    const { seats, opened_finished: isARecord } = this.view;
    if (this.view.has_secrets) return false;
    return this.isAtTheCursor && seats.includes("human") && !this.isPaused && !isARecord;
  }

  /** Whether a game with a computer in it is going on. Its past can then only be looked at. */
  get isLive() {
    return this.hasAComputer && !this.view.at_cursor.over && !this.view.paused;
  }

  get isComputersTurn() {
    const { over, to_move: side } = this.view.at_cursor;
    return !over && side !== CHANCE && this.view.seats[side] !== "human";
  }

  get mayMove() {
    const { has_secrets: hasSecrets, hand_over: handOver } = this.view;
    if (hasSecrets) return this.isAtTheCursor && !this.isComputersTurn && handOver == null;
    return !this.isLive || (this.isAtTheCursor && !this.isComputersTurn);
  }

  /** The nodes of the line that is shown, from the start, and the place of the shown one. */
  get line() {
    const nodes = [0, ...this.view.line.map(({ node }) => node)];
    return { nodes, at: nodes.indexOf(this.view.node) };
  }

  /** The nodes of the main line, from the start. */
  get mainLine() {
    const nodes = [0];
    for (const node of nodes) nodes.push(...this.nodes.get(node).children.slice(0, 1));
    return nodes;
  }

  request(method, path = "", body = undefined) {
    return call(method, this.path + path, body, this.leaving);
  }

  /** Look at the node that `choose` picks once the earlier requests are through. */
  look(choose) {
    return this.#enqueue(() => {
      const node = choose();
      return node != null && node !== this.view.node && this.request("GET", `?node=${node}`);
    });
  }

  /** Play at the node that is shown, unless the request's further `fields` name another. */
  move(move, fields = {}) {
    const { node } = this.view; // A second click on the same board is dropped.
    return this.#enqueue(
      () => this.view.node === node && this.#send("POST", "/moves", { move, node, ...fields }),
    );
  }

  /** Play a move in the place of a node's, and leave the game as it is. */
  tryInstead(node, move) {
    return this.move(move, { node: this.nodes.get(node).parent, variation: true });
  }

  /** Take a move back or restore it, or in analysis only look. `choose` picks the node. */
  turn(choose) {
    return this.#enqueue(() => {
      const node = choose();
      if (node == null) return null;
      if (!this.takesBack) return this.request("GET", `?node=${node}`);
      return this.#insist("PUT", "/cursor", { node });
    });
  }

  /** Show the secrets of the person whose turn it is. */
  uncover() {
    this.#seat = this.view.hand_over;
    return this.reload();
  }

  /** Show again how the last move came about. */
  replay() {
    return this.#enqueue(async () => {
      const frames = await this.request("GET", `/nodes/${this.view.node}/frames`);
      return { ...this.view, frames, notice: null, isAReplay: true };
    });
  }

  /** `fields` may return nothing, if there is nothing left to do when its turn comes. */
  change(method, path, fields = () => ({})) {
    return this.#enqueue(() => {
      const body = fields();
      return body && this.#insist(method, path, body);
    });
  }

  /** Make a change that needs no revision, such as a pause. */
  note(method, path, body) {
    return this.#enqueue(() => this.request(method, path, body).then(() => this.#current()));
  }

  /** Take the view after the computer's move, unless the user is looking elsewhere. */
  hear(view) {
    return this.#enqueue(() => {
      if (view.edits <= this.view.edits) return null;
      return this.isAtTheCursor ? view : this.#current();
    });
  }

  reload() {
    return this.#enqueue(() => this.#current());
  }

  #send(method, path, fields) {
    return this.request(method, path, { ...fields, revision: this.view.revision });
  }

  /** Send a change, and again if only the computer's move has overtaken it. */
  async #insist(method, path, fields) {
    try {
      return await this.#send(method, path, fields);
    } catch (error) {
      if (error.status !== 409 || !this.isReplyUnheard) throw error;
      this.#take(await this.#current());
      return this.#send(method, path, fields);
    }
  }

  /** Fetch the game as it is now. The node that is shown may have been deleted in another tab. */
  async #current() {
    const latest = await this.request("GET");
    const { node } = this.view;
    const stays = !this.isAtTheCursor && latest.tree.some((each) => each.node === node);
    return stays ? this.request("GET", `?node=${node}`) : latest;
  }

  #take(view) {
    this.view = view;
    this.nodes = new Map(view.tree.map((each) => [each.node, each]));
  }

  /** Requests go one at a time. The result tells whether this one has brought a new view. */
  #enqueue(job) {
    const run = async () => {
      try {
        const view = !this.leaving.aborted && (await job());
        if (view) await this.#adopt(view);
        return Boolean(view);
      } catch (error) {
        report(error);
        if (error.status === 409) await this.#adopt(await this.#current(), false);
        return false;
      }
    };
    this.onBusy(++this.#waiting > 0);
    this.#queue = this.#queue
      .then(run)
      .catch(report)
      .finally(() => this.onBusy(--this.#waiting > 0));
    return this.#queue;
  }

  async #adopt(view, isGranted = true) {
    if (isGranted) clearNotice();
    reportDoubt(view);
    if (view.hand_over != null && view.hand_over === this.#seat)
      view = await this.request("GET", `?node=${view.node}&seat=${this.#seat}`);
    this.#take(view);
    if (!this.leaving.aborted) await this.show(view);
  }

  /** Catch up with what other tabs and programs do to the game. */
  async #watch() {
    for (await pause(POLL_MILLISECONDS); !this.leaving.aborted; await pause(POLL_MILLISECONDS)) {
      if (document.hidden || this.#waiting || this.isReplyUnheard) continue;
      try {
        const { edits } = await this.request("GET", "/edits");
        if (edits > this.view.edits && !this.isReplyUnheard) await this.reload();
      } catch (error) {
        if (error.status === 404) return report(error); // It has been deleted.
      }
    }
  }
}
