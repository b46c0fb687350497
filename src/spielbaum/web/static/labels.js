// What games, seats and values are called.
import { number, t } from "./words.js";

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
  fh2002: t("Fh2002, which learns"),
  matchbox: t("Matchboxes"),
  thumb: t("Rule of thumb"),
};

export const titleOf = (game) => TITLES[game] ?? game;
export const seatName = (seat) => SEATS[seat] ?? PLAYERS[seat] ?? seat;

export function seatChoices(players, current) {
  const seats = new Set([...Object.keys(SEATS), ...players, current]);
  return [...seats].map((seat) => [seat, seatName(seat)]);
}

export function valueText({ value, result }) {
  if (result) return { win: t("win"), draw: t("draw"), loss: t("loss") }[result];
  return value == null ? "" : `${value < 0 ? "−" : "+"}${number(Math.abs(value), 2)}`;
}
