// What games, options, seats and values are called.
import { capital, number, t } from "./words.js";

const TITLES = {
  morpion: t("Morpion Solitaire"),
  tictactoe: t("Tic-tac-toe"),
  meta: t("Meta tic-tac-toe"),
  titan: t("Ti-Tan-Toe"),
  nested: t("Nested tic-tac-toe"),
  foxhens: t("Fox and Hens"),
  explode: t("Explode!"),
};
const SEATS = {
  human: t("Person"),
  level1: t("Level 1: beginner"),
  level2: t("Level 2: casual"),
  level3: t("Level 3: practised"),
  level4: t("Level 4: strong"),
  level5: t("Level 5: best"),
};
const PLAYERS = {
  best: t("The strongest"),
  random: t("Random moves"),
  minimax: t("Minimax"),
  alphabeta: t("Alpha-beta search"),
  breadth: t("Breadth-first search"),
  mcts: t("Monte Carlo search"),
  perfect: t("Perfect play"),
  fh2002: t("Fh2002, which learns"),
  matchbox: t("Matchboxes, which learn"),
  thumb: t("Rule of thumb"),
};
const LEARNERS = { fh2002: "Fh2002", matchbox: t("The matchbox player") };
const OPTIONS = {
  "morpion.variant": { label: t("Variant") },
  "morpion.start": { label: t("Start from") },
  "morpion.dots": { label: t("Dots") },
  "morpion.players": { label: t("Players") },
  "meta.tiebreak": {
    label: t("Tiebreak"),
    values: { none: t("none"), boards: t("most boards won") },
  },
  "nested.levels": { label: t("Levels") },
  "nested.dims": { label: t("Boards"), values: { 2: t("flat, 3×3"), 3: t("solid, 3×3×3") } },
  "foxhens.foxes": {
    label: t("The foxes start"),
    values: { front: t("in front"), back: t("at the back") },
  },
  "foxhens.diagonals": { label: t("Diagonal steps for hens") },
  "foxhens.stall": { label: t("Points in the stall") },
  "foxhens.capture": {
    label: t("A fox's jump"),
    values: { forced: t("is forced"), penalty: t("may be declined, at a penalty") },
  },
  "explode.size": { label: t("Cells along a side") },
  "explode.players": { label: t("Players") },
};

export const CHANCE = -1;

export const titleOf = (game) => TITLES[game] ?? game;
export const seatName = (seat) => SEATS[seat] ?? PLAYERS[seat] ?? seat;

export function seatChoices(players, current) {
  const seats = new Set([...Object.keys(SEATS), ...players, current]);
  return [...seats].map((seat) => [seat, seatName(seat)]);
}

/** A file may name a player that the server does not have. */
export const playerNames = ({ seats, names }) =>
  seats.map((seat, side) => seatName(names?.[side] ?? seat));

export const isLearner = (seat) => Object.hasOwn(LEARNERS, seat);
export const learnerName = (player) => LEARNERS[player] ?? player;

export function optionLabel(game, name, about) {
  return OPTIONS[`${game}.${name}`]?.label ?? capital(t(about || name));
}

export function optionValue(game, name, value) {
  if (`${game}.${name}` === "morpion.start")
    return value === "any" ? t("any dots") : patternText(value);
  const words = { yes: t("yes"), no: t("no"), ...OPTIONS[`${game}.${name}`]?.values };
  return Object.hasOwn(words, value) ? words[value] : value;
}

function patternText(pattern) {
  return t("a pattern of {} dots", pattern.match(/[xo*]/gi)?.length ?? 0);
}

/** Put a game's options into words, but none that has the default that is `declared` for it. */
export function optionTexts({ game, options }, declared = []) {
  const isUsual = (name, value) =>
    name !== "variant" && declared.some((each) => each.name === name && each.default === value);
  return Object.entries(options)
    .filter(([name, value]) => !isUsual(name, value))
    .map(([name, value]) => `${optionLabel(game, name)}: ${optionValue(game, name, value)}`);
}

/** Spell a value for the side that makes the move. `plies` counts the moves of both sides. */
export function valueText({ value, result, plies }) {
  if (result === "win") return plies ? t("wins in {}", plies) : t("wins");
  if (result === "loss") return plies ? t("loses in {}", plies) : t("loses");
  if (result) return t("draw");
  return value == null ? "" : `${value <= -0.005 ? "−" : "+"}${number(Math.abs(value), 2)}`;
}

export const payoffText = (payoff) =>
  Number.isInteger(payoff)
    ? `${payoff < 0 ? "−" : "+"}${number(Math.abs(payoff))}`
    : valueText({ value: payoff });

/** Spell a value briefly enough for a cell. */
export function shortValueText(move) {
  const word = { win: t("win"), loss: t("loss") }[move.result];
  return word ? [word, move.plies].filter(Boolean).join(" ") : valueText(move);
}

/** Say what a search was given, so that it does not pass for the search's own work. */
export function givenText({ given_moves: moves, given_author: author }) {
  const parts = [moves && t("Given moves: {}", moves), author && t("from a game by {}", author)];
  return parts.filter(Boolean).join(", ");
}
