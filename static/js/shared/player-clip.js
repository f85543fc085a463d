/** A recording's video or photo, which starts loading at once so that it is ready when its turn comes. */

/**
 * A recording as the API describes it. A photo has `image_url` and no `video_url`.
 * @typedef {object} Source
 * @property {string | null} video_url
 * @property {string | null} [image_url]
 * @property {number} width
 * @property {number} height
 * @property {boolean} has_sound
 * @property {number[]} times_s
 * @property {number[] | null} face_box
 */

/** @param {Source} source */
function startLoading({ video_url, image_url }) {
  if (!video_url) return Object.assign(new Image(), { alt: "The photo", src: image_url });
  return Object.assign(document.createElement("video"), {
    ariaLabel: "The recording",
    playsInline: true,
    preload: "auto",
    // A patient's video is not for floating windows or for televisions on the network.
    disablePictureInPicture: true,
    disableRemotePlayback: true,
    src: video_url,
  });
}

export class Clip {
  /** @param {Source} source */
  constructor(source) {
    this.source = source;
    /** @type {HTMLVideoElement | HTMLImageElement} */
    this.element = startLoading(source);
  }

  get broken() {
    const { element } = this;
    return element instanceof HTMLVideoElement ? element.error !== null : element.complete && !element.naturalWidth;
  }

  /** Chromium puts a video to sleep once it has waited for 15 s, and is then slow to start it. A seek wakes it. */
  wake() {
    if (this.element instanceof HTMLVideoElement) this.element.currentTime = 0;
  }

  reload() {
    this.release();
    this.element = startLoading(this.source);
  }

  /** Frees the decoder and the connection now; a browser has few of each. */
  release() {
    this.element.removeAttribute("src");
    if (this.element instanceof HTMLVideoElement) this.element.load();
  }
}
