// How the game stands, what the server is doing, and what can be done about it.
import { call, COMPILING, report } from "../api.js";
import { button, html, pause, put, update } from "../dom.js";
import { CHANCE, learnerName, payoffText } from "../labels.js";
import { capital, fromServer, t } from "../words.js";
import { carryOverAnalysis } from "./analysis.js";

const ANIMATED = ["explode"];
const MOST_DICE = 6;
export class Status {
  #activity = null;

  constructor(session, onReview) {
    Object.assign(this, { session, onReview });
    this.standing = html("div", { class: "status", role: "status" });
    this.dice = html("p", { class: "dice" });
    this.reason = html("p", { class: "reason" });
    this.remark = html("p", { class: "remark muted" });
    this.activity = html("p", { class: "activity muted", role: "status" });
    this.actions = html("div", { class: "actions" });
    this.parts = [this.standing, this.dice, this.reason, this.activity, this.remark, this.actions];
  }

  draw() {
    const { view } = this.session;
    put(this.standing, html("strong", {}, standing(view)), yourSide(this.session));
    put(this.dice, lastRoll(this.session));
    put(this.reason, view.reason && fromServer(view.reason));
    put(this.remark, remarks(this.session).join(" "));
    this.#drawActivity();
    update(this.actions, this.#actions());
  }

  /** Show a text until the next view. */
  say(text) {
    put(this.activity, text);
  }

  /** Say what the server is doing until a promise is settled. */
  async whileThinking(promise, signal) {
    const mine = (this.#activity = { text: t("Thinking…") });
    const watch = async () => {
      for (await pause(1100); this.#activity === mine; await pause(600)) {
        const { compiling } = await call("GET", "/status", undefined, signal);
        mine.text = compiling ? COMPILING : t("Thinking…");
        if (this.#activity === mine) this.#drawActivity();
      }
    };
    this.#drawActivity();
    watch().catch(() => {}); // The promise will report whatever has gone wrong.
    return promise.finally(() => {
      if (this.#activity !== mine) return;
      this.#activity = null;
      this.#drawActivity();
    });
  }

  #drawActivity() {
    const { view, isLive, isAtTheCursor } = this.session;
    if (isLive && !isAtTheCursor) return this.say(t("You are looking back. The game goes on."));
    this.say(this.#activity?.text ?? (view.prompt && `${capital(fromServer(view.prompt))}.`));
  }

  #actions() {
    const { session } = this;
    const { view, isLive, isAtTheCursor } = session;
    const action = (key, label, onclick, more) =>
      button(label, onclick, { "data-key": key, ...more });
    const setPause = (paused) => () => session.note("PATCH", "", { paused });
    const back = () => session.look(() => session.view.cursor);
    const isWatching = !view.seats.includes("human");
    const mayResume = isAtTheCursor
      ? session.isPaused
      : !view.has_secrets && (session.hasAComputer || session.isInAVariation);
    const roll = () => session.change("POST", "/reply");
    const isFinished = !view.puzzle && (view.over || view.at_cursor.over);
    return [
      (isLive || view.has_secrets) &&
        !isAtTheCursor &&
        action("back", t("Back to the game"), back, { class: "primary" }),
      isAtTheCursor && !view.over && view.to_move === CHANCE && action("roll", t("Roll"), roll),
      isLive && isWatching && action("go", t("Pause"), setPause(true)),
      mayResume &&
        !view.over &&
        action("go", isAtTheCursor ? t("Play on") : t("Play on from here"), () => this.#resume()),
      ANIMATED.includes(view.game) &&
        view.node > 0 &&
        action("again", t("Show the move again"), () => session.replay()),
      !view.puzzle &&
        !view.has_secrets &&
        view.line.length > 1 &&
        !(isLive && isWatching) &&
        action("review", t("Review"), this.onReview, {
          class: isFinished && !view.accuracy && "primary",
        }),
      isFinished && action("rematch", t("Rematch"), () => rematch(session).catch(report)),
      view.puzzle &&
        !view.over &&
        html(
          "a",
          { class: "button", href: `#/workbench/${view.id}/${view.node}` },
          t("Search from here"),
        ),
    ];
  }

  async #resume() {
    const { session } = this;
    await session.change(
      "PUT",
      "/cursor",
      () => !session.isAtTheCursor && { node: session.view.node },
    );
    if (session.view.paused) await session.note("PATCH", "", { paused: false });
  }
}

function standing({ over, score, winner, payoffs, sides, to_move: side }) {
  if (score != null) return over ? t("Finished with a score of {}", score) : t("Score {}", score);
  if (!over) return side === CHANCE ? t("Chance to move") : t("{} to move", t(sides[side]));
  if (payoffs) return payoffs.map((each, at) => `${t(sides[at])} ${payoffText(each)}`).join(", ");
  return winner == null ? t("Drawn") : fromServer(`Won by ${sides[winner]}`);
}

/** Show what chance has done since a side last moved. A long run, such as a set-up, is left out. */
function lastRoll({ view, line }) {
  const past = view.line.slice(0, line.at);
  const decision = past.findLastIndex(({ side }) => side !== CHANCE);
  const all = past.slice(decision + 1);
  const dice = all.length > MOST_DICE ? all.slice(-1) : all;
  if (!dice.length || view.has_secrets) return [];
  const cause = decision >= 0 && `${t(view.sides[past[decision].side])}: ${past[decision].shown}`;
  return [
    cause && html("span", { class: "muted" }, cause),
    dice.map(({ shown }) => html("span", { class: "die", title: t("Chance") }, shown)),
  ];
}

function yourSide({ view, isLive, isAtTheCursor, hasAComputer }) {
  if (!hasAComputer || view.sides.length === 1) return null;
  const isAnalysis = !isLive && !view.has_secrets && !(isAtTheCursor && view.over);
  const everySide =
    view.sides.length > 2 ? t("You move for all sides") : t("You move for both sides");
  const own = view.sides.filter((_, side) => view.seats[side] === "human");
  const text = isAnalysis ? everySide : own.length === 1 && fromServer(`You play ${own[0]}`);
  return text && html("span", { class: "you muted" }, text);
}

function remarks(session) {
  const { remark, over } = session.view;
  return [
    remark ? fromServer(remark) : over && t("By the game's rules, no move is left."),
    session.isInAVariation && t("This is a variation, and not the game itself."),
    session.isPaused && !session.view.at_cursor.over && t("The game is paused."),
    learning(session),
  ].filter(Boolean);
}

function learning({ view, isLive, isAtTheCursor }) {
  const { node, over, learner, taught, taught_at: taughtAt, opened_finished: isARecord } = view;
  const name = learnerName(taught ?? learner);
  if (taught && node === taughtAt) return t("{} has learnt from this game.", name);
  if (taught) return over && t("{} has learnt only from this game's first ending.", name);
  if (learner && isLive) return t("{} will learn from this game when it ends.", name);
  const hasEnded = learner && over && isAtTheCursor && !isARecord;
  return hasEnded && t("{} has not learnt, since it has not played this game itself.", name);
}

/** Open the same game from the same start, with the seats moved on by one side. */
async function rematch(session) {
  const { game, options, seats } = session.view;
  const { start } = await session.request("GET", "/text?node=0");
  const again = { game, options, position: start, seats: [seats.at(-1), ...seats.slice(0, -1)] };
  const { id } = await call("POST", "/games", again);
  carryOverAnalysis(session.view.id, id);
  location.hash = `#/game/${id}`;
}
