/** The picture under the points: the key frame or one of its neighbours, with its tone adjusted. */

import { download } from "../shared/api.js";
import { clamp } from "./geometry.js";

/**
 * @typedef {{image_url: string, depth_url?: string | null, width: number, height: number, frames_before: number, frames_after: number}} Source
 * @typedef {{brightness: number, contrast: number, gamma: number}} Tone each from -1 to 1, and 0 changes nothing
 */

/**
 * Decodes off the main thread, so that prefetching never stalls a drag.
 * @param {string} url
 */
export async function loadBitmap(url) {
  return createImageBitmap(await download(url, (response) => response.blob()));
}

/**
 * @param {ImageBitmap} bitmap
 * @param {Tone} tone
 */
function toned(bitmap, { brightness, contrast, gamma }) {
  if (!brightness && !contrast && !gamma) return bitmap;
  const levels = Uint8ClampedArray.from({ length: 256 }, (_, level) => {
    return 255 * (((level / 255) ** 3 ** -gamma - 0.5) * 3 ** contrast + 0.5 + brightness / 2);
  });
  const canvas = Object.assign(document.createElement("canvas"), { width: bitmap.width, height: bitmap.height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.drawImage(bitmap, 0, 0);
  const image = context.getImageData(0, 0, canvas.width, canvas.height);
  const { data } = image;
  for (let at = 0; at < data.length; at += 4) {
    for (let channel = at; channel < at + 3; channel++) data[channel] = levels[data[channel]];
  }
  context.putImageData(image, 0, 0);
  return canvas;
}

export class Picture {
  /** @type {Source} */
  source = { image_url: "", width: 1, height: 1, frames_before: 0, frames_after: 0 };
  /** The frame that was asked for, counted from the key frame. */
  offset = 0;
  /** The frame that is drawn, which lags while the other loads. */
  shownOffset = 0;
  /** @type {Tone} */
  #tone = { brightness: 0, contrast: 0, gamma: 0 };
  /** @type {Map<number, ImageBitmap>} */
  #frames = new Map();
  #loading = false;
  /** Why the frame or the depth that was last asked for is not shown. */
  failure = "";
  showsDepth = false;
  /** @type {ImageBitmap | null} */
  #depth = null;
  /** @type {ImageBitmap | HTMLCanvasElement | undefined} */
  #image;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /**
   * @param {Source} source
   * @param {ImageBitmap} keyFrame
   */
  open(source, keyFrame) {
    for (const [offset, bitmap] of this.#frames) if (offset) bitmap.close();
    this.source = source;
    this.#frames = new Map([[0, keyFrame]]);
    this.#image = undefined;
    this.offset = this.shownOffset = 0;
    this.#depth?.close();
    this.#depth = null;
    this.failure = "";
    this.showsDepth = false;
  }

  async toggleDepth() {
    const { source } = this;
    this.showsDepth = !this.showsDepth;
    this.failure = "";
    if (this.showsDepth && !this.#depth && source.depth_url) {
      const bitmap = await this.#fetch(source.depth_url);
      if (source !== this.source) return;
      this.#depth = bitmap;
      this.showsDepth &&= bitmap !== null;
    }
    this.#image = undefined;
    this.changed();
  }

  /** @param {Tone} tone */
  adjust(tone) {
    this.#tone = tone;
    this.#image = undefined;
    this.changed();
  }

  /** @param {number} offset */
  scrubTo(offset) {
    this.failure = "";
    this.#goTo(offset);
  }

  /** The same object for as long as the pixels are the same. */
  get image() {
    const bitmap = (this.showsDepth && !this.shownOffset && this.#depth) || this.#frames.get(this.shownOffset);
    return (this.#image ??= bitmap && toned(bitmap, this.#tone));
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {import("./view.js").View} view
   */
  draw(context, view) {
    if (!this.image) return;
    // (0, 0) is the centre of the top-left pixel, so the picture starts half a pixel before it.
    const [x, y] = view.toStage([-0.5, -0.5]);
    context.imageSmoothingQuality = view.zoom * devicePixelRatio < 1 ? "medium" : "low";
    context.drawImage(this.image, x, y, this.source.width * view.zoom, this.source.height * view.zoom);
  }

  /** @param {number} offset */
  #goTo(offset) {
    this.offset = clamp(offset, -this.source.frames_before, this.source.frames_after) || 0;
    if (this.#frames.has(this.offset)) this.#showFrame(this.offset);
    else this.#load();
    this.changed();
  }

  /** @param {number} offset */
  #showFrame(offset) {
    if (offset !== this.shownOffset) this.#image = undefined;
    this.shownOffset = offset;
  }

  /** One request at a time, so that a quick scrub skips frames and does not queue them. */
  async #load() {
    if (this.#loading) return;
    this.#loading = true;
    const [frames, offset] = [this.#frames, this.offset];
    const bitmap = await this.#fetch(`${this.source.image_url}?offset=${offset}`);
    this.#loading = false;
    if (bitmap) frames.set(offset, bitmap);
    if (frames === this.#frames && this.offset) {
      if (bitmap) this.#showFrame(offset);
      else this.offset = this.shownOffset;
    }
    this.#goTo(this.offset);
  }

  /** @param {string} url */
  #fetch(url) {
    const { source } = this;
    return loadBitmap(url).catch((error) => {
      if (source === this.source) this.failure = error.message;
      return null;
    });
  }
}
