// What a game is: its name, options and players, and the file that it came from.
import { report } from "../api.js";
import { button, field, formDialog, html, iconButton, put, select, update } from "../dom.js";
import { openFile, renameDialog, verdictText } from "../files.js";
import { givenText, optionTexts, playerNames, seatChoices, titleOf } from "../labels.js";
import { rulesButton } from "../rules.js";
import { t } from "../words.js";

export class About {
  constructor(session) {
    this.session = session;
    const { game, options, puzzle } = session.view;
    this.title = html("h1");
    this.facts = html("p", { class: "options muted" });
    this.seats = html("span");
    this.origin = html("div", { class: "origin" });
    const rename = () => renameDialog(session.view, () => session.reload());
    this.node = html(
      "div",
      { class: "about" },
      html(
        "div",
        { class: "heading" },
        this.title,
        iconButton("✎", t("Name this game"), rename, { class: "quiet" }),
        rulesButton(game, options),
      ),
      this.facts,
      !puzzle &&
        html(
          "div",
          { class: "heading seats" },
          this.seats,
          button(t("Players"), () => this.#choosePlayers()),
        ),
    );
  }

  draw() {
    const { view } = this.session;
    put(this.title, view.name || titleOf(view.game));
    put(
      this.facts,
      [view.name && titleOf(view.game), ...optionTexts(view)].filter(Boolean).join(" · "),
    );
    const names = playerNames(view);
    put(
      this.seats,
      view.sides.map((side, index) => html("div", {}, `${t(side)}: ${names[index]}`)),
    );
    update(this.origin, view.original && this.#origin(view));
  }

  #origin(view) {
    const { verdict, author, game, options } = view;
    const mayBeDisjoint = verdict?.legal_as_disjoint && options.variant.endsWith("T");
    const disjoint = mayBeDisjoint && options.variant.replace("T", "D");
    const reopen = () => this.#reopenAs(`${game}:variant=${disjoint}`).catch(report);
    return [
      verdict &&
        html(
          "p",
          { class: verdict.valid ? "verdict" : "verdict problem" },
          verdictText(verdict, disjoint),
        ),
      author && html("p", {}, t("By {}", author)),
      givenText(view) && html("p", {}, givenText(view)),
      disjoint && button(t("Open as {}", disjoint), reopen),
    ];
  }

  async #reopenAs(game) {
    const file = await this.session.request("GET", "/file.spiel");
    await openFile(new Blob([JSON.stringify(file)]), game);
  }

  /** Nothing happens until the choice is confirmed, since a computer may move at once. */
  #choosePlayers() {
    const { sides, players } = this.session.view;
    const seats = [...this.session.view.seats];
    const seatField = (side, index) => {
      const typed = html("input", {
        hidden: true,
        placeholder: "alphabeta:depth=4",
        "aria-label": t("A player with its options"),
        oninput: () => (seats[index] = typed.value.trim()),
      });
      const change = (seat) => {
        typed.hidden = Boolean(seat);
        seats[index] = seat || typed.value.trim();
      };
      const choices = [...seatChoices(players, seats[index]), ["", t("Other…")]];
      return [
        field(t(side), select(choices, seats[index], change, { name: `seat${index}` })),
        typed,
      ];
    };
    formDialog(t("Players"), sides.map(seatField), t("Apply"), () =>
      this.session.change("PUT", "/seats", () => ({ seats })),
    );
  }
}
