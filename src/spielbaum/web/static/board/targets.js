// The click targets in the server's pictures, and the shapes that are drawn at them.
import { svg } from "../dom.js";

export const pointsIn = (text) =>
  (text?.split(" ") ?? []).map((pair) => pair.split(",").map(Number)).map(([x, y]) => ({ x, y }));
export const keyOf = ({ x, y }) => `${x},${y}`;
export const polyline = (points, attributes) =>
  svg("polyline", { points: points.map(keyOf).join(" "), ...attributes });

export function readTarget(node) {
  const [x, y, radius] = ["cx", "cy", "r"].map((name) => Number(node.getAttribute(name)));
  const { move, source, preview, note } = node.dataset;
  node.remove();
  return { move, note, x, y, radius, source: pointsIn(source)[0], preview: pointsIn(preview) };
}

/** Draw a small picture of a move's line, with its dot. */
export function sketchOf(target) {
  const reach = Math.max(
    ...target.preview.flatMap(({ x, y }) => [Math.abs(x - target.x), Math.abs(y - target.y)]),
  );
  const [from, to] = target.preview;
  const half = 0.7 * Math.max(reach, Math.abs(from.x - to.x), Math.abs(from.y - to.y));
  const corner = [(from.x + to.x) / 2 - half, (from.y + to.y) / 2 - half];
  return svg(
    "svg",
    { viewBox: [...corner, 2 * half, 2 * half].join(" ") },
    polyline(target.preview),
    svg("circle", { cx: target.x, cy: target.y, r: half / 5 }),
  );
}

/** Draw a square round a target. A ring would look like an O. */
export function squareAround({ x, y, radius }) {
  const half = 0.9 * radius;
  return svg("rect", { x: x - half, y: y - half, width: 2 * half, height: 2 * half, rx: half / 8 });
}

/** Return the place of a target's label: under its cell, or halfway along its move. */
export function placeOfBadge({ x, y, radius, source }) {
  return source ? { x: (source.x + x) / 2, y: (source.y + y) / 2 } : { x, y: y + 0.7 * radius };
}

export function badge(target, text, isBest) {
  const letters = 0.6 * text.length + 0.7;
  const size = Math.min(0.44 * target.radius, (1.9 * target.radius) / letters, 13.5);
  const width = size * letters;
  const transform = `translate(${keyOf(placeOfBadge(target))})`;
  return svg(
    "g",
    { class: isBest ? "badge top" : "badge", transform },
    svg("rect", { x: -width / 2, y: -0.68 * size, width, height: 1.36 * size, rx: 0.4 * size }),
    svg("text", { y: 0.36 * size, "font-size": size }, text),
  );
}
