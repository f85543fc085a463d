/** The resting face and the thumbnails, taken from a second, unseen copy of the video. */

import { make } from "../shared/dom.js";
import { Clip } from "../shared/player-clip.js";
import { Player } from "../shared/player.js";
import { drawCloseUp } from "./close-up.js";

const THUMBNAIL_HEIGHT_PX = 72;
const MOST_KEPT = 400;
// The decoder is left to the person's own steps and scrolls until they rest.
const REST_MS = 200;

/** Sends "change" when it has made a picture. */
export class Stills extends EventTarget {
  version = 0;
  restFrame = 0;
  #player = new Player();
  /** @type {import("./media.js").Media | null} */
  #media = null;
  /** Oldest first. @type {Map<number, HTMLCanvasElement>} */
  #thumbnails = new Map();
  /** @type {number[]} */
  #wanted = [];
  #restDrawn = false;
  #timer = 0;

  /** @param {HTMLCanvasElement} restCanvas */
  constructor(restCanvas) {
    super();
    this.restCanvas = restCanvas;
    this.#player.addEventListener("change", () => queueMicrotask(() => this.#work()));
  }

  get aspect() {
    const work = this.#media?.work;
    return !work || work.eyes_url ? this.restCanvas.width / this.restCanvas.height : work.width / work.height;
  }

  /** @param {import("./media.js").Media | null} media */
  open(media) {
    const old = this.#player.clip;
    this.#player.unload();
    old?.release();
    this.#media = media;
    this.#thumbnails.clear();
    this.#wanted = [];
    this.version++;
    this.restCanvas.getContext("2d")?.reset();
    this.restOn(media?.work.rest_frame ?? 0);
  }

  /** @param {number} frame */
  restOn(frame) {
    this.restFrame = frame;
    this.#restDrawn = false;
    this.wait();
  }

  /** @param {number} frame */
  thumbnail(frame) {
    return this.#thumbnails.get(frame);
  }

  /** @param {number[]} frames */
  want(frames) {
    if (frames.join() === this.#wanted.join()) return;
    this.#wanted = frames;
    this.wait();
  }

  /** Carries on after a short rest. */
  wait() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.#work();
    }, REST_MS);
  }

  #work() {
    const [player, media] = [this.#player, this.#media];
    if (!media || this.#timer || (media.work.eyes_url && !media.eyes)) return;
    const frame = this.#restDrawn ? this.#wanted.find((one) => !this.#thumbnails.has(one)) : this.restFrame;
    if (frame === undefined) return;
    if (!player.video) return player.load(new Clip(media.work), { frame });
    if (player.frame !== frame) return player.seek(frame);
    if (player.shownFrame !== frame || player.busy) return;
    drawCloseUp(this.#restDrawn ? this.#newThumbnail(frame) : this.restCanvas, player.video, media, frame);
    this.#restDrawn = true;
    this.restCanvas.dataset.frame = String(this.restFrame);
    this.version++;
    this.dispatchEvent(new Event("change"));
    this.#work();
  }

  /** @param {number} frame */
  #newThumbnail(frame) {
    const canvas = make("canvas", { width: Math.ceil(this.aspect * THUMBNAIL_HEIGHT_PX), height: THUMBNAIL_HEIGHT_PX });
    this.#thumbnails.set(frame, canvas);
    if (this.#thumbnails.size > MOST_KEPT) this.#thumbnails.delete([...this.#thumbnails.keys()][0]);
    return canvas;
  }
}
