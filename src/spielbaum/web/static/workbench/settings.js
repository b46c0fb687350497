// What the workbench is to search, and how. The browser remembers it, with the drawn pattern.
import { field, html, put, select } from "../dom.js";
import { t } from "../words.js";
import { PatternEditor } from "./pattern.js";

const STORED = "workbench";
const USUAL = { variant: "5T", start: "cross", method: "best", seconds: "10", pattern: "" };
const STARTS = [
  ["cross", t("the cross")],
  ["pattern", t("a pattern that you draw")],
  ["any", t("any 36 dots")],
];
const TIMES = [
  ["10", "10 s"],
  ["60", "1 min"],
  ["600", "10 min"],
  ["3600", "1 h"],
];
const named = (values) => values.map((value) => [value, value]);
const stored = () => JSON.parse(localStorage.getItem(STORED));

/** Return the settings that a search was started with. */
function valuesOf({ request, setup, allowed, threads }) {
  const values = { method: request.method, seconds: String(allowed), threads: String(threads) };
  if (setup.game !== "morpion") return values;
  const { variant, start = "cross" } = setup.options;
  return { ...values, variant, start: ["cross", "any"].includes(start) ? start : "pattern" };
}

export class Settings {
  #values;

  /**
   * `given` is the view of a saved game to go on from, and `search` the state of the search that
   * is shown. `onStart` hears of another start, and `onPattern` of another pattern.
   */
  constructor({ games, cores }, { given, search, leaving, onStart, onPattern }) {
    Object.assign(this, { given, onStart });
    const threads = String(Math.max(cores - 1, 1));
    this.#values = { ...USUAL, threads, ...stored(), ...(search && valuesOf(search)) };
    this.editor = new PatternEditor(this.#values.pattern, (text) => {
      this.#set("pattern", text);
      onPattern();
    });
    const followOtherTabs = () => {
      const pattern = stored()?.pattern;
      if (!pattern || pattern === this.editor.text) return;
      this.editor.text = pattern;
      onPattern();
    };
    addEventListener("storage", followOtherTabs, { signal: leaving });
    const morpion = games.find(({ name }) => name === "morpion");
    const variants = morpion?.options.find(({ name }) => name === "variant").choices ?? [];
    const counts = Array.from({ length: Math.max(cores, 2) }, (_, index) => String(index + 1));
    this.methods = html("div", {}, this.#methodField([]));
    this.node = html(
      "fieldset",
      {},
      !given && this.#field("variant", t("Variant"), named(variants)),
      !given && this.#field("start", t("Start from"), STARTS),
      this.methods,
      this.#field("seconds", t("Time"), TIMES),
      this.#field("threads", t("Threads"), named(counts)),
    );
  }

  get isAPattern() {
    return !this.given && this.#values.start === "pattern";
  }

  get setup() {
    if (this.given) return { game: this.given.game, options: this.given.options };
    const { variant, start } = this.#values;
    const dots = { cross: undefined, pattern: this.editor.text, any: "any" }[start];
    return { game: "morpion", options: { variant, ...(dots && { start: dots }) } };
  }

  /** A setup with the same methods, which is valid even while the pattern is empty. */
  get example() {
    const { game, options } = this.setup;
    return { game, options: this.isAPattern ? { variant: options.variant } : options };
  }

  get request() {
    const { given } = this;
    const start = given ? { start: given.id, node: given.node } : { start: this.setup };
    const { method, seconds, threads } = this.#values;
    return { ...start, method, time: seconds, threads };
  }

  /** List the methods that can search this start. */
  offer(methods) {
    const [name] = this.#values.method.split(":");
    if (!methods.includes(name)) this.#values.method = "best";
    put(this.methods, this.#methodField(methods));
  }

  #methodField(methods) {
    return this.#field("method", t("Method"), named([...new Set(["best", ...methods])]));
  }

  #field(name, label, choices) {
    const change = (value) => {
      this.#set(name, value);
      if (name === "start" || name === "variant") this.onStart();
    };
    // A search that a program has started may have a value that the page does not offer.
    const chosen = this.#values[name];
    const extra = choices.some(([value]) => value === chosen) ? [] : named([chosen]);
    return field(label, select([...choices, ...extra], chosen, change, { name, "data-key": name }));
  }

  /** Store this one value, since another tab may have changed the others. */
  #set(name, value) {
    this.#values[name] = value;
    localStorage.setItem(STORED, JSON.stringify({ ...stored(), [name]: value }));
  }
}
