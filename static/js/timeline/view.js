/** The stretch of the recording that the timeline shows, and where its frames lie in pixels. */

import { frameAt } from "../shared/player-times.js";

const FEWEST_FRAMES = 10;
const FIRST_SPAN_S = 30;
const LEAD = 0.1;

/** Sends "change" when it moves. */
export class View extends EventTarget {
  times = [0, 1];
  startS = 0;
  spanS = 1;
  /** In CSS pixels. */
  width = 1;

  /** @param {number[]} times */
  open(times) {
    this.times = times;
    this.set(0, FIRST_SPAN_S);
  }

  get durationS() {
    return this.times[this.times.length - 1];
  }

  /** @param {number} timeS */
  xOfTime(timeS) {
    return ((timeS - this.startS) / this.spanS) * this.width;
  }

  /** Where the frame starts; for one past the last frame, where that ends. @param {number} frame */
  xOf(frame) {
    return this.xOfTime(this.times[frame]);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.startS + (x / this.width) * this.spanS;
  }

  /** @param {number} x */
  frameAt(x) {
    return frameAt(this.times, this.timeAt(x));
  }

  /** The frame that starts nearest to x, or one past the last. @param {number} x */
  boundaryAt(x) {
    const frame = this.frameAt(x);
    return frame + Number(2 * x > this.xOf(frame) + this.xOf(frame + 1));
  }

  /** @param {number} startS @param {number} [spanS] */
  set(startS, spanS = this.spanS) {
    this.spanS = this.#allowed(spanS);
    this.startS = Math.min(Math.max(startS, 0), this.durationS - this.spanS);
    this.dispatchEvent(new Event("change"));
  }

  /** What lies at x stays there. @param {number} factor @param {number} x */
  zoom(factor, x) {
    const spanS = this.#allowed(this.spanS / factor);
    this.set(this.timeAt(x) - (x / this.width) * spanS, spanS);
  }

  /** Moves only if some of these frames are out of sight. @param {number} first @param {number} [last] */
  reveal(first, last = first) {
    const [fromS, toS] = [this.times[first], this.times[last + 1]];
    if (fromS >= this.startS && toS <= this.startS + this.spanS + 1e-6) return;
    const spanS = Math.max(this.spanS, (toS - fromS) / (1 - 2 * LEAD));
    this.set(fromS < this.startS ? toS - (1 - LEAD) * spanS : fromS - LEAD * spanS, spanS);
  }

  /** @param {number} spanS */
  #allowed(spanS) {
    return Math.min(Math.max(spanS, (FEWEST_FRAMES * this.durationS) / (this.times.length - 1)), this.durationS);
  }
}
