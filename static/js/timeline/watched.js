/** Which frames a person has played or stepped through. Jumping to a frame does not count. */

// A busy machine drops frames while it plays.
const LONGEST_SKIP_S = 0.5;

/** @typedef {[number, number]} Stretch its first and last frame */

/** Sends "change" when more has been watched. */
export class Watched extends EventTarget {
  /** In order, and never touching. Replaced, not changed. @type {Stretch[]} */
  stretches = [];
  /** @type {{frame: number, playing: boolean} | null} */
  #last = null;

  /** @param {import("../shared/player.js").Player} player */
  constructor(player) {
    super();
    this.player = player;
    player.addEventListener("change", () => this.#notice());
  }

  /** @param {Stretch[]} stretches */
  open(stretches) {
    this.stretches = stretches;
  }

  /** @returns {Stretch[]} */
  get gaps() {
    const ends = [-1, ...this.stretches.map(([, last]) => last)];
    const starts = [...this.stretches.map(([first]) => first), this.player.lastFrame + 1];
    return ends.flatMap((end, at) => (starts[at] > end + 1 ? [/** @type {Stretch} */ ([end + 1, starts[at] - 1])] : []));
  }

  get unwatchedS() {
    const { times } = this.player;
    return this.gaps.reduce((sum, [first, last]) => sum + times[last + 1] - times[first], 0);
  }

  #notice() {
    const { shownFrame: frame, playing, times, lastFrame, video } = this.player;
    const last = this.#last;
    this.#last = frame === null ? null : { frame, playing };
    if (frame === null) return;
    if (!last) return lastFrame ? undefined : this.#add(0, 0);
    const playedOn = last.playing && frame > last.frame && times[frame] - times[last.frame + 1] < LONGEST_SKIP_S;
    if (playedOn || Math.abs(frame - last.frame) === 1) this.#add(Math.min(frame, last.frame), Math.max(frame, last.frame));
    // The last frames may be dropped, and the video then stops without showing another.
    if (last.playing && video?.ended && times[lastFrame] - times[frame] < LONGEST_SKIP_S) this.#add(frame, lastFrame);
  }

  /** @param {number} first @param {number} last */
  #add(first, last) {
    const joined = this.stretches.filter(([from, to]) => from <= last + 1 && to >= first - 1);
    if (joined.some(([from, to]) => from <= first && last <= to)) return;
    this.stretches = [
      ...this.stretches.filter(([, to]) => to < first - 1),
      [Math.min(first, joined[0]?.[0] ?? first), Math.max(last, joined.at(-1)?.[1] ?? last)],
      ...this.stretches.filter(([from]) => from > last + 1),
    ];
    this.dispatchEvent(new Event("change"));
  }
}
