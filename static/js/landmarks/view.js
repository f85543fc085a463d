/** Zoom and pan: the map between the picture's pixels and the stage's CSS pixels. */

import { boxAround, boxHolds, clamp, middleOf, minus, plus, times } from "./geometry.js";

/** @typedef {import("./geometry.js").Point} Point */

const [LEAST_ZOOM, MOST_ZOOM] = [0.01, 64];
const MARGIN_PX = 44;

export class View {
  width = 1;
  height = 1;
  zoom = 1;
  /** The place in the picture that is in the middle of the stage. @type {Point} */
  centre = [0, 0];
  /** What fills the stage, until the person zooms or pans. @type {import("./geometry.js").Box | null} */
  #fitted = null;

  /** @returns {Point} */
  get middle() {
    return [this.width / 2, this.height / 2];
  }

  /** @param {Point} point */
  toStage(point) {
    return plus(times(minus(point, this.centre), this.zoom), this.middle);
  }

  /** @param {Point} place */
  toPicture(place) {
    return plus(times(minus(place, this.middle), 1 / this.zoom), this.centre);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  resize(width, height) {
    Object.assign(this, { width, height });
    if (this.#fitted) this.fit(this.#fitted);
  }

  /** @param {import("./geometry.js").Box} box */
  fit(box) {
    const room = (/** @type {number} */ side) => Math.max(side - 2 * MARGIN_PX, side / 2);
    const zoom = Math.min(room(this.width) / (box.right - box.left), room(this.height) / (box.bottom - box.top));
    this.zoom = clamp(zoom || 1, LEAST_ZOOM, MOST_ZOOM);
    this.centre = middleOf(box);
    this.#fitted = box;
  }

  /**
   * @param {number} factor
   * @param {Point} place on the stage; what is under it stays there
   */
  zoomBy(factor, place) {
    const held = this.toPicture(place);
    this.zoom = clamp(this.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    this.panBy(minus(place, this.toStage(held)));
  }

  /** @param {Point} shift on the stage */
  panBy(shift) {
    this.centre = minus(this.centre, times(shift, 1 / this.zoom));
    this.#fitted = null;
  }

  /**
   * Brings points into view if they are not, with no closer zoom.
   * @param {Point[]} points
   */
  reveal(points) {
    const stage = boxAround([[0, 0], [this.width, this.height]], -MARGIN_PX / 4);
    if (points.every((point) => boxHolds(stage, this.toStage(point)))) return;
    const zoom = this.zoom;
    this.fit(boxAround(points));
    this.zoom = Math.min(zoom, this.zoom);
    this.#fitted = null;
  }
}
