/** A pre-label's points, drawn over a picture of any size. */

import { makeShape } from "../shared/dom.js";

export class Dots {
  element = makeShape("svg", { class: "dots", "aria-hidden": "true" });
  #path = makeShape("path");
  /** @type {number[][] | null} */
  #points = null;

  /** @param {{width: number, height: number}} picture */
  constructor({ width, height }) {
    // (0, 0) is the centre of the first pixel.
    this.element.setAttribute("viewBox", `-0.5 -0.5 ${width} ${height}`);
    this.element.append(this.#path);
  }

  /** @param {number[][] | null} points */
  show(points) {
    if (points === this.#points) return;
    this.#points = points;
    // A line of no length with round ends is a dot that keeps its size at every zoom.
    this.#path.setAttribute("d", (points ?? []).map(([x, y]) => `M${x} ${y}h0`).join(""));
  }
}
