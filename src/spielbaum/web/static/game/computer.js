// Asking for the computer's moves, whichever position the user is looking at.
import { call, report } from "../api.js";
import { pause } from "../dom.js";

const REPLY_MILLISECONDS = 300; // An instant reply would hide the move that it answers.
const RETRY_MILLISECONDS = [1000, 2000, 5000];

export class Computer {
  #asking = new AbortController();
  #revision = null; // The game had this one when the awaited move was asked for.

  /** `whileThinking` takes the promise of a move, and its signal. */
  constructor(session, whileThinking) {
    Object.assign(this, { session, whileThinking });
  }

  get isToMove() {
    return this.session.isLive && this.session.isComputersTurn;
  }

  follow() {
    const { revision } = this.session.view;
    if (revision === this.#revision) return; // After a pause, that move still arrives.
    this.#asking.abort();
    this.#asking = new AbortController();
    this.#revision = this.isToMove ? revision : null;
    this.session.isReplyUnheard = this.isToMove;
    if (this.isToMove) this.#ask(AbortSignal.any([this.#asking.signal, this.session.leaving]));
  }

  async #ask(signal, failures = 0) {
    const { session } = this;
    try {
      const asking = call("POST", `${session.path}/reply`, { revision: this.#revision }, signal);
      const both = Promise.all([asking, pause(REPLY_MILLISECONDS)]);
      const [view] = await this.whileThinking(both, signal);
      await session.hear(view);
    } catch (error) {
      if (signal.aborted) return;
      // Another tab may be playing the same game. Then this one only catches up.
      if (error.status !== 409) report(error);
      if (error.status === 404) return;
      if (error.status === 409) await session.reload();
      await pause(RETRY_MILLISECONDS[failures] ?? RETRY_MILLISECONDS.at(-1));
      if (signal.aborted) return;
      if (this.isToMove) return this.#ask(signal, failures + 1);
      this.#revision = null;
      session.isReplyUnheard = false;
    }
  }
}
