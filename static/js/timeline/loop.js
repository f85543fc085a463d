/** Plays one interval over and over, with a moment of what comes before and after it. */

import { frameAt } from "../shared/player-times.js";

const MARGIN_S = 0.3;

export class Loop {
  /** @type {{first: number, last: number} | null} */
  #range = null;
  #rewinding = false;
  /** It has come round at least once, so the person may have walked away. */
  repeated = false;

  /** @param {import("../shared/player.js").Player} player */
  constructor(player) {
    this.player = player;
    player.set({ loop: false });
    player.addEventListener("change", () => this.#follow());
  }

  get running() {
    return this.#range !== null;
  }

  /** @param {import("./intervals.js").Interval} interval */
  start({ start_frame, end_frame }) {
    const { times } = this.player;
    const first = frameAt(times, times[start_frame] - MARGIN_S);
    const last = frameAt(times, times[end_frame + 1] + MARGIN_S);
    if (first === last) return;
    this.#range = { first, last };
    this.repeated = false;
    this.#rewind(first);
  }

  /** Any other pause or seek ends it too. */
  stop() {
    if (this.running) this.player.pause();
  }

  #follow() {
    const { player } = this;
    if (!this.#range || this.#rewinding) return;
    const atTheEnd = player.frame === player.lastFrame && player.video?.ended && this.#range.last === player.lastFrame;
    if (atTheEnd || (player.playing && player.frame >= this.#range.last)) {
      this.repeated = true;
      this.#rewind(this.#range.first);
    } else if (!player.playing) {
      this.#range = null;
      this.repeated = false;
    }
  }

  /** @param {number} frame */
  #rewind(frame) {
    this.#rewinding = true;
    this.player.seek(frame);
    this.player.play();
    this.#rewinding = false;
  }
}
