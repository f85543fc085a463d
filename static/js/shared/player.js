/** Plays a recording and knows which frame is on show. player-view.js gives it a picture and controls. */

import { frameAt, seekTime } from "./player-times.js";

/**
 * @typedef {import("./player-clip.js").Clip} Clip
 * @typedef {{speed: number, loop: boolean, muted: boolean, zoomed: boolean, mirrored: boolean}} Settings
 */

/** Sends "change" whenever anything about it changes, which includes each frame that comes on show. */
export class Player extends EventTarget {
  /** @type {Clip | null} */
  clip = null;
  /** The frame on show, or the one that a seek is on its way to. Tools store this one. */
  frame = 0;
  /** @type {number | null} The frame on show; null until there is a picture. */
  shownFrame = null;
  failed = false;
  /** It has come round to the start by itself since it was last told to play. */
  hasLooped = false;
  /** The browser refused sound, so the video plays without until the person presses something. */
  soundHeld = false;
  /** @type {Settings} They carry over from one recording to the next. */
  settings = { speed: 1, loop: true, muted: false, zoomed: false, mirrored: false };

  /** @type {number | null} The frame that the video was last sent to; null once it has played on. */
  #sought = null;
  #wantsToPlay = false;
  #listening = new AbortController();

  constructor() {
    super();
    // Both come after the key or button has done its own job, which may be to switch the sound.
    for (const gesture of ["keyup", "click"]) {
      addEventListener(gesture, () => {
        if (this.soundHeld && navigator.userActivation.isActive) this.set({ muted: false });
      });
    }
    // The connection is back, or the person is back from signing in.
    for (const event of ["online", "focus"]) addEventListener(event, () => this.failed && this.retry());
  }

  get video() {
    return this.clip?.element instanceof HTMLVideoElement ? this.clip.element : null;
  }

  get times() {
    return this.clip?.source.times_s ?? [0, 0];
  }

  get lastFrame() {
    return this.video ? this.times.length - 2 : 0;
  }

  get playing() {
    return this.#wantsToPlay;
  }

  get silent() {
    return this.settings.muted || this.soundHeld;
  }

  /** Waiting for the network or the decoder. */
  get busy() {
    const video = this.video;
    const stalled = video !== null && video.readyState < video.HAVE_CURRENT_DATA + Number(this.#wantsToPlay);
    return !this.failed && (this.shownFrame === null || stalled);
  }

  /** @param {Clip} clip @param {{play?: boolean, frame?: number}} [start] */
  load(clip, { play = false, frame = 0 } = {}) {
    this.unload();
    if (clip.broken) clip.reload();
    this.clip = clip;
    this.frame = frame;
    this.#listening = new AbortController();
    this.#listen(clip.element);
    this.set({});
    if (play) this.play();
    else this.seek(frame);
  }

  unload() {
    if (!this.clip) return;
    this.#listening.abort();
    this.video?.pause();
    this.clip = this.shownFrame = this.#sought = null;
    this.failed = this.#wantsToPlay = false;
    this.frame = 0;
    this.#changed();
  }

  /** Fetches the recording again after a failure, and carries on where it was. */
  retry() {
    if (this.clip) this.load(this.clip, { play: this.#wantsToPlay, frame: this.frame });
  }

  /** @param {Partial<Settings>} changes */
  set(changes) {
    Object.assign(this.settings, changes);
    if ("muted" in changes) this.soundHeld = false;
    const { speed, loop } = this.settings;
    if (this.video) Object.assign(this.video, { playbackRate: speed, loop, muted: this.silent });
    this.#changed();
  }

  async play() {
    const video = this.video;
    if (!video) return;
    if (this.frame === this.lastFrame) this.frame = 0;
    const isThere = this.frame === (this.#sought ?? frameAt(this.times, video.currentTime));
    if (!isThere) video.currentTime = seekTime(this.times, this.frame);
    this.#sought = null;
    this.#wantsToPlay = true;
    this.hasLooped = false;
    this.#changed();
    try {
      await video.play();
    } catch (error) {
      // Other refusals are a pause that overtook this call, or a failure that the error event reports.
      if (/** @type {Error} */ (error).name !== "NotAllowedError" || video !== this.video) return;
      if (video.muted) return this.pause();
      this.soundHeld = true;
      this.set({});
      if (this.#wantsToPlay) await this.play();
    }
  }

  pause() {
    // A video stops a little after it is told to, so it is sent back to the frame that was named.
    this.seek(this.frame);
  }

  /** Stops on a frame; the first or last one if it lies outside the recording. @param {number} frame */
  seek(frame) {
    this.frame = Math.min(Math.max(frame, 0), this.lastFrame);
    this.#wantsToPlay = false;
    this.video?.pause();
    this.#catchUp();
    this.#changed();
  }

  /** One seek at a time, to the latest wish: a new seek would cancel the last, and a drag would show nothing. */
  #catchUp() {
    const video = this.video;
    if (!video || this.#wantsToPlay || video.seeking || video.readyState < video.HAVE_METADATA) return;
    if (this.#sought === this.frame) return;
    this.#sought = this.frame;
    video.currentTime = seekTime(this.times, this.frame);
  }

  /** @param {Clip["element"]} media */
  #listen(media) {
    const { signal } = this.#listening;
    /** @param {string} event @param {() => void} act */
    const on = (event, act) => {
      const actAndTell = () => {
        act();
        this.#changed();
      };
      media.addEventListener(event, actAndTell, { signal });
    };
    on("error", () => (this.failed = true));
    if (media instanceof HTMLImageElement) {
      on("load", () => (this.shownFrame = 0));
      if (media.complete) this.shownFrame = 0;
      return;
    }
    for (const event of ["waiting", "canplay"]) on(event, () => {});
    on("loadedmetadata", () => this.#catchUp());
    on("seeked", () => {
      // A seek to the picture that is already up presents no new frame.
      this.shownFrame ??= this.#sought;
      this.#catchUp();
    });
    // The end of the video, a headset's button or the browser itself can stop and start it too.
    on("pause", () => {
      if (media.paused && this.#wantsToPlay && !media.error) this.seek(media.ended ? this.lastFrame : this.frame);
    });
    on("play", () => {
      if (!media.paused && !this.#wantsToPlay) this.play();
    });
    /** @type {VideoFrameRequestCallback} */
    const presented = (_now, { mediaTime }) => {
      if (signal.aborted) return;
      this.shownFrame = frameAt(this.times, mediaTime);
      if (this.#wantsToPlay && !media.seeking) {
        this.hasLooped ||= this.shownFrame < this.frame;
        this.frame = this.shownFrame;
      }
      media.requestVideoFrameCallback(presented);
      this.#changed();
    };
    media.requestVideoFrameCallback(presented);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
