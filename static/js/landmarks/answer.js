/** A landmark answer as docs/api.md gives it, and the edits to one. An answer is never changed in place. */

import { ALL_POINTS, POINT_COUNT } from "./face-model.js";
import { plus } from "./geometry.js";

/**
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {object} Answer
 * @property {Point[]} points
 * @property {number[]} occluded
 * @property {number[]} unplaceable
 * @property {number[]} pinned
 * @property {number[]} moved
 * @property {boolean} carried
 * @property {string} unusable
 */

/** @type {(a: number[], b: number[]) => number[]} */
export const union = (a, b) => ALL_POINTS.filter((index) => a.includes(index) || b.includes(index));

/** @type {(a: number[], b: number[]) => number[]} */
export const without = (a, b) => a.filter((index) => !b.includes(index));

/** @type {(list: number[], indices: number[]) => boolean} */
export const holdsAll = (list, indices) => indices.length > 0 && indices.every((index) => list.includes(index));

/** @type {(point: Point) => Point} */
const rounded = ([x, y]) => [Math.round(x * 1000) / 1000, Math.round(y * 1000) / 1000];

/**
 * @param {Partial<Answer> & {points: Point[]}} given
 * @returns {Answer}
 */
export function completed(given) {
  return { occluded: [], unplaceable: [], pinned: [], moved: [], carried: false, unusable: "", ...given };
}

/**
 * The person's answer to their previous key frame, moved as the face has moved since.
 * @param {Answer} earlier
 * @param {Point[] | null} motion null where the tracker lost the face
 * @param {Point[]} start stands in for the points that could not be placed then
 */
export function carried(earlier, motion, start) {
  const points = earlier.points.map((point, index) =>
    earlier.unplaceable.includes(index) ? start[index] : rounded(plus(point, motion?.[index] ?? [0, 0])),
  );
  return completed({ points, carried: true });
}

/**
 * The person has put `indices` where `points` has them. Any other change in `points` is the refit's.
 * @param {Answer} answer
 * @param {Point[]} points
 * @param {number[]} indices
 * @returns {Answer}
 */
export function placed(answer, points, indices) {
  // Shifting the whole face into place judges no point, and pinning all of them would end the refit.
  const judged = indices.length < POINT_COUNT ? indices : [];
  return {
    ...answer,
    points: points.map((point, index) => (point === answer.points[index] ? point : rounded(point))),
    pinned: union(answer.pinned, judged),
    moved: union(answer.moved, indices),
  };
}

/**
 * @param {Answer} answer
 * @param {number[]} indices
 * @param {(point: Point) => Point} move
 */
export function mapped(answer, indices, move) {
  return placed(answer, answer.points.map((point, index) => (indices.includes(index) ? move(point) : point)), indices);
}

/**
 * @param {Answer} answer
 * @param {Map<number, Point>} places
 */
export function withPlaces(answer, places) {
  return placed(answer, answer.points.map((point, index) => places.get(index) ?? point), [...places.keys()]);
}

/**
 * Sets a mark on all of `indices`, or takes it off if they all have it. A point is never both occluded and
 * unplaceable.
 * @param {Answer} answer
 * @param {"occluded" | "unplaceable" | "pinned"} mark
 * @param {number[]} indices
 * @returns {Answer}
 */
export function toggled(answer, mark, indices) {
  if (holdsAll(answer[mark], indices)) return { ...answer, [mark]: without(answer[mark], indices) };
  const cleared = mark === "pinned" ? {} : { occluded: without(answer.occluded, indices), unplaceable: without(answer.unplaceable, indices) };
  return { ...answer, ...cleared, [mark]: union(answer[mark], indices) };
}
