/** Plane geometry on [x, y] pairs. */

/**
 * @typedef {[number, number]} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 */

/** @type {(a: Point, b: Point) => Point} */
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];

/** @type {(a: Point, b: Point) => Point} */
export const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];

/** @type {(a: Point, factor: number) => Point} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor];

/** @type {(a: Point, b: Point) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => plus(a, times(minus(b, a), share));

/** @type {(a: Point, angle: number) => Point} */
export const turned = ([x, y], angle) => [x * Math.cos(angle) - y * Math.sin(angle), x * Math.sin(angle) + y * Math.cos(angle)];

/** @type {(a: Point) => number} */
export const angleOf = ([x, y]) => Math.atan2(y, x);

/** @type {(points: Point[]) => Point} */
export const centreOf = (points) => times(points.reduce(plus), 1 / points.length);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The root-mean-square distance from the centre.
 * @param {Point[]} points
 */
export function spreadOf(points) {
  const centre = centreOf(points);
  return Math.sqrt(points.reduce((sum, point) => sum + distance(point, centre) ** 2, 0) / points.length);
}

/**
 * @param {Point[]} points
 * @returns {Box}
 */
export function boxAround(points, margin = 0) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return {
    left: Math.min(...xs) - margin,
    top: Math.min(...ys) - margin,
    right: Math.max(...xs) + margin,
    bottom: Math.max(...ys) + margin,
  };
}

/** @type {(box: Box) => Point} */
export const middleOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];

/** @type {(box: Box, point: Point) => boolean} */
export const boxHolds = (box, [x, y]) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

/**
 * The place on a line of straight pieces that is nearest to `point`.
 * @param {Point[]} line
 * @param {Point} point
 * @returns {{gap: number, along: number}} its distance from the point, and from the line's start
 */
export function nearestOn(line, point) {
  let best = { gap: Infinity, along: 0 };
  let travelled = 0;
  for (let end = 1; end < line.length; end++) {
    const [from, to] = [line[end - 1], line[end]];
    const length = distance(from, to);
    const share = length && clamp(dot(minus(point, from), minus(to, from)) / length ** 2, 0, 1);
    const gap = distance(point, between(from, to, share));
    if (gap < best.gap) best = { gap, along: travelled + share * length };
    travelled += length;
  }
  return best;
}

/**
 * @param {Point[]} polygon
 * @param {Point} point
 */
export function encloses(polygon, [x, y]) {
  const crossings = polygon.filter(([x1, y1], index) => {
    const [x2, y2] = polygon[(index + 1) % polygon.length];
    return y1 > y !== y2 > y && x < x1 + ((y - y1) / (y2 - y1)) * (x2 - x1);
  });
  return crossings.length % 2 === 1;
}
