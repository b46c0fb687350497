// Opening, naming and downloading games.
import { BASE, call, report } from "./api.js";
import { formDialog, html, notice } from "./dom.js";
import { fromServer, t } from "./words.js";

const LARGEST = 32 * 2 ** 20;

/** Upload a file and show its game. With a `game`, it is read as that one, whatever it says. */
export async function openFile(file, game) {
  if (file.size > LARGEST) return notice(t("Here a file or request has at most {}.", "32MB"));
  try {
    const { id } = await call("POST", `/uploads?${new URLSearchParams(game && { game })}`, file);
    location.hash = `#/game/${id}`;
  } catch (error) {
    report(error);
  }
}

export function verdictText({ valid, reason }, disjoint) {
  if (!valid) return `${t("Not a legal game. It is shown up to the fault.")} ${fromServer(reason)}`;
  return (
    t("Verified: every move is legal.") +
    (disjoint ? ` ${t("It is also legal with disjoint lines.")}` : "")
  );
}

export function renameDialog({ id, name }, onDone) {
  const attributes = { value: name, maxlength: 120, "aria-label": t("Name"), autofocus: true };
  const input = html("input", attributes);
  formDialog(t("Name this game"), input, t("Save"), async () => {
    onDone((await call("PATCH", `/games/${id}`, { name: input.value })).name);
  });
}

export function dropZone() {
  const onchange = ({ target }) => {
    if (target.files.length) openFile(target.files[0]);
    target.value = "";
  };
  return html(
    "label",
    { class: "drop" },
    html("input", { type: "file", onchange }),
    html("strong", {}, t("Open a game file")),
    t("Drop it here to verify and replay it: Pentasol, MSR, .spiel or a drawing."),
  );
}

export function downloads({ id, game, options, node }) {
  const formats = { spiel: ".spiel", svg: "SVG", png: "PNG" };
  if (game === "morpion" && !options.start && (options.players ?? "1") === "1") {
    const length = Number(options.variant[0]);
    if (length === 5) formats.psol = "Pentasol";
    if (length === 4 || length === 5) Object.assign(formats, { msr: "MSR", json: "MSR JSON" });
    formats.lines = t("Drawing");
  }
  const query = node == null ? "" : `?node=${node}`;
  const link = ([ending, name]) =>
    html("a", { href: `${BASE}/games/${id}/file.${ending}${query}`, download: true }, name);
  return html(
    "p",
    { class: "downloads" },
    html("span", {}, t("Download")),
    Object.entries(formats).map(link),
  );
}
