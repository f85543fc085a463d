/** Things worth a second look. None of them blocks a submission: clinical faces are unusual. */

import { ALL_POINTS, partOf } from "./face-model.js";
import { boxHolds, centreOf, distance, dot, minus, spreadOf, times } from "./geometry.js";

/** @typedef {{text: string, points: number[]}} Hint */

/** As a share of the face's size: closed lids and lips may overlap this much unremarked. */
const OVERLAP = 0.015;

/**
 * @param {import("./geometry.js").Point[]} points
 * @param {{width: number, height: number}} picture
 */
export function outsidePicture(points, { width, height }) {
  const box = { left: -0.5, top: -0.5, right: width - 0.5, bottom: height - 0.5 };
  return ALL_POINTS.filter((index) => !boxHolds(box, points[index]));
}

/**
 * @param {import("./face-model.js").FaceModel} model
 * @param {import("./answer.js").Answer} answer
 * @param {{width: number, height: number}} picture
 * @returns {Hint[]}
 */
export function hintsFor(model, { points, unplaceable }, picture) {
  /** @type {Map<string, number[]>} */
  const found = new Map();
  const note = (/** @type {string} */ text, /** @type {number[]} */ indices) => {
    if (!indices.some((index) => unplaceable.includes(index))) found.set(text, [...(found.get(text) ?? []), ...indices]);
  };
  // The face's own axes, which swapping its sides leaves as they are.
  const [eyes, mouth] = [centreOf(points.slice(36, 48)), centreOf(points.slice(48, 60))];
  const down = times(minus(mouth, eyes), 1 / distance(mouth, eyes));
  const allowed = OVERLAP * spreadOf(points);

  for (const [upper, lower] of [...model.facing, ...model.lip_edges]) {
    if (!(dot(minus(points[upper], points[lower]), down) > allowed)) continue;
    const { key, name } = partOf(model, upper);
    note(key.endsWith("eye") ? `${name}: the lids cross` : "The lips cross", [upper, lower]);
  }
  // Only points that stay far apart in a turned head: jaw ends, brows, nostrils, eyes and mouth corners.
  for (const right of [0, 19, 31, 36, 39, 48, 60]) {
    const left = model.mirror[right];
    if (dot(minus(points[right], points[left]), [down[1], -down[0]]) > allowed) note("Left and right look swapped", [right, left]);
  }
  for (const index of outsidePicture(points, picture)) note("Points lie outside the picture", [index]);
  return [...found].map(([text, indices]) => ({ text, points: [...new Set(indices)] }));
}
