/** The editor's state, and the changes to it that commands and gestures share. It draws nothing. */

import { carried, completed, union } from "./answer.js";
import { ALL_POINTS } from "./face-model.js";
import { boxAround, spreadOf } from "./geometry.js";
import { History } from "../shared/history.js";
import { Picture } from "./picture.js";
import { Refit } from "./refit.js";
import { View } from "./view.js";

/**
 * @typedef {import("./answer.js").Answer} Answer
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {import("../shared/session.js").Session<ImageBitmap>} Session
 */

export class Editor {
  view = new View();
  picture = new Picture(() => this.changed());
  /** @type {number[]} */
  selection = [];
  /** The point under the pointer. @type {number | null} */
  hovered = null;
  /** The part that the guided pass has reached. @type {import("./face-model.js").Part | null} */
  guided = null;
  /** The answer as a drag under way would leave it. @type {Answer | null} */
  preview = null;
  /** The point that the loupe follows. @type {number | null} */
  magnified = null;
  /** On the stage. @type {Point[] | null} */
  lasso = null;
  switches = { refit: true, slide: false, lasso: false, numbers: false, loupe: true, hidden: false };
  /** Drawn behind one's own: colleagues' to a calibration item, or those under review. @type {{answer: Answer, colour?: string}[]} */
  others = [];
  /** The answer that the server proposes, and the one carried from the previous key frame, if any. */
  starts = { proposed: completed({ points: [] }), carried: /** @type {Answer | null} */ (null), source: "" };
  /** @type {number[] | null} */
  #confidence = null;
  /** The doubtful points that were shown already. @type {number[]} */
  #visited = [];
  /** @type {Record<string, Refit>} */
  #refits = {};
  /** With the prior that the study has learned for this pre-label. @type {Refit | null} */
  #learned = null;

  /**
   * @param {import("./face-model.js").FaceModel} model
   * @param {Session} session
   * @param {() => void} changed
   */
  constructor(model, session, changed) {
    this.model = model;
    this.session = session;
    this.changed = changed;
    this.history = new History(completed({ points: model.mean_shape }));
  }

  get answer() {
    return this.preview ?? this.history.present;
  }

  get editable() {
    return this.session.editable;
  }

  /** What a command acts on: the selection, or else the part that the guided pass shows. */
  get target() {
    return this.selection.length ? this.selection : (this.guided?.points ?? []);
  }

  get refit() {
    if (this.#learned && !this.answer.carried) return this.#learned;
    // A face that is carried or under review is as close as a pre-label.
    const source = this.answer.carried || this.session.current?.review ? "pre_label" : this.starts.source;
    return (this.#refits[source] ??= new Refit(this.model, this.model.priors[source]));
  }

  /**
   * @param {import("../shared/session.js").Assignment} assignment
   * @param {ImageBitmap} bitmap
   */
  open({ landmarks, answer, state, feedback, review }, bitmap) {
    const { start, carry } = landmarks;
    const given = carry && (this.session.answerOf(carry.from) ?? carry.answer);
    const earlier = given && !given.unusable ? completed(given) : null;
    const proposed = completed(review ? { ...review.start, pinned: ALL_POINTS } : { points: start.points });
    this.starts = { proposed, carried: earlier && carried(earlier, carry.motion, start.points), source: start.source };
    // Carrying pays when there are corrections to carry and the tracker saw how the face moved.
    const worthCarrying = earlier && carry.motion && (earlier.moved.length || earlier.carried);

    const first = answer ? completed(answer) : (worthCarrying && this.starts.carried) || proposed;
    this.history = new History(state === "open" ? first : { ...first, pinned: ALL_POINTS });
    this.others = feedback.map((theirs) => ({ answer: completed(theirs) }));
    this.#confidence = start.confidence;
    this.#learned = start.prior && new Refit(this.model, start.prior);
    this.#visited = [];
    this.selection = [];
    this.hovered = this.guided = this.preview = this.magnified = this.lasso = null;
    this.switches.slide = this.switches.lasso = false;
    this.picture.open(landmarks, bitmap);
    this.showFace();
  }

  /**
   * Makes an edit: one undo step, and a save.
   * @param {Answer} answer
   * @param {string} [series] see History.record
   */
  commit(answer, series) {
    this.preview = null;
    if (this.editable && JSON.stringify(answer) !== JSON.stringify(this.history.present)) {
      this.history.record(answer, series);
      this.#save();
    }
    this.changed();
  }

  /** @param {"undo" | "redo"} direction */
  travel(direction) {
    this.history[direction]();
    this.#save();
  }

  /** @param {number[]} indices */
  select(indices) {
    this.selection = union(indices, []);
    this.changed();
  }

  /**
   * Selects points from the keyboard or the panel, where they may be out of view.
   * @param {number[]} indices
   */
  goTo(indices) {
    this.view.reveal(indices.map((index) => this.answer.points[index]));
    this.hovered = null;
    this.select(indices);
  }

  showFace() {
    this.zoomTo(ALL_POINTS, 0.12);
  }

  /**
   * @param {number[]} indices
   * @param {number} margin as a share of the face's spread
   */
  zoomTo(indices, margin) {
    const { points } = this.answer;
    this.view.fit(boxAround(indices.map((index) => points[index]), margin * spreadOf(points)));
    this.changed();
  }

  /**
   * Moves the guided pass. Going on confirms the part that was shown; past either end, the pass is over.
   * @param {1 | -1} step
   */
  guide(step) {
    const { parts } = this.model;
    if (this.guided && step > 0) this.commit({ ...this.answer, pinned: union(this.answer.pinned, this.guided.points) });
    this.guided = parts[(this.guided ? parts.indexOf(this.guided) : -1) + step] ?? null;
    this.selection = [];
    if (this.guided) this.zoomTo(this.guided.points, 0.25);
    else this.showFace();
  }

  /** The points that nobody has judged yet. */
  get unjudged() {
    const { pinned, unplaceable } = this.answer;
    return ALL_POINTS.filter((index) => !pinned.includes(index) && !unplaceable.includes(index));
  }

  /** Each call goes to another point, until all have had their turn. */
  goToLeastCertain() {
    const doubts = this.refit.doubts(this.answer.pinned, this.#confidence);
    const ranked = this.unjudged.sort((a, b) => doubts[b] - doubts[a]);
    if (ranked.every((index) => this.#visited.includes(index))) this.#visited = [];
    const index = ranked.find((other) => !this.#visited.includes(other));
    if (index === undefined) return;
    this.#visited.push(index);
    this.guided = null;
    this.zoomTo([index], 0.7);
    this.goTo([index]);
  }

  #save() {
    // An edit is always seen on the key frame itself.
    this.picture.scrubTo(0);
    this.session.save(this.history.present);
  }
}
