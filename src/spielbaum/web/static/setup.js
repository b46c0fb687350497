// Setting up a game: in a dialog, or from a link.
import { call, reportDoubt } from "./api.js";
import { field, formDialog, html, put, select } from "./dom.js";
import { isLearner, optionLabel, optionValue, seatChoices, titleOf } from "./labels.js";
import { rulesButton } from "./rules.js";
import { fromServer, t } from "./words.js";

const FOR_THE_WORKBENCH = ["morpion.start", "morpion.dots"];
const OPTION = "option.";
const MOST_LISTED = 12;

export function linkTo({ game, options, position, moves }) {
  const settings = Object.entries(options).map(([name, value]) => [OPTION + name, value]);
  const fields = [["game", game], ...settings, ["position", position], ["moves", moves]];
  const query = new URLSearchParams(fields.filter(([, value]) => value));
  return new URL(`#/new?${query}`, location).href;
}

/** A link holds all that it shows, so it opens on any server, as a new game. */
export async function showLinkedGame(query) {
  const options = [...query]
    .filter(([name]) => name.startsWith(OPTION))
    .map(([name, value]) => [name.slice(OPTION.length), value]);
  const { id } = await call("POST", "/games", {
    game: query.get("game") ?? "",
    options: Object.fromEntries(options),
    position: query.get("position"),
    moves: query.get("moves") ?? "",
  });
  location.replace(`#/game/${id}`);
}

export async function showSetup(game) {
  const setup = { game: game.name, options: {} };
  const seats = ["human"];
  const seatFields = html("div");
  const learning = html("p", { class: "muted" });
  const remark = html("p", { role: "status" });
  let previewing = new AbortController();

  function seatField(side, index, players) {
    const change = (seat) => {
      seats[index] = seat;
      const learns = seats.includes("human") && seats.some(isLearner);
      put(learning, learns && t("This player learns from each game that you finish against it."));
    };
    const choices = seatChoices(players, seats[index]);
    return field(
      t(side),
      select(choices, seats[index], change, { name: `seat${index}`, "data-key": index }),
    );
  }

  async function refresh() {
    const preview = await call("POST", "/preview", setup, previewing.signal);
    const { sides, puzzle, players, notice: doubt } = preview;
    while (seats.length < sides.length) seats.push(localStorage.getItem("level") ?? "level2");
    seats.length = sides.length;
    put(seatFields, puzzle ? [] : sides.map((side, index) => seatField(side, index, players)));
    put(remark, doubt && fromServer(doubt));
  }

  /** What the server says of a set-up no longer holds once that is changed. */
  function forgetRemark() {
    previewing.abort();
    previewing = new AbortController();
    put(remark);
  }

  const setter = (target, name) => (value) => {
    target[name] = value;
    forgetRemark();
    refresh().catch((error) => {
      if (error.name !== "AbortError")
        put(remark, html("span", { class: "problem" }, error.message));
    });
  };

  async function start() {
    forgetRemark();
    const created = await call("POST", "/games", { ...setup, seats });
    const level = seats.find((seat) => seat.startsWith("level"));
    if (level) localStorage.setItem("level", level);
    reportDoubt(created);
    location.hash = `#/game/${created.id}`;
  }

  const options = game.options
    .filter(({ name }) => !FOR_THE_WORKBENCH.includes(`${game.name}.${name}`))
    .map((option) => optionField(game.name, option, setter(setup.options, option.name)));
  const later = html(
    "details",
    {},
    html("summary", {}, t("Start from a position or from moves")),
    textField("position", t("Position"), setter(setup, "position")),
    textField("moves", t("Moves"), setter(setup, "moves")),
  );
  await refresh();
  const oninput = ({ target }) => target.matches("select") || forgetRemark();
  const content = html("div", { oninput }, seatFields, learning, options, later, remark);
  formDialog(titleOf(game.name), content, t("Start"), start, rulesButton(game.name, setup.options));
}

/** List the whole numbers of a short range such as "4 to 9". */
function numbersIn(range) {
  const [low, high] =
    range
      .match(/^(\d+) to (\d+)$/)
      ?.slice(1)
      .map(Number) ?? [];
  const count = high - low + 1;
  return count <= MOST_LISTED && Array.from({ length: count }, (_, index) => `${low + index}`);
}

function optionField(game, { name, about, values, choices, default: initial }, change) {
  choices = choices?.length ? choices : numbersIn(values);
  const control = choices
    ? select(
        choices.map((each) => [each, optionValue(game, name, each)]),
        initial,
        change,
        { name },
      )
    : html("input", { name, value: initial, onchange: ({ target }) => change(target.value) });
  return field(optionLabel(game, name, about), control);
}

function textField(name, label, change) {
  const onchange = ({ target }) => change(target.value.trim() ? target.value : undefined);
  const attributes = { name, rows: 2, placeholder: label, "aria-label": label, onchange };
  return html("textarea", attributes);
}
