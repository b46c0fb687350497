// A game's rules, in a dialog.
import { call, report } from "./api.js";
import { button, dialog, html, pause, picture, put } from "./dom.js";
import { titleOf } from "./labels.js";
import { fromServer, t } from "./words.js";

const FRAME_MILLISECONDS = 700;

async function showRules(game, options) {
  const query = new URLSearchParams(Object.entries(options).filter(([, value]) => value));
  const lessons = await call("GET", `/rules/${encodeURIComponent(game)}?${query}`);
  dialog(titleOf(game), html("div", { class: "lessons" }, lessons.map(figure)));
}

function figure({ text, svg, before, frames }) {
  const caption = html("figcaption", {}, fromServer(text));
  if (!before) return html("figure", {}, svg && picture(svg), caption);
  const after = html("div", {}, picture(svg));
  const pair = html(
    "div",
    { class: "pair" },
    [t("Before"), t("After")].map((word) => html("span", { class: "muted" }, word)),
    html("div", {}, picture(before)),
    after,
  );
  const play = async ({ currentTarget: control }) => {
    control.ariaDisabled = true;
    for (const frame of [before, ...frames]) {
      put(after, picture(frame));
      await pause(FRAME_MILLISECONDS);
    }
    put(after, picture(svg));
    control.ariaDisabled = false;
  };
  return html("figure", {}, pair, caption, frames.length > 0 && button(t("Show the move"), play));
}

export const rulesButton = (game, options) =>
  button(t("Rules"), () => showRules(game, options).catch(report));
