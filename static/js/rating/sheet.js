/** One rating as it is filled in, with its undo history. It knows nothing of the page. */

import { History } from "../shared/history.js";

/**
 * @typedef {{key: string, name: string, anchors: string[]}} Aspect
 * @typedef {{name: string, levels: number[], aspects: Aspect[]}} Scale
 * @typedef {object} Answer as docs/api.md describes it
 * @property {Record<string, number>} [scores]
 * @property {Record<string, string>} [cannot_rate]
 * @property {string} [unusable]
 * @property {string} [comment]
 *
 * @typedef {number | string | null} Mark a score, the reason why there is none (empty until typed), or nothing yet
 * @typedef {{marks: Mark[], unusable: string | null, comment: string}} Entries
 */

/**
 * @param {Scale} scale
 * @param {Answer | null} answer
 * @returns {Entries}
 */
export function entriesOf(scale, answer) {
  const marks = new Map(Object.entries({ ...answer?.cannot_rate, ...answer?.scores }));
  return {
    marks: scale.aspects.map(({ key }) => marks.get(key) ?? null),
    unusable: answer?.unusable || null,
    comment: answer?.comment ?? "",
  };
}

/** @param {Mark} mark */
function isGiven(mark) {
  return typeof mark === "string" ? mark.trim() !== "" : mark !== null;
}

export class Sheet {
  /**
   * @param {Scale} scale
   * @param {Answer | null} answer
   */
  constructor(scale, answer) {
    this.scale = scale;
    this.history = new History({ entries: entriesOf(scale, answer), cursor: 0 });
    this.moveTo(this.firstGap ?? 0);
  }

  get entries() {
    return this.history.present.entries;
  }

  /** The aspect that a digit scores. Moving it is no step, but an undo puts it back. */
  get cursor() {
    return this.history.present.cursor;
  }

  /** The first aspect with neither a score nor a reason. */
  get firstGap() {
    const index = this.entries.marks.findIndex((mark) => !isGiven(mark));
    return index < 0 ? null : index;
  }

  get complete() {
    const { unusable } = this.entries;
    return unusable === null ? this.firstGap === null : isGiven(unusable);
  }

  /** Missing when any aspect is. */
  get total() {
    const { marks, unusable } = this.entries;
    const scores = marks.filter((mark) => typeof mark === "number");
    return unusable === null && scores.length === marks.length ? scores.reduce((sum, score) => sum + score) : null;
  }

  /** @returns {Answer} */
  get answer() {
    const { marks, unusable, comment } = this.entries;
    /** @param {"number" | "string"} type @returns {Record<string, any>} */
    const given = (type) =>
      Object.fromEntries(
        marks.flatMap((mark, index) => (typeof mark === type && isGiven(mark) ? [[this.scale.aspects[index].key, mark]] : [])),
      );
    return { scores: given("number"), cannot_rate: given("string"), unusable: unusable?.trim() ?? "", comment };
  }

  /** @param {number} index */
  moveTo(index) {
    const cursor = Math.min(Math.max(index, 0), this.scale.aspects.length - 1);
    this.history.present = { entries: this.entries, cursor };
  }

  /**
   * @param {number} index
   * @param {Mark} mark
   */
  mark(index, mark) {
    this.moveTo(index);
    this.#change({ marks: this.entries.marks.with(index, mark) }, typeof mark === "string" ? `reason ${index}` : "");
  }

  /** @param {string | null} unusable */
  setUnusable(unusable) {
    this.#change({ unusable }, unusable === null ? "" : "unusable");
  }

  /** Another answer's marks, with one's own comment. @param {Answer} answer */
  take(answer) {
    const { marks, unusable } = entriesOf(this.scale, answer);
    this.#change({ marks, unusable }, "");
  }

  /** @param {string} comment */
  setComment(comment) {
    this.#change({ comment }, "comment");
  }

  /**
   * @param {Partial<Entries>} changes
   * @param {string} typingIn the field, if this is typing: a run of it is one step to undo
   */
  #change(changes, typingIn) {
    this.history.record({ entries: { ...this.entries, ...changes }, cursor: this.cursor }, typingIn);
  }
}
