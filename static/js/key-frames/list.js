/** A recording's key frames, as the server has them. */

import { request } from "../shared/api.js";

/**
 * @typedef {object} KeyFrame as docs/api.md describes it
 * @property {string} id
 * @property {number} frame_index
 * @property {number} time_s
 * @property {number | null} repetition
 * @property {string} phase
 * @property {boolean} proposed
 * @property {boolean} prepared
 * @property {string | null} engine
 * @property {number[][] | null} points
 * @property {boolean} started
 *
 * @typedef {object} Motion as docs/api.md describes it
 * @property {boolean} pending
 * @property {string} failure
 * @property {string} signal
 * @property {[number, number | null][]} curve
 * @property {{start: number, peak: number, end: number}[]} repetitions
 * @property {string[]} doubts
 * @property {boolean} confirmed
 * @property {string[][]} checks
 * @property {string[][]} kinematics
 * @property {boolean} mirrored
 * @property {number[]} trim
 */

const FIRST_POLL_MS = 300;
const SLOWEST_POLL_MS = 4000;

export class KeyFrameList {
  /** In order of frame; null until they are loaded. @type {KeyFrame[] | null} */
  frames = null;
  /** @type {Motion | null} */
  motion = null;
  /** Changes that the server has not answered yet. */
  pending = 0;
  /** Why the last change or the first load failed. @type {Error | null} */
  error = null;

  #url;
  #motionUrl;
  #changed;
  /** One request at a time, so that quick presses apply in order and no old list replaces a newer one. */
  #queue = Promise.resolve();
  #pollTimer = 0;

  /**
   * @param {string} recordingId
   * @param {() => void} changed
   */
  constructor(recordingId, changed) {
    this.#url = `/api/recordings/${recordingId}/key-frames/`;
    this.#motionUrl = `/api/recordings/${recordingId}/motion/`;
    this.#changed = changed;
  }

  /** Resolves once everything asked for so far has been answered. */
  get settled() {
    return this.#queue;
  }

  /** @param {number} frame */
  at(frame) {
    return this.frames?.find((keyFrame) => keyFrame.frame_index === frame);
  }

  /** Loads the list, and again, ever more slowly, until every pre-label is there. */
  refresh(waitMs = FIRST_POLL_MS) {
    this.#queue = this.#queue.then(async () => {
      const isFirst = this.frames === null;
      let loaded = false;
      try {
        this.motion = await request(this.#motionUrl);
        this.frames = await request(this.#url);
        loaded = true;
        if (isFirst) this.error = null;
      } catch (error) {
        if (isFirst) this.error = /** @type {Error} */ (error);
      }
      clearTimeout(this.#pollTimer);
      if (!loaded || this.motion?.pending || this.frames?.some(({ prepared, proposed }) => !prepared && !proposed)) {
        this.#pollTimer = setTimeout(() => this.refresh(Math.min(waitMs * 1.3, SLOWEST_POLL_MS)), waitMs);
      }
      this.#changed();
    });
  }

  /** @param {number} frame */
  toggle(frame) {
    this.#change(() => (this.at(frame) ? this.#remove(frame) : this.#add({ frames: [frame] })));
  }

  /** @param {number} frame */
  add(frame) {
    this.#change(() => this.#add({ frames: [frame] }));
  }

  /** @param {number} frame */
  remove(frame) {
    this.#change(async () => this.at(frame) && this.#remove(frame));
  }

  /** @param {number} frame @param {number} to */
  shift(frame, to) {
    this.#change(async () => {
      if (this.at(frame)) this.frames = await request(this.#url + frame, { method: "PATCH", body: { frame_index: to } });
    });
  }

  /** @param {(motion: Motion) => object} correction made when its turn comes, from what the server then has */
  correct(correction) {
    this.#change(async () => this.motion && (this.motion = await request(this.#motionUrl, { body: correction(this.motion) })));
  }

  /** @param {number} count */
  addEvenly(count) {
    this.#change(() => this.#add({ evenly: count }));
  }

  /** @param {{frames: number[]} | {evenly: number}} body */
  async #add(body) {
    this.frames = await request(this.#url, { body });
  }

  /** @param {number} frame */
  async #remove(frame) {
    await request(this.#url + frame, { method: "DELETE" });
    this.frames = this.frames?.filter((keyFrame) => keyFrame.frame_index !== frame) ?? null;
  }

  /** @param {() => Promise<unknown>} send */
  #change(send) {
    this.pending += 1;
    this.error = null;
    this.#changed();
    this.#queue = this.#queue.then(async () => {
      await send().catch((error) => (this.error = error));
      this.pending -= 1;
      this.#changed();
      if (!this.pending) this.refresh();
    });
  }
}
