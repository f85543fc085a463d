/** An annotator who drags the worst point to its true place until all are close enough. */

import { carried, completed, placed } from "../static/js/landmarks/answer.js";
import { boxAround, distance } from "../static/js/landmarks/geometry.js";
import { Refit } from "../static/js/landmarks/refit.js";

/**
 * @typedef {import("../static/js/landmarks/geometry.js").Point} Point
 * @typedef {object} Job
 * @property {import("../static/js/landmarks/face-model.js").FaceModel} model with a prior named "tried"
 * @property {Point[][]} starts
 * @property {Point[][]} truths
 * @property {{motions: Point[][], truths: Point[][]} | null} next each face's next key frame
 */

/** As a share of the diagonal of the true points' box. */
const CLOSE_ENOUGH = 0.02;

/**
 * @param {Refit | null} refit null for point-by-point editing
 * @param {Point[]} start
 * @param {Point[]} truth
 */
function corrected(refit, start, truth) {
  const { left, top, right, bottom } = boxAround(truth);
  const tolerance = CLOSE_ENOUGH * Math.hypot(right - left, bottom - top);
  let answer = completed({ points: start });
  for (let drags = 0; drags <= truth.length; drags++) {
    const { points, pinned } = answer;
    const errors = points.map((point, index) => distance(point, truth[index]));
    if (errors.every((error) => error <= tolerance)) return { drags, answer };
    const worst = errors.indexOf(Math.max(...errors));
    answer = placed(answer, refit ? refit.dragged(points, pinned, worst, truth[worst]) : points.with(worst, truth[worst]), [worst]);
  }
  throw new Error("A pinned point has moved.");
}

/**
 * Drags for each face, point by point and with refit. With `next`, they are those for the next key frame,
 * which starts from the face as the annotator left it.
 * @param {Job} job
 */
export function simulate({ model, starts, truths, next }) {
  return [null, new Refit(model, model.priors.tried)].map((refit) =>
    starts.map((start, face) => {
      const { drags, answer } = corrected(refit, start, truths[face]);
      return next ? corrected(refit, carried(answer, next.motions[face], start).points, next.truths[face]).drags : drags;
    }),
  );
}
