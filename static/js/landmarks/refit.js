/**
 * Pin and refit: when one point is dragged, the unpinned ones follow as far as their errors go together.
 *
 * The starting shape's error is taken as Gaussian, in a frame where the eyes are level and the face's size
 * is 1. A drag is an exact observation of it, and a pin is an exact zero. People correct the worst point
 * first, so every other point counts as a rough zero, the rougher the longer the drag. Hence a long drag
 * carries much of the face along, while a fine one stays local.
 *
 * `drags_needed` in annotator/vision/refit.py tests a study's own prior with the same arithmetic.
 */

import { ALL_POINTS, POINT_COUNT } from "./face-model.js";
import { angleOf, centreOf, minus, plus, spreadOf, times, turned } from "./geometry.js";

/** @typedef {import("./geometry.js").Point} Point */

const SIZE = 2 * POINT_COUNT;

/**
 * The lower Cholesky factor of a covariance with some noise added to each point.
 * @param {Float64Array} covariance
 * @param {number[]} noise a variance for each point
 */
function factorised(covariance, noise) {
  const factor = new Float64Array(SIZE * SIZE);
  for (let row = 0; row < SIZE; row++) {
    for (let column = 0; column <= row; column++) {
      let sum = covariance[row * SIZE + column];
      for (let k = 0; k < column; k++) sum -= factor[row * SIZE + k] * factor[column * SIZE + k];
      factor[row * SIZE + column] = row === column ? Math.sqrt(sum + noise[row >> 1]) : sum / factor[column * SIZE + column];
    }
  }
  return factor;
}

/**
 * Solves factor · x = values, in place.
 * @param {Float64Array} factor
 * @param {Float64Array} values
 */
function solveLower(factor, values) {
  for (let row = 0; row < SIZE; row++) {
    for (let k = 0; k < row; k++) values[row] -= factor[row * SIZE + k] * values[k];
    values[row] /= factor[row * SIZE + row];
  }
  return values;
}

/**
 * Solves factorᵀ · x = values, in place.
 * @param {Float64Array} factor
 * @param {Float64Array} values
 */
function solveUpper(factor, values) {
  for (let row = SIZE - 1; row >= 0; row--) {
    values[row] /= factor[row * SIZE + row];
    for (let k = 0; k < row; k++) values[k] -= factor[row * SIZE + k] * values[row];
  }
  return values;
}

/**
 * The inverse of `packed` in annotator/vision/refit.py.
 * @param {import("./face-model.js").PackedPrior} prior
 */
function unpacked({ factor, row_steps }) {
  const bytes = Int16Array.from(atob(factor), (byte) => byte.charCodeAt(0) - 128);
  const covariance = new Float64Array(SIZE * SIZE);
  for (let row = 0; row < SIZE; row++) {
    for (let column = 0; column <= row; column++) {
      const [a, b] = [(row * (row + 1)) / 2, (column * (column + 1)) / 2];
      let sum = 0;
      for (let k = 0; k <= column; k++) sum += bytes[a + k] * bytes[b + k];
      covariance[row * SIZE + column] = covariance[column * SIZE + row] = sum * row_steps[row] * row_steps[column];
    }
  }
  return covariance;
}

export class Refit {
  /** @type {Float64Array | undefined} */
  #unpacked;

  /**
   * @param {import("./face-model.js").FaceModel} model
   * @param {import("./face-model.js").PackedPrior} prior for what the work starts from
   */
  constructor(model, prior) {
    this.prior = prior;
    this.heldApart = model.held_apart;
  }

  get #covariance() {
    return (this.#unpacked ??= unpacked(this.prior));
  }

  /**
   * The face after point `index` has been dragged to `target`.
   * @param {Point[]} points the face before the drag
   * @param {number[]} pinned
   * @param {number} index
   * @param {Point} target
   * @returns {Point[]}
   */
  dragged(points, pinned, index, target) {
    const opposite = this.heldApart.flatMap(([a, b]) => (a.includes(index) ? b : b.includes(index) ? a : []));
    const still = new Set([...pinned, ...opposite, index]);
    const size = spreadOf(points);
    if (!size) return points.with(index, target);
    const roll = angleOf(minus(centreOf(points.slice(42, 48)), centreOf(points.slice(36, 42))));
    const pull = times(turned(minus(target, points[index]), -roll), 1 / size);
    const roughness = (this.prior.slack * (pull[0] ** 2 + pull[1] ** 2)) ** 2;

    const factor = factorised(this.#covariance, ALL_POINTS.map((other) => (still.has(other) ? 0 : roughness)));
    const weights = new Float64Array(SIZE);
    weights.set(pull, 2 * index);
    solveUpper(factor, solveLower(factor, weights));
    // The posterior mean at an observed point is its observation less its noise times its weight.
    return points.map((point, other) => {
      if (still.has(other)) return other === index ? target : point;
      return plus(point, times(turned([weights[2 * other], weights[2 * other + 1]], roll), -roughness * size));
    });
  }

  /**
   * How likely each point still is to be wrong, on no particular scale. The engine's own doubt counts if it
   * gave any, less whatever the pins have settled since.
   * @param {number[]} pinned
   * @param {number[] | null} confidence
   */
  doubts(pinned, confidence) {
    const covariance = this.#covariance;
    const unobserved = 1e9;
    const factor = factorised(covariance, ALL_POINTS.map((index) => (pinned.includes(index) ? 0 : unobserved)));
    return ALL_POINTS.map((index) => {
      let [before, settled] = [0, 0];
      for (const row of [2 * index, 2 * index + 1]) {
        before += covariance[row * SIZE + row];
        settled += Math.hypot(...solveLower(factor, covariance.slice(row * SIZE, (row + 1) * SIZE))) ** 2;
      }
      const left = Math.max(before - settled, 0);
      return confidence ? (1 - confidence[index]) * Math.sqrt(left / before) : left;
    });
  }
}
