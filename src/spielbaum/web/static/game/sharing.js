// Copying and pasting the position or the moves, and a link to them.
import { call, report, reportDoubt } from "../api.js";
import { button, dialog, field, html, put, select } from "../dom.js";
import { linkTo } from "../setup.js";
import { t } from "../words.js";

export const sharingButton = (session) =>
  button(t("Copy, paste or link"), () => showSharing(session).catch(report));

async function showSharing(session) {
  const { game, options, node } = session.view;
  const ours = await session.request("GET", `/text?node=${node}`);
  const problem = html("p", { class: "problem", role: "alert" });
  let notation = null; // Until one is chosen, the server tells it from the text.

  async function loadPosition(text) {
    try {
      const created = await call("POST", "/games", { game, options, position: text, notation });
      reportDoubt(created);
      location.hash = `#/game/${created.id}`;
    } catch (error) {
      put(problem, error.message);
    }
  }

  /** Add moves as a line that counts from the start of this game. */
  async function loadMoves(text) {
    if (await session.move(text, { node: 0, notation })) box.close();
  }

  async function changeNotation(name) {
    notation = name;
    const theirs = await session.request("GET", `/text?node=${node}&notation=${name}`);
    if (notation !== name) return;
    // A field shows its new default value only if nothing has been typed or pasted into it.
    position.text.defaultValue = theirs.position ?? ours.position;
    moves.text.defaultValue = theirs.moves;
  }

  const position = textRow(t("Position"), ours.position, t("Open as a new game"), loadPosition);
  const moves = textRow(t("Moves"), ours.moves, t("Add to this game"), loadMoves);
  const link = textRow(
    t("Link"),
    linkTo({ game, options, position: ours.start, moves: ours.moves }),
  );
  const names = ours.notations.map((name) => [name, name]);
  const chooser = select(names, null, (name) => changeNotation(name).catch(report));
  const box = dialog(
    t("Copy, paste or link"),
    html(
      "div",
      { class: "form", oninput: () => put(problem) },
      names.length > 0 && field(t("Notation"), chooser),
      ours.position && position.node,
      moves.node,
      link.node,
      problem,
    ),
  );
}

function textRow(label, value, action, onAction) {
  const attributes = { rows: 2, readonly: !action, spellcheck: "false", "aria-label": label };
  const text = html("textarea", attributes, value);
  const copy = button(t("Copy"), async () => {
    text.select();
    // The clipboard is only there on this machine's own address, and not with --host.
    await (navigator.clipboard?.writeText(text.value) ?? document.execCommand("copy"));
    put(copy, t("Copied"));
    setTimeout(() => put(copy, t("Copy")), 1500);
  });
  const load = action && button(action, () => onAction(text.value));
  const heading = html("div", { class: "row" }, html("strong", {}, label), load, copy);
  return { text, node: html("div", { class: "text-row" }, heading, text) };
}
