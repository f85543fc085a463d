/** One rating as it is filled in, with its undo history. It knows nothing of the page. */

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
  /** @type {{entries: Entries, cursor: number}[]} */
  #past = [];
  /** @type {{entries: Entries, cursor: number}[]} */
  #future = [];
  /** The field of the last edit, if that was typing. A run of it is one step to undo. */
  #typingIn = "";

  /**
   * @param {Scale} scale
   * @param {Answer | null} answer
   */
  constructor(scale, answer) {
    this.scale = scale;
    this.entries = entriesOf(scale, answer);
    /** The aspect that a digit scores. */
    this.cursor = this.firstGap ?? 0;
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

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** @param {number} index */
  moveTo(index) {
    this.cursor = Math.min(Math.max(index, 0), this.scale.aspects.length - 1);
  }

  /**
   * @param {number} index
   * @param {Mark} mark
   */
  mark(index, mark) {
    this.cursor = index;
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

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  /**
   * @param {Partial<Entries>} changes
   * @param {string} typingIn
   */
  #change(changes, typingIn) {
    if (!typingIn || typingIn !== this.#typingIn) this.#past.push({ entries: this.entries, cursor: this.cursor });
    this.#typingIn = typingIn;
    this.#future = [];
    this.entries = { ...this.entries, ...changes };
  }

  /**
   * @param {{entries: Entries, cursor: number}[]} from
   * @param {{entries: Entries, cursor: number}[]} to
   */
  #travel(from, to) {
    const step = from.pop();
    if (!step) return;
    to.push({ entries: this.entries, cursor: this.cursor });
    Object.assign(this, step);
    this.#typingIn = "";
  }
}
