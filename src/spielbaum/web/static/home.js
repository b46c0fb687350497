// Choosing a game, its options and its players.
import { call, catalog, report } from "./api.js";
import { button, dialog, field, html, picture, put, select } from "./dom.js";
import { seatChoices, titleOf } from "./labels.js";
import { rulesButton } from "./rules.js";
import { capital, t } from "./words.js";

export async function showHome(place) {
  const { games } = await catalog;
  const card = (game) => {
    const frame = html("span", { class: "frame" });
    call("GET", `/rules/${encodeURIComponent(game.name)}`)
      .then((lessons) => put(frame, picture(lessons.findLast((each) => each.svg).svg)))
      .catch(report);
    const about = html("span", {}, capital(t(game.about).replace(/^[^:]*: /, "")));
    const content = [frame, html("strong", {}, titleOf(game.name)), about];
    return button(content, () => setUp(game).catch(report), {
      class: "card",
      "data-game": game.name,
    });
  };
  put(place, html("h1", {}, t("Choose a game")), html("div", { class: "cards" }, games.map(card)));
}

function optionField({ name, about, choices, default: initial }, change) {
  const control = choices
    ? select(
        choices.map((each) => [each, t(each)]),
        initial,
        change,
        { name },
      )
    : html("input", { name, value: initial, onchange: ({ target }) => change(target.value) });
  return field(about ? capital(t(about)) : name, control);
}

async function setUp(game) {
  const setup = { game: game.name, options: {} };
  const seats = ["human", localStorage.getItem("level") ?? "level2"];
  const [seatFields, problem] = [html("div"), html("p", { class: "problem", role: "alert" })];
  const complain = (error) => put(problem, error.message);

  async function refresh() {
    const { sides, puzzle, players } = await call("POST", "/preview", setup);
    const seatField = (side, index) => {
      const change = (seat) => (seats[index] = seat);
      return field(
        t(side),
        select(seatChoices(players, seats[index]), seats[index], change, { name: `seat${index}` }),
      );
    };
    put(seatFields, puzzle ? [] : sides.map(seatField));
    put(problem);
  }

  async function start(event) {
    event.preventDefault();
    const { id } = await call("POST", "/games", { ...setup, seats });
    const level = seats.find((seat) => seat.startsWith("level"));
    if (level) localStorage.setItem("level", level);
    location.hash = `#/game/${id}`;
  }

  const options = game.options
    .filter(({ name }) => game.name !== "morpion" || name !== "start") // Drawn in the workbench.
    .map((option) =>
      optionField(option, (value) => {
        setup.options[option.name] = value;
        refresh().catch(complain);
      }),
    );
  await refresh();
  const go = html("button", { class: "primary", autofocus: true }, t("Start"));
  const actions = html("div", { class: "row end" }, rulesButton(game.name, setup.options), go);
  const onsubmit = (event) => start(event).catch(complain);
  dialog(titleOf(game.name), html("form", { onsubmit }, seatFields, options, problem, actions));
}
