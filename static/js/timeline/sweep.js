/** Plays what has not been watched, and leaps over what has. */

// A shorter stretch is played through: a leap would be harder to follow than it is to watch it again.
const SHORTEST_LEAP_S = 1.5;

export class Sweep {
  /** The frame that it was last sent to; null once the person has paused or gone elsewhere. @type {number | null} */
  #from = null;

  /**
   * @param {import("../shared/player.js").Player} player
   * @param {import("./watched.js").Watched} watched
   */
  constructor(player, watched) {
    this.player = player;
    this.watched = watched;
    player.addEventListener("change", () => this.#follow());
  }

  start() {
    this.#playFrom(this.watched.gaps[0][0]);
  }

  #follow() {
    const { frame, times, playing, lastFrame } = this.player;
    if (!playing) this.#from = null;
    if (this.#from === null || frame <= this.#from) return;
    const [next] = this.watched.gaps.find(([, last]) => last > frame) ?? [lastFrame + 1];
    if (times[next] - times[frame] < SHORTEST_LEAP_S) return;
    if (next > lastFrame) this.player.pause();
    else this.#playFrom(next);
  }

  /** @param {number} frame */
  #playFrom(frame) {
    this.player.seek(frame - 1);
    this.player.play();
    this.#from = frame;
  }
}
