/** Edits that follow a contour: sliding, spacing evenly, closing. Each returns the new places by point. */

import { between, clamp, distance, nearestOn } from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {import("./face-model.js").FaceModel} FaceModel
 * @typedef {Map<number, Point>} Places
 */

const PIECES = 16;

/** A Catmull-Rom curve through an arc's points, which runs on straight for one step past either end. */
class Curve {
  /** @param {Point[]} knots */
  constructor(knots) {
    const last = knots.length - 1;
    const padded = [between(knots[1], knots[0], 2), ...knots, between(knots[last - 1], knots[last], 2)];
    /** @type {Point[]} */
    this.line = [padded[0]];
    for (let step = 0; step <= last * PIECES; step++) {
      const span = Math.min(Math.floor(step / PIECES), last - 1);
      const t = step / PIECES - span;
      const [a, b, c, d] = padded.slice(span, span + 4);
      const left = between(between(a, b, t + 1), between(b, c, t), (t + 1) / 2);
      this.line.push(between(left, between(between(b, c, t), between(c, d, t - 1), t / 2), t));
    }
    this.line.push(padded[last + 2]);
    let travelled = 0;
    this.lengths = this.line.map((point, index) => (travelled += index && distance(point, this.line[index - 1])));
  }

  /**
   * How far along the curve a knot lies. One before the first and one after the last are the curve's ends.
   * @param {number} knot
   */
  along(knot) {
    return this.lengths[clamp(1 + knot * PIECES, 0, this.lengths.length - 1)];
  }

  /** @param {number} along */
  at(along) {
    const end = clamp(this.lengths.findLastIndex((length) => length < along) + 1, 1, this.line.length - 1);
    const length = this.lengths[end] - this.lengths[end - 1];
    return between(this.line[end - 1], this.line[end], length && (along - this.lengths[end - 1]) / length);
  }
}

/**
 * Each unbroken run of chosen points on an arc, as its first and last knot.
 * @param {FaceModel} model
 * @param {Point[]} points
 * @param {(index: number, arc: number[]) => boolean} chosen
 */
function* runs(model, points, chosen) {
  for (const arc of model.arcs) {
    for (let first = 0; first < arc.length; first++) {
      if (!chosen(arc[first], arc)) continue;
      let last = first;
      while (last + 1 < arc.length && chosen(arc[last + 1], arc)) last++;
      yield { arc, first, last, curve: new Curve(arc.map((index) => points[index])) };
      first = last;
    }
  }
}

/**
 * A corner lies on two arcs, and slides along the upper one.
 * @param {FaceModel} model
 * @param {number} index
 */
const arcOf = (model, index) => /** @type {number[]} */ (model.arcs.find((arc) => arc.includes(index)));

/**
 * Slides points along their contours, never past a neighbour that stays.
 * @param {FaceModel} model
 * @param {Point[]} points
 * @param {number[]} indices
 * @param {number} lengthPx
 */
export function slid(model, points, indices, lengthPx) {
  /** @type {Places} */
  const places = new Map();
  const chosen = (/** @type {number} */ index, /** @type {number[]} */ arc) => indices.includes(index) && arcOf(model, index) === arc;
  for (const { arc, first, last, curve } of runs(model, points, chosen)) {
    const shift = clamp(lengthPx, curve.along(first - 1) - curve.along(first), curve.along(last + 1) - curve.along(last));
    for (let knot = first; knot <= last; knot++) places.set(arc[knot], curve.at(curve.along(knot) + shift));
  }
  return places;
}

/**
 * How far a point must slide to come nearest to `target`.
 * @param {FaceModel} model
 * @param {Point[]} points
 * @param {number} index
 * @param {Point} target
 */
export function slideTowards(model, points, index, target) {
  const arc = arcOf(model, index);
  const curve = new Curve(arc.map((other) => points[other]));
  return nearestOn(curve.line, target).along - curve.along(arc.indexOf(index));
}

/**
 * Spaces points evenly between their nearest neighbours that stay. Ends, corners and anchors always stay.
 * @param {FaceModel} model
 * @param {Point[]} points
 * @param {number[]} indices
 */
export function spacedEvenly(model, points, indices) {
  /** @type {Places} */
  const places = new Map();
  const chosen = (/** @type {number} */ index, /** @type {number[]} */ arc) =>
    indices.includes(index) && arc.slice(1, -1).includes(index) && !model.anchors.includes(index);
  for (const { arc, first, last, curve } of runs(model, points, chosen)) {
    const start = curve.along(first - 1);
    const gap = (curve.along(last + 1) - start) / (last - first + 2);
    for (let knot = first; knot <= last; knot++) places.set(arc[knot], curve.at(start + (knot - first + 1) * gap));
  }
  return places;
}

const FIRST_LIP_POINT = 48;

/**
 * Closes the eyes and the mouth that `indices` touch. If one of two facing points is pinned, they meet
 * there. Otherwise the upper lid comes down, and lips meet halfway.
 * @param {FaceModel} model
 * @param {import("./answer.js").Answer} answer
 * @param {number[]} indices
 */
export function closed(model, { points, pinned }, indices) {
  /** @type {Places} */
  const places = new Map();
  const opening = (/** @type {number} */ index) =>
    index >= FIRST_LIP_POINT ? "mouth" : model.parts.find((part) => part.points.includes(index));
  const touched = new Set(indices.map(opening));
  for (const [upper, lower] of model.facing) {
    if (!touched.has(opening(upper))) continue;
    const usual = opening(upper) === "mouth" ? 0.5 : 1;
    const share = pinned.includes(upper) === pinned.includes(lower) ? usual : Number(pinned.includes(lower));
    const meeting = between(points[upper], points[lower], share);
    places.set(upper, meeting).set(lower, meeting);
  }
  return places;
}
