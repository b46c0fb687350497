// The moves with their variations, comments and marks, and the tools that edit them.
import { button, formDialog, html, notice, put } from "../dom.js";
import { CHANCE } from "../labels.js";
import { t } from "../words.js";

export class MoveList {
  #drawn = null; // The count of edits that the list shows, and for whose eyes.

  /** `onMove` plays what is typed, and resolves to whether it was legal. */
  constructor(session, onMove) {
    this.session = session;
    this.list = html("div", { class: "line" });
    new ResizeObserver(() => this.#reveal()).observe(this.list); // The analysis takes its room.
    this.tools = {
      comment: button(t("Comment"), () => this.#comment()),
      promote: button(t("Promote"), () => this.#promote(false), {
        title: t("Move this variation up by one level"),
      }),
      main: button(t("Main line"), () => this.#promote(true), {
        title: t("Make this variation the main line"),
      }),
      delete: button(t("Delete"), () => this.#delete(), {
        title: t("Delete this move and all that follows it"),
      }),
    };
    const tools = html("div", { class: "tools" }, Object.values(this.tools));
    this.node = html(
      "section",
      { class: "history" },
      this.list,
      tools,
      typingForm(session, onMove),
    );
  }

  draw() {
    const { view, nodes } = this.session;
    const wanted = [view.edits, view.hand_over].join();
    if (this.#drawn !== wanted) {
      this.#drawn = wanted;
      const empty = nodes.size === 1 && html("p", { class: "muted" }, t("No moves yet."));
      put(this.list, commentOn(nodes.get(0)), this.#continuation(nodes.get(0), 1), empty);
    }
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.list.querySelector(`[data-key="${view.node}"]`)?.setAttribute("aria-current", "step");
    this.#reveal();
    this.tools.promote.ariaDisabled = this.tools.main.ariaDisabled = !this.session.isInAVariation;
    this.tools.delete.ariaDisabled = view.node === 0 || view.has_secrets;
  }

  /** Scroll only if need be, so that a move stays under the pointer that has clicked it. */
  #reveal() {
    const { list } = this;
    const entry = list.querySelector("[aria-current]");
    const top = entry?.offsetTop ?? 0;
    const bottom = top + (entry?.offsetHeight ?? 0);
    if (top < list.scrollTop || bottom > list.scrollTop + list.clientHeight) {
      list.scrollTop = top - list.clientHeight / 2;
    }
  }

  /** Draw the moves after one, each followed by the variations that could take its place. */
  #continuation(from, number) {
    const parts = [];
    for (let move = from; move.children.length; number++) {
      const [next, ...others] = move.children.map((node) => this.session.nodes.get(node));
      const variation = (first) =>
        html(
          "div",
          { class: "variation" },
          this.#entry(first, number),
          this.#continuation(first, number + 1),
        );
      parts.push(...this.#entry(next, number), ...others.map(variation));
      move = next;
    }
    return parts;
  }

  #entry(move, number) {
    const mark = move.review?.mark;
    const name = move.side === CHANCE ? html("span", { class: "die" }, move.shown) : move.shown;
    const label = [html("small", {}, `${number}.`), name, mark && html("b", {}, mark)];
    const attributes = { "data-key": move.node, "data-mark": mark || null, tabindex: -1 };
    return [button(label, () => this.session.look(() => move.node), attributes), commentOn(move)];
  }

  #comment() {
    const { session } = this;
    const { node, shown, comment } = session.nodes.get(session.view.node);
    const title = node ? t("Comment on {}", shown) : t("Comment on the start");
    const text = html("textarea", { rows: 5, "aria-label": title, autofocus: true }, comment);
    formDialog(title, text, t("Save"), async () => {
      await session.request("PUT", `/nodes/${node}/comment`, { text: text.value });
      session.reload();
    });
  }

  #promote(toMain) {
    const path = `/nodes/${this.session.view.node}/promotion`;
    this.session.change("POST", path, () => ({ to_main: toMain }));
  }

  #delete() {
    const { view, nodes } = this.session;
    const doomed = [view.node];
    for (const node of doomed) doomed.push(...nodes.get(node).children);
    const { shown } = nodes.get(view.node);
    const question =
      doomed.length === 1
        ? t("Delete {} for good?", shown)
        : t("Delete {} and what follows it, {} moves in all, for good?", shown, doomed.length);
    if (confirm(question)) this.session.change("POST", `/nodes/${view.node}/deletion`);
  }
}

const commentOn = ({ comment }) => comment && html("p", { class: "comment" }, comment);

function typingForm(session, onMove) {
  const label = t("Type or paste moves");
  const input = html("input", { placeholder: label, "aria-label": label, autocomplete: "off" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (session.mayMove) {
      if (await onMove(input.value)) input.value = "";
    } else if (session.isAtTheCursor) notice(t("It is the computer's turn."));
    else notice(t("You are looking back. The game goes on."));
  };
  return html("form", { onsubmit }, input);
}
