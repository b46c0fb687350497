// Which spot of a board an arrow key leads to.

const ACROSS = { ArrowLeft: -1, ArrowRight: 1 };
const DOWN = { ArrowUp: -1, ArrowDown: 1 };

export const isAnArrow = (key) => key in ACROSS || key in DOWN;

/** Left and right follow the order of reading, so that every spot can be reached. */
export function spotBeside(spots, from, key) {
  if (key in ACROSS) {
    const ordered = spots.toSorted((one, other) => one.y - other.y || one.x - other.x);
    return ordered[ordered.indexOf(from) + ACROSS[key]];
  }
  const ahead = ({ y }) => (y - from.y) * DOWN[key];
  const cost = (spot) => ahead(spot) + 2.5 * Math.abs(spot.x - from.x);
  return spots.filter((spot) => ahead(spot) > 1).sort((one, other) => cost(one) - cost(other))[0];
}
