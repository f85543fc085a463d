/** Time spent working, without the breaks. */

/** A longer pause is a break, and counts for only this long. */
const LONGEST_PAUSE_S = 20;

export class ActiveTime {
  #lastAt = performance.now();
  #away = document.hidden;

  /** @param {(seconds: number) => void} credit */
  constructor(credit) {
    this.credit = credit;
    for (const type of ["pointerdown", "pointermove", "keydown", "wheel", "input"]) {
      addEventListener(type, () => this.tick(), { capture: true, passive: true });
    }
    addEventListener("visibilitychange", () => this.tick());
  }

  /** Notes a sign of work. A tool calls it itself while a video plays, since watching is work too. */
  tick() {
    const now = performance.now();
    if (!this.#away) this.credit(Math.min((now - this.#lastAt) / 1000, LONGEST_PAUSE_S));
    this.#lastAt = now;
    this.#away = document.hidden;
  }
}
