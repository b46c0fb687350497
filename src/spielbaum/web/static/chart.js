// The two small graphs: a game's values, and a search's scores.
import { svg } from "./dom.js";
import { number, t } from "./words.js";

const [WIDTH, HEIGHT] = [320, 110];
const EDGE = 8;
const line = (points, attributes) => svg("polyline", { points: points.join(" "), ...attributes });
const axis = (x1, y1, x2, y2) => svg("line", { x1, y1, x2, y2, class: "axis" });
const chart = (label, attributes, ...parts) =>
  svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": label,
      ...attributes,
    },
    parts,
  );

/** `points` have a `ply`, a `node`, a `value` for the first side, and perhaps a `mark`. */
export function valueChart(points, plies, sides, shownPly, onPick) {
  const x = (ply) => EDGE + (ply / plies) * (WIDTH - 2 * EDGE);
  const y = (value) => HEIGHT / 2 - value * (HEIGHT / 2 - EDGE);
  const course = points.map((point) => [x(point.ply), y(point.value)]);
  const onclick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = ({ ply }) => Math.abs(x(ply) - ((clientX - left) / width) * WIDTH);
    onPick(points.toSorted((one, other) => distance(one) - distance(other))[0].node);
  };
  const dot = ({ ply, value, mark }) =>
    mark && svg("circle", { cx: x(ply), cy: y(value), r: 3.2, "data-mark": mark });
  return chart(
    t("The course of the game"),
    { onclick },
    line([[course[0][0], y(0)], ...course, [course.at(-1)[0], y(0)]], { class: "area" }),
    axis(0, y(0), WIDTH, y(0)),
    axis(x(shownPly), 0, x(shownPly), HEIGHT),
    line(course, { class: "curve" }),
    points.map(dot),
    svg("text", { x: 5, y: 13 }, sides[0]),
    svg("text", { x: 5, y: HEIGHT - 5 }, sides[1]),
  );
}

/** `gains` is pairs of seconds and score. Time runs on a logarithmic scale. */
export function scoreChart(gains, seconds) {
  const first = gains.findLastIndex(([at]) => at < 0.02);
  const shown = gains.slice(Math.max(first, 0));
  const ends = [shown[0][1], shown.at(-1)[1]]; // A cost falls, and a score rises.
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const x = (at) =>
    30 + (Math.log1p(at * 20) / Math.log1p(Math.max(seconds, at, 0.1) * 20)) * (WIDTH - 30 - EDGE);
  const y = (score) => HEIGHT - 20 - ((score - low) / (high - low || 1)) * (HEIGHT - 32);
  const steps = shown.flatMap(([at, score], index) => [
    [x(at), y(score)],
    [x(shown[index + 1]?.[0] ?? seconds), y(score)],
  ]);
  const ticks = [1, 10, 100, 1000].filter((at) => at * 1.5 < seconds);
  return chart(
    t("Best score over time"),
    {},
    ticks.map((at) => [
      axis(x(at), 0, x(at), HEIGHT - 16),
      svg("text", { x: x(at), y: HEIGHT - 4, "text-anchor": "middle" }, `${number(at)} s`),
    ]),
    line(steps, { class: "curve" }),
    [...new Set([low, high])].map((score) => svg("text", { x: 4, y: y(score) + 4 }, score)),
  );
}
