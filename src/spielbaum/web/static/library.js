// The saved games.
import { call, report } from "./api.js";
import { button, html, put } from "./dom.js";
import { downloads, dropZone } from "./files.js";
import { seatName, titleOf } from "./labels.js";
import { language, t } from "./words.js";

const PAGE = 50;

function describe({ score, length, over, winner, seats }) {
  if (score != null) return `${t("Score {}", score)} · ${over ? t("finished") : t("in progress")}`;
  const ending = winner == null ? t("drawn") : ["1–0", "0–1"][winner];
  return [
    seats.map(seatName).join(" – "),
    t("Moves: {}", length),
    over ? ending : t("in progress"),
  ].join(" · ");
}

function row(game) {
  const title = [titleOf(game.game), game.options.variant].join(" ");
  const when = new Date(1000 * game.changed).toLocaleString(language, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const remove = async () => {
    if (!confirm(t("Delete this game for good?"))) return;
    await call("DELETE", `/games/${game.id}`);
    item.remove();
  };
  const item = html(
    "li",
    {},
    html(
      "a",
      { href: `#/game/${game.id}` },
      html("strong", {}, title),
      html("span", {}, describe(game)),
      html("time", {}, when),
    ),
    button(t("Delete"), () => remove().catch(report), { class: "quiet" }),
    downloads(game),
  );
  return item;
}

export async function showLibrary(place) {
  const list = html("ul", { class: "library" });
  const more = button(t("Older games"), () => extend().catch(report));
  async function extend() {
    const games = await call("GET", `/games?skip=${list.children.length}`);
    list.append(...games.map(row));
    more.hidden = games.length < PAGE;
  }
  await extend();
  const none =
    !list.children.length &&
    html("p", {}, t("No games yet. Every game is saved here as you play it."));
  put(
    place,
    html(
      "div",
      { class: "narrow" },
      html("h1", {}, t("Saved games")),
      none,
      list,
      more,
      dropZone(),
    ),
  );
}
