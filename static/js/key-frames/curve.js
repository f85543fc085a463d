/** The task's movement through the recording, with its repetitions, key frames and trim. A click goes there. */

import { makeShape } from "../shared/dom.js";

const HEIGHT = 100;
const MARGIN = 10;

/** @param {string} className */
const path = (className) => makeShape("path", { class: className });

export class Curve {
  #paths = { repetitions: path("repetitions"), line: path("line"), frames: path("frames"), cut: path("cut"), playhead: path("playhead") };

  /**
   * @param {Element} root an svg element
   * @param {number} frameCount
   * @param {(frame: number) => void} go
   */
  constructor(root, frameCount, go) {
    this.last = Math.max(1, frameCount - 1);
    root.setAttribute("viewBox", `0 0 ${this.last} ${HEIGHT}`);
    root.append(...Object.values(this.#paths));
    for (const name of ["pointerdown", "pointermove"]) {
      root.addEventListener(name, (event) => {
        const { left, width } = root.getBoundingClientRect();
        const { buttons, clientX } = /** @type {PointerEvent} */ (event);
        if (buttons) go(Math.round(((clientX - left) / width) * this.last));
      });
    }
  }

  /**
   * @param {import("./list.js").Motion} motion
   * @param {number[]} keyFrames
   */
  show({ curve, repetitions, trim }, keyFrames) {
    const values = curve.flatMap(([, value]) => value ?? []);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const y = (/** @type {number} */ value) => HEIGHT - MARGIN - ((HEIGHT - 2 * MARGIN) * (value - low)) / (high - low || 1);
    const band = (/** @type {number} */ from, /** @type {number} */ to) => `M${from} 0H${to}V${HEIGHT}H${from}z`;
    const line = curve.map(([frame, value], at) => (value === null ? "" : `${at && curve[at - 1][1] !== null ? "L" : "M"}${frame} ${y(value)}`));
    const dots = keyFrames.map((frame) => {
      const value = (curve.find(([at]) => at >= frame) ?? curve.at(-1))?.[1] ?? null;
      return `M${frame} ${value === null ? HEIGHT - MARGIN : y(value)}h0`;
    });
    this.#paths.line.setAttribute("d", line.join(""));
    this.#paths.frames.setAttribute("d", dots.join(""));
    this.#paths.repetitions.setAttribute("d", repetitions.map(({ start, end }) => band(start, end)).join(""));
    this.#paths.cut.setAttribute("d", band(0, trim[0]) + band(trim[1], this.last));
  }

  /** @param {number} frame */
  movePlayhead(frame) {
    this.#paths.playhead.setAttribute("d", `M${frame} 0V${HEIGHT}`);
  }
}
