/** Undo and redo over values that are never changed in place. */

/** @template Value */
export class History {
  /** @type {Value[]} */
  past = [];
  /** @type {Value[]} */
  future = [];
  #series = "";

  /** @param {Value} present */
  constructor(present) {
    this.present = present;
  }

  /**
   * @param {Value} value
   * @param {string} [series] steps in a row with the same name, such as nudges of one point, undo as one
   */
  record(value, series = "") {
    if (!series || series !== this.#series) this.past.push(this.present);
    this.#series = series;
    this.present = value;
    this.future = [];
  }

  undo() {
    this.#step(this.past, this.future);
  }

  redo() {
    this.#step(this.future, this.past);
  }

  /**
   * @param {Value[]} from
   * @param {Value[]} to
   */
  #step(from, to) {
    const value = from.pop();
    if (value === undefined) return;
    to.push(this.present);
    this.present = value;
    this.#series = "";
  }
}
