/** What /api/face-model/ says about faces in general. */

import { download, pause } from "../shared/api.js";

/**
 * @typedef {{key: string, name: string, points: number[]}} Part
 * @typedef {{slack: number, row_steps: number[], factor: string}} PackedPrior
 * @typedef {object} FaceModel
 * @property {Part[]} parts
 * @property {number[][]} contours
 * @property {number[]} mirror
 * @property {number[][]} arcs
 * @property {number[]} anchors
 * @property {[number, number][]} facing upper and lower point
 * @property {[number, number][]} lip_edges likewise, across one lip
 * @property {{name: string, side: string, where: string}[]} descriptions
 * @property {import("./geometry.js").Point[]} mean_shape
 * @property {[number[], number[]][]} held_apart
 * @property {Record<string, PackedPrior>} priors
 */

export const POINT_COUNT = 68;
export const ALL_POINTS = Array.from({ length: POINT_COUNT }, (_, index) => index);

/**
 * @param {FaceModel} model
 * @param {number} index
 */
export function partOf(model, index) {
  return /** @type {Part} */ (model.parts.find((part) => part.points.includes(index)));
}

/**
 * Waits for the server as long as it takes.
 * @returns {Promise<FaceModel>}
 */
export async function loadFaceModel() {
  for (;;) {
    const model = await download("/api/face-model/", (response) => response.json()).catch(() => null);
    if (model) return model;
    await pause(2000);
  }
}
