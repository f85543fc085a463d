/** An assignment's video and the arrays that go with it. The tool opens without waiting for any of them. */

import { download } from "../shared/api.js";
import { Clip } from "../shared/player-clip.js";

/**
 * @typedef {object} Extras as docs/api.md describes them
 * @property {string[]} labels
 * @property {(import("./intervals.js").Interval & {grade: string})[] | null} suggestions
 * @property {number[][]} unseen
 * @property {number | null} rest_frame
 * @property {string | null} curves_url
 * @property {string | null} waveform_url
 * @property {string | null} eyes_url
 *
 * @typedef {import("../shared/player-clip.js").Source & Extras} Work
 */

const RETRY_MS = 3000;
// In units of the noise, so that the curve of a still face stays flat.
const LOWEST_TOP = 8;
const TOP_SAMPLES = 4000;

/** The value that fills a curve's lane: all but the highest hundredth of the curve lies under it. @param {Float32Array} values */
function topOf(values) {
  const every = Math.ceil(values.length / TOP_SAMPLES);
  const sample = new Float32Array(Math.floor(values.length / every)).map((_, at) => values[at * every] || 0).sort();
  return Math.max(LOWEST_TOP, sample[Math.floor(0.99 * sample.length)]);
}

export class Media {
  /** @type {{label: string, values: Float32Array, top: number}[] | null} */
  curves = null;
  /** @type {Uint8Array | null} */
  waveform = null;
  /** Four numbers a frame: x and y of the right eye, then of the left. @type {Float32Array | null} */
  eyes = null;
  #loading = new AbortController();

  /** @param {Work} work @param {(media: Media) => void} arrived */
  constructor(work, arrived) {
    this.work = work;
    this.arrived = arrived;
    this.clip = new Clip(work);
    this.#load(work.curves_url, (bytes) => {
      const both = new Float32Array(bytes);
      this.curves = ["raise", "frown"].map((label, at) => {
        const values = both.subarray((at * both.length) / 2, ((at + 1) * both.length) / 2);
        return { label, values, top: topOf(values) };
      });
    });
    this.#load(work.eyes_url, (bytes) => (this.eyes = new Float32Array(bytes)));
    this.#load(work.waveform_url, (bytes) => (this.waveform = new Uint8Array(bytes)));
  }

  release() {
    this.#loading.abort();
    this.clip.release();
  }

  /** @param {string | null} url @param {(bytes: ArrayBuffer) => void} keep */
  #load(url, keep) {
    const { signal } = this.#loading;
    if (!url || signal.aborted) return;
    download(url, (response) => response.arrayBuffer(), { signal }).then(
      (bytes) => {
        keep(bytes);
        this.arrived(this);
      },
      ({ status }) => status === 404 || setTimeout(() => this.#load(url, keep), RETRY_MS),
    );
  }
}
