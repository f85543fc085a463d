/** One recording's events, suggestions, selection and undo. It draws nothing. */

import { History } from "../shared/history.js";
import { BROWS, clearOf, inOrder, overlap, plain, roomAround, shareABrow, withEdgeAt } from "./intervals.js";

/**
 * @typedef {import("./intervals.js").Interval} Interval
 * @typedef {Interval & {grade: string, number: number}} Suggestion
 * @typedef {{intervals: Interval[], rejected: number[], no_events: boolean, unusable: string}} Marks
 * @typedef {{marks: Marks, before: Interval | null, after: Interval | null}} Step with what was selected around it
 */

export const GRADES = "ABCDE";

/** An edit that cannot be made. Its message is for the person. */
export class Refusal extends Error {}

/** @param {Interval} item @returns {item is Suggestion} */
export function isSuggestion(item) {
  return "grade" in item;
}

/** @param {Interval} item */
export function named({ label, start_frame, end_frame }) {
  return `the ${label} on frames ${start_frame} to ${end_frame}`;
}

/** Sends "change" when anything changes, and "edit" first when the answer has. */
export class Editor extends EventTarget {
  /** One of the events or suggestions. @type {Interval | null} */
  selected = null;
  /** How many of GRADES are shown. */
  gradesShown = 3;
  /** Shown, and neither decided nor under an event. @type {Suggestion[]} */
  waiting = [];
  /** Shown and rejected. @type {Suggestion[]} */
  dismissed = [];
  lastFrame = 0;
  /** @type {Suggestion[]} */
  suggestions = [];
  history = begin(null);

  /**
   * @param {Partial<Marks> | null} answer
   * @param {(Interval & {grade: string})[]} suggestions
   * @param {number} lastFrame
   */
  open(answer, suggestions, lastFrame) {
    this.history = begin(answer);
    this.suggestions = suggestions.map((one, number) => ({ ...one, number })).sort(inOrder);
    this.lastFrame = lastFrame;
    this.selected = null;
    this.#update();
  }

  get marks() {
    return this.history.present.marks;
  }

  get events() {
    return this.marks.intervals;
  }

  /** The events and the waiting suggestions, in order. */
  get items() {
    return [...this.events, ...this.waiting].sort(inOrder);
  }

  /** @param {Interval | null} item */
  select(item) {
    this.selected = item;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} count */
  showGrades(count) {
    this.gradesShown = Math.min(Math.max(count, 0), GRADES.length);
    if (this.selected && isSuggestion(this.selected) && !this.#shown(this.selected)) this.selected = null;
    this.#update();
  }

  /** @param {Interval} item */
  accept(item) {
    if (isSuggestion(item)) this.#replace([item], [plain(item)]);
  }

  /** Rejects a suggestion, or deletes an event with the suggestions under it, which would else come back. @param {Interval} item */
  remove(item) {
    const under = isSuggestion(item) ? [item] : this.suggestions.filter((one) => overlap(one, item));
    const rejected = [...new Set([...this.marks.rejected, ...under.map((one) => one.number)])];
    this.#record({ intervals: this.#others([item]), rejected }, null);
  }

  /**
   * A new event on the brows that are free at `from`, reaching as far towards `to` as there is room.
   * @param {string} label
   * @param {number} from
   * @param {number} to
   * @param {string} [series]
   */
  create(label, from, to, series) {
    for (const side of /** @type {const} */ (["both", ...BROWS])) {
      const room = roomAround(this.events, side, from, this.lastFrame);
      if (!room) continue;
      const [start_frame, end_frame] = [Math.max(Math.min(from, to), room.first), Math.min(Math.max(from, to), room.last)];
      return this.#replace([], [{ start_frame, end_frame, label, side }], series);
    }
    this.#mustBeFree({ start_frame: from, end_frame: from, label, side: "both" }, []);
  }

  /**
   * @param {Interval} item
   * @param {import("./intervals.js").Edge} edge
   * @param {number} frame
   * @param {string} [series] edits in a row with the same name undo as one
   */
  moveEdge(item, edge, frame, series) {
    const moved = withEdgeAt(item, edge, frame, this.#others([item]), this.lastFrame);
    if (moved[edge] !== item[edge]) this.#replace([item], [moved], series);
    return moved[edge];
  }

  /** @param {Interval} item @param {Partial<Pick<Interval, "label" | "side">>} changes */
  change(item, changes) {
    this.#replace([item], [{ ...plain(item), ...changes }]);
  }

  /** The second part starts on `frame`. @param {Interval} item @param {number} frame */
  split(item, frame) {
    if (frame <= item.start_frame || frame > item.end_frame) {
      throw new Refusal("Go to the frame inside it where the second part starts, then split.");
    }
    this.#replace([item], [{ ...plain(item), end_frame: frame - 1 }, { ...plain(item), start_frame: frame }]);
  }

  /** Joins it with whatever comes next on its brow. @param {Interval} item */
  merge(item) {
    const next = this.items.find((one) => one.start_frame > item.end_frame && shareABrow(one.side, item.side));
    if (!next) throw new Refusal("Nothing comes after it to merge with.");
    const side = next.side === item.side ? item.side : "both";
    this.#replace([item, next], [{ ...plain(item), end_frame: next.end_frame, side }]);
  }

  /** @param {Partial<Pick<Marks, "no_events" | "unusable">>} verdict */
  judge(verdict) {
    this.#record(verdict, this.selected);
  }

  /** Replaces the marks as one step. @param {Partial<Marks>} marks */
  take(marks) {
    this.#record(marks, null);
  }

  undo() {
    this.selected = this.history.present.before;
    this.history.undo();
    this.#edited();
  }

  redo() {
    this.history.redo();
    this.selected = this.history.present.after;
    this.#edited();
  }

  /** @param {Interval[]} items */
  #others(items) {
    return this.events.filter((event) => !items.includes(event));
  }

  /** @param {Interval} wanted @param {Interval[]} leaving */
  #mustBeFree(wanted, leaving) {
    const inTheWay = this.#others(leaving).find((other) => overlap(other, wanted));
    if (inTheWay) throw new Refusal(`That would overlap ${named(inTheWay)}.`);
  }

  /** @param {Interval[]} old @param {Interval[]} made @param {string} [series] */
  #replace(old, made, series) {
    for (const one of made) this.#mustBeFree(one, old);
    const taken = old.filter(isSuggestion).map((one) => one.number);
    const rejected = this.marks.rejected.filter((number) => !taken.includes(number));
    const intervals = [...this.#others(old), ...made].sort(inOrder);
    this.#record({ intervals, rejected, no_events: false }, made[made.length - 1], series);
  }

  /** @param {Partial<Marks>} changes @param {Interval | null} after @param {string} [series] */
  #record(changes, after, series) {
    const { history } = this;
    const [{ before }, steps] = [history.present, history.past.length];
    history.record({ marks: { ...this.marks, ...changes }, before: this.selected, after }, series);
    // A series undoes to what was selected before all of it.
    if (history.past.length === steps) history.present.before = before;
    this.selected = after;
    this.#edited();
  }

  #edited() {
    this.dispatchEvent(new Event("edit"));
    this.#update();
  }

  /** @param {Suggestion} suggestion */
  #shown(suggestion) {
    return GRADES.indexOf(suggestion.grade) < this.gradesShown;
  }

  #update() {
    const rejected = new Set(this.marks.rejected);
    const clear = clearOf(this.suggestions.filter((one) => this.#shown(one)), this.events);
    this.waiting = clear.filter((one) => !rejected.has(one.number));
    this.dismissed = clear.filter((one) => rejected.has(one.number));
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {Partial<Marks> | null} answer @returns {History<Step>} */
function begin(answer) {
  const { intervals = [], rejected = [], no_events = false, unusable = "" } = answer ?? {};
  const marks = { intervals: intervals.map(plain).sort(inOrder), rejected, no_events, unusable };
  return new History(/** @type {Step} */ ({ marks, before: null, after: null }));
}
