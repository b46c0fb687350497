// The screen of one game. The server holds the game, and every change comes back as a new view.
import { Analysis } from "./analysis.js";
import { call, COMPILING, report } from "./api.js";
import { Board } from "./board.js";
import {
  button,
  clearNotice,
  field,
  html,
  iconButton,
  notice,
  pause,
  put,
  select,
  update,
} from "./dom.js";
import { downloads, verdictText } from "./files.js";
import { seatChoices, titleOf } from "./labels.js";
import { FAULT_MARKS, Review } from "./review.js";
import { rulesButton } from "./rules.js";
import { capital, fromServer, t } from "./words.js";

const REPLY_MILLISECONDS = 300; // An instant reply would hide the move that it answers.

export async function showGame(place, leaving, id) {
  const view = await call("GET", `/games/${id}`, undefined, leaving);
  new GameScreen(place, leaving, view);
}

class GameScreen {
  #queue = Promise.resolve();
  #thinking = new AbortController();
  #paused = false;
  #isReplyUnheard = false; // The server may have stored a move of the computer's that we lack.

  constructor(place, leaving, view) {
    Object.assign(this, { leaving, view });
    this.board = new Board((move) => this.move(move));
    this.board.zoomable = ["morpion", "titan", "nested"].includes(view.game);
    this.analysis = new Analysis(this.board, (move) => this.move(move), leaving);
    this.review = new Review(
      (node) => this.goTo(() => node),
      () => this.drawLine(),
      leaving,
    );
    this.status = html("div", { class: "status", role: "status" });
    this.activity = html("p", { class: "activity muted", role: "status" });
    this.remark = html("p", { class: "remark muted" });
    for (const name of ["seats", "line", "steps", "actions", "legal"])
      this[name] = html("div", { class: name });
    const verdict = view.verdict;
    const panel = html(
      "aside",
      {},
      html(
        "div",
        { class: "heading" },
        html("h1", {}, titleOf(view.game)),
        rulesButton(view.game, view.options),
      ),
      verdict &&
        html("p", { class: verdict.valid ? "verdict" : "verdict problem" }, verdictText(verdict)),
      html(
        "section",
        { class: "lead" },
        this.status,
        this.remark,
        this.activity,
        this.legal,
        this.actions,
      ),
      !view.puzzle && [this.seats, this.analysis.node, this.review.node],
      html("section", { class: "history" }, this.line, this.steps, this.typingForm()),
      downloads(view),
    );
    put(place, html("div", { class: "table" }, this.board.node, panel));
    addEventListener("keydown", (event) => this.key(event), { signal: leaving });
    this.place = place.firstChild;
    this.draw();
  }

  /** Changes go one at a time, and each names the revision that the last one gave. */
  change(method, path, body) {
    this.board.skip();
    return this.#enqueue(async () => {
      const fields = body();
      if (!fields) return;
      this.#thinking.abort();
      this.analysis.stop();
      const send = () =>
        call(
          method,
          `/games/${this.view.id}/${path}`,
          { ...fields, revision: this.view.revision },
          this.leaving,
        );
      const mayHaveCrossed = this.#isReplyUnheard && path !== "moves";
      const view = await send().catch(async (error) => {
        if (error.status !== 409 || !mayHaveCrossed) throw error;
        await this.reload();
        return send();
      });
      clearNotice();
      await this.adopt(view);
    });
  }

  /** After a refusal, the game is shown as it is. */
  #enqueue(job) {
    const recover = async (error) => {
      report(error);
      if (error.status === 409) await this.reload();
      if (!this.leaving.aborted) this.draw();
    };
    this.#queue = this.#queue
      .then(() => this.leaving.aborted || job())
      .catch(recover)
      .catch(report);
    return this.#queue;
  }

  async reload() {
    this.view = await call("GET", `/games/${this.view.id}`, undefined, this.leaving);
  }

  async adopt(view) {
    this.#isReplyUnheard = false;
    this.analysis.stop();
    this.view = view;
    if (view.frames?.length) await this.board.animate(view.frames);
    if (!this.leaving.aborted) this.draw();
  }

  move(move) {
    const { revision } = this.view; // A second click on the same board is dropped.
    return this.change("POST", "moves", () => this.view.revision === revision && { move });
  }

  /** `choose` picks a node, given the nodes of the line and the cursor's place among them. */
  goTo(choose) {
    return this.change("PUT", "cursor", () => {
      const nodes = [0, ...this.view.line.map(({ node }) => node)];
      const node = choose(nodes, nodes.indexOf(this.view.cursor));
      return node != null && node !== this.view.cursor && { node };
    });
  }

  /** To the nearest position, in one direction, in which a person is to move. */
  turn(direction) {
    return this.goTo((nodes, at) => {
      const { line, seats } = this.view;
      const isStop = (index) =>
        !seats.includes("human") || !line[index] || seats[line[index].side] === "human";
      let index = at + direction;
      while (index > 0 && !isStop(index)) index += direction;
      return nodes[index];
    });
  }

  key(event) {
    if (
      event.target.closest?.("input:not([type=checkbox]), select, dialog") ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey
    )
      return;
    const choose = STEPS.find(({ key }) => key === event.key)?.choose;
    if (event.key === "Escape") this.board.skip();
    if (!choose) return;
    event.preventDefault();
    this.board.byKeyboard = false;
    this.goTo(choose);
  }

  get isAtTheEnd() {
    return this.view.cursor === (this.view.line.at(-1)?.node ?? 0);
  }

  get isComputersTurn() {
    return !this.view.over && this.view.seats[this.view.to_move] !== "human";
  }

  draw() {
    const { view } = this;
    const hasJustMoved = "frames" in view;
    const replies = this.isComputersTurn && (this.isAtTheEnd || hasJustMoved) && !this.#paused;
    this.board.show(view.svg, replies ? {} : view.legal);
    // A picture with no targets, as a user's game has, gets a button for each move.
    const moves = replies || this.board.allTargets.length ? [] : Object.entries(view.legal);
    put(
      this.legal,
      moves.map(([move, name]) => button(name, () => this.move(move), { "data-key": move })),
    );
    put(this.status, html("strong", {}, this.standing()));
    put(this.remark, view.remark && fromServer(view.remark));
    put(this.activity, view.prompt && `${capital(fromServer(view.prompt))}.`);
    this.review.follow(view);
    this.drawSeats();
    this.drawLine();
    this.drawButtons(replies);
    if (!view.puzzle) this.analysis.follow(view);
    Object.assign(this.place.dataset, { length: view.length, over: view.over, waiting: replies });
    this.#thinking.abort();
    if (replies) this.reply();
  }

  standing() {
    const { puzzle, over, score, winner, sides, to_move: side } = this.view;
    if (puzzle) return over ? t("Finished with a score of {}", score) : t("Score {}", score);
    if (!over) return t("{} to move", t(sides[side]));
    return winner == null ? t("Drawn") : fromServer(`Won by ${sides[winner]}`);
  }

  async reply() {
    this.#thinking = new AbortController();
    const signal = AbortSignal.any([this.#thinking.signal, this.leaving]);
    const { id, revision } = this.view;
    this.#isReplyUnheard = true;
    try {
      const asking = call("POST", `/games/${id}/reply`, { revision }, signal);
      const [view] = await this.whileThinking(
        Promise.all([asking, pause(REPLY_MILLISECONDS)]),
        signal,
      );
      this.#enqueue(() => signal.aborted || this.adopt(view));
    } catch (error) {
      if (signal.aborted) return;
      // Another tab may be playing the same game. Then this one only catches up.
      this.#paused = error.status !== 409;
      this.#enqueue(async () =>
        this.#paused ? Promise.reject(error) : this.reload().then(() => this.draw()),
      );
    }
  }

  /** Say what the server is doing until a promise is settled. */
  async whileThinking(promise, signal) {
    let done = false;
    const watch = async () => {
      for (await pause(1100); !done && !signal.aborted; await pause(600)) {
        const { compiling } = await call("GET", "/status", undefined, signal);
        if (!done) put(this.activity, compiling ? COMPILING : t("Thinking…"));
      }
    };
    put(this.activity, t("Thinking…"));
    watch().catch(() => {}); // The promise will report whatever has gone wrong.
    return promise.finally(() => {
      done = true;
      if (!signal.aborted) put(this.activity);
    });
  }

  async hint() {
    const { id, revision, legal } = this.view;
    const { best: move, score } = await this.whileThinking(
      call("POST", `/games/${id}/hint`, { revision }, this.leaving),
      this.leaving,
    );
    if (this.view.revision !== revision) return;
    this.board.hint(move);
    put(
      this.activity,
      score == null
        ? t("Hint: {}", legal[move])
        : t("Hint: {}, on the way to {}", legal[move], score),
    );
  }

  drawSeats() {
    const { sides, seats, players } = this.view;
    const seatField = (side, index) => {
      const change = (chosen) => {
        const seat =
          chosen || prompt(t("A player with its options, such as {}", "alphabeta:depth=4"), "");
        this.seats.querySelectorAll("select")[index].value = seats[index]; // Until it is granted.
        if (!seat) return;
        this.#paused = false;
        this.change("PUT", "seats", () => ({ seats: this.view.seats.with(index, seat) }));
      };
      const choices = [...seatChoices(players, seats[index]), ["", t("Other…")]];
      return field(
        t(side),
        select(choices, seats[index], change, { name: `seat${index}`, "data-key": index }),
      );
    };
    update(this.seats, sides.map(seatField));
  }

  drawLine() {
    const { line, cursor } = this.view;
    const entry = ({ node, shown }, label, attributes) =>
      button([label && html("small", {}, label), shown], () => this.goTo(() => node), {
        "data-key": node,
        tabindex: -1,
        ...attributes,
      });
    const entries = line.map((step, ply) => [
      entry(
        { ...step, shown: step.shown + (FAULT_MARKS[this.review.faultAt(ply)] ?? "") },
        `${ply + 1}.`,
        {
          "aria-current": step.node === cursor && "step",
        },
      ),
      step.others.map((other) =>
        entry(other, "↳", { class: "branch", title: t("Another branch"), tabindex: 0 }),
      ),
    ]);
    put(this.line, line.length ? entries : html("p", { class: "muted" }, t("No moves yet.")));
    const current = this.line.querySelector("[aria-current]");
    this.line.scrollTop = current ? current.offsetTop - this.line.clientHeight / 2 : 0;
  }

  drawButtons(replies) {
    const { view, isAtTheEnd } = this;
    const action = (key, label, onclick, isOff, more) =>
      button(label, () => isOff || onclick(), {
        "data-key": key,
        "aria-disabled": String(isOff),
        ...more,
      });
    const hold = () => (this.#paused = true); // The move that is on its way still arrives.
    const playOn = () => {
      this.#paused = false;
      this.view.frames = [];
      this.draw();
    };
    const isWatching = !view.seats.includes("human");
    update(
      this.actions,
      action("undo", t("Undo"), () => this.turn(-1), view.cursor === 0),
      action("redo", t("Redo"), () => this.turn(1), isAtTheEnd),
      !view.over && action("hint", t("Hint"), () => this.hint().catch(report), replies),
      replies && isWatching && action("go", t("Pause"), hold, false),
      this.isComputersTurn && !replies && action("go", t("Play on"), playOn, false),
      !view.puzzle &&
        view.line.length > 1 &&
        action("review", t("Review"), () => this.review.start(), replies, {
          class: view.over && "primary",
        }),
      view.puzzle &&
        !view.over &&
        html("a", { class: "button", href: `#/workbench/${view.id}` }, t("Search from here")),
    );
    update(
      this.steps,
      STEPS.map(({ key, symbol, label, choose }) =>
        iconButton(symbol, label, () => this.goTo(choose), { "data-key": key }),
      ),
    );
  }

  typingForm() {
    const input = html("input", {
      placeholder: t("Type a move"),
      "aria-label": t("Type a move"),
      autocomplete: "off",
      maxlength: 200,
    });
    const onsubmit = async (event) => {
      event.preventDefault();
      if (this.place.dataset.waiting === "true") return notice(t("It is the computer's turn."));
      const { revision } = this.view;
      await this.move(input.value);
      if (this.view.revision !== revision) input.value = "";
    };
    return html("form", { onsubmit }, input);
  }
}

const STEPS = [
  { key: "Home", symbol: "«", label: t("To the start"), choose: () => 0 },
  {
    key: "ArrowLeft",
    symbol: "‹",
    label: t("One move back"),
    choose: (nodes, at) => nodes[at - 1],
  },
  { key: "ArrowRight", symbol: "›", label: t("One move on"), choose: (nodes, at) => nodes[at + 1] },
  { key: "End", symbol: "»", label: t("To the end"), choose: (nodes) => nodes.at(-1) },
];
