/** The rating form: shows a sheet, and turns what the person does into edits of it. */

import { byId, setText } from "../shared/dom.js";
import { AspectRow, setValue } from "./aspect-row.js";
import { Sheet, entriesOf } from "./sheet.js";

/** @typedef {import("./sheet.js").Mark} Mark */

/** Enter, in a reason that is not empty. @param {KeyboardEvent} event */
function endsReason({ key, ctrlKey, metaKey, isComposing, target }) {
  const isWritten = target instanceof HTMLInputElement && target.value.trim() !== "";
  return key === "Enter" && isWritten && !(ctrlKey || metaKey || isComposing);
}

export class Form {
  editable = false;
  /** @type {AspectRow[]} */
  #rows = [];
  /** Each colleague's marks, after a calibration item. @type {Mark[][]} */
  #colleagues = [];
  /** Whether answers under review are shown. */
  #comparing = false;
  #unusable = byId("unusable", HTMLInputElement);
  #unusableReason = byId("unusable-reason", HTMLInputElement);
  comment = byId("comment", HTMLTextAreaElement);

  /**
   * @param {import("./sheet.js").Scale} scale
   * @param {(answer: import("./sheet.js").Answer) => void} save
   */
  constructor(scale, save) {
    this.save = save;
    this.sheet = new Sheet(scale, null);
    this.#rows = scale.aspects.map((aspect, index) => new AspectRow(aspect, scale.levels, `aspect-${index}`));
    this.#rows.forEach((row, index) => this.#listen(row, index));
    byId("aspects").append(...this.#rows.map((row) => row.element));
    this.#unusable.addEventListener("change", () => this.toggleUnusable());
    this.#unusableReason.addEventListener("input", () => this.edit(() => this.sheet.setUnusable(this.#unusableReason.value)));
    this.#unusableReason.addEventListener("keydown", (event) => {
      if (endsReason(event)) this.moveTo(this.sheet.cursor);
    });
    this.comment.addEventListener("input", () => this.edit(() => this.sheet.setComment(this.comment.value)));
  }

  get scorable() {
    return this.editable && this.sheet.entries.unusable === null;
  }

  /**
   * @param {import("./sheet.js").Answer | null} answer
   * @param {import("./sheet.js").Answer[]} feedback
   * @param {boolean} editable
   */
  open(answer, feedback, editable) {
    const { scale } = this.sheet;
    this.sheet = new Sheet(scale, answer);
    this.editable = editable;
    this.#colleagues = feedback
      .map((other) => entriesOf(scale, other))
      .map(({ marks, unusable }) => (unusable === null ? marks : marks.map(() => unusable)));
    this.say("");
    this.moveTo(this.sheet.cursor);
  }

  /** @param {{answer: import("./sheet.js").Answer, tag: () => Element}[]} answers */
  compare(answers) {
    this.#comparing = true;
    const given = answers.filter(({ answer }) => !answer.unusable).map(({ answer, tag }) => ({ ...entriesOf(this.sheet.scale, answer), tag }));
    this.#rows.forEach((row, index) => row.compare(given.map(({ marks, tag }) => ({ mark: marks[index], tag }))));
  }

  /** @param {import("./sheet.js").Answer} answer */
  take(answer) {
    this.edit(() => this.sheet.take(answer));
    this.moveTo(this.sheet.firstGap ?? this.sheet.cursor);
  }

  /** Applies a change to the sheet, and saves it if the answer differs. @param {() => void} change */
  edit(change) {
    const before = JSON.stringify(this.sheet.answer);
    if (this.editable) change();
    this.say("");
    this.#render();
    const { answer } = this.sheet;
    if (JSON.stringify(answer) !== before) this.save(answer);
  }

  /**
   * The focus rests on the group and not on a radio button, where an arrow key would change the score.
   * @param {number} index
   */
  moveTo(index, scroll = true) {
    this.sheet.moveTo(index);
    this.#render();
    const { element } = this.#rows[this.sheet.cursor];
    element.focus({ preventScroll: true });
    if (scroll) element.scrollIntoView({ block: "nearest" });
  }

  /** Scores the current aspect and moves to the next. @param {number} level */
  score(level) {
    const { cursor, scale } = this.sheet;
    const place = scale.levels.indexOf(level);
    if (place < 0) return this.say(`This scale has no score ${level}.`);
    this.edit(() => this.sheet.mark(cursor, level));
    this.moveTo(this.#comparing ? (this.sheet.firstGap ?? cursor) : cursor + 1);
    const { name, anchors } = scale.aspects[cursor];
    announce(`${name}: ${level}, ${anchors[place]}`);
  }

  /** Marks an aspect as one that cannot be rated, and asks why. */
  askWhyNot(index = this.sheet.cursor) {
    if (typeof this.sheet.entries.marks[index] !== "string") this.edit(() => this.sheet.mark(index, ""));
    this.#rows[index].reason.focus();
  }

  toggleUnusable() {
    const becomes = this.sheet.entries.unusable === null;
    this.edit(() => this.sheet.setUnusable(becomes ? "" : null));
    if (becomes) this.#unusableReason.focus();
    else this.moveTo(this.sheet.cursor);
  }

  /** Takes the person to what keeps the rating from being submitted. */
  showWhatIsMissing() {
    const { firstGap, entries, scale } = this.sheet;
    if (entries.unusable !== null) {
      this.#unusableReason.focus();
      this.say("Say why this recording cannot be rated.");
    } else if (firstGap !== null) {
      const { name } = scale.aspects[firstGap];
      const needsReason = entries.marks[firstGap] !== null;
      this.moveTo(firstGap);
      if (needsReason) this.askWhyNot();
      this.say(needsReason ? `Say why ${name} cannot be rated.` : `${name} has no score yet.`);
    }
  }

  /** @param {string} problem */
  say(problem) {
    setText(byId("problem"), problem);
  }

  /**
   * @param {AspectRow} row
   * @param {number} index
   */
  #listen(row, index) {
    row.element.addEventListener("focusin", () => {
      this.sheet.moveTo(index);
      this.#rows.forEach(({ element }) => element.classList.toggle("current", element === row.element && this.scorable));
    });
    row.radios.forEach((radio, place) => {
      // An arrow key clicks a radio button too, with no detail, and must stay in its group.
      radio.addEventListener("click", ({ detail }) => {
        this.edit(() => this.sheet.mark(index, row.levels[place]));
        if (detail) this.moveTo(index + 1, false);
      });
    });
    row.cannot.addEventListener("click", ({ detail }) => {
      this.askWhyNot(index);
      if (!detail) row.cannot.focus();
    });
    row.reason.addEventListener("input", () => this.edit(() => this.sheet.mark(index, row.reason.value)));
    row.reason.addEventListener("keydown", (event) => {
      if (endsReason(event)) this.moveTo(index + 1);
    });
    row.element.addEventListener("keydown", (event) => {
      // On a radio button, Space chooses it and does not start the video.
      if (event.key === " " && event.target !== row.element) event.stopPropagation();
    });
  }

  #render() {
    const { entries, cursor, total, scale } = this.sheet;
    this.#rows.forEach((row, index) => {
      const colleagues = this.#colleagues.map((marks) => marks[index]);
      row.show(entries.marks[index], { current: index === cursor, editable: this.scorable, colleagues });
    });
    byId("aspects").classList.toggle("set-aside", entries.unusable !== null);
    this.#unusable.checked = entries.unusable !== null;
    this.#unusable.disabled = this.#unusableReason.readOnly = this.comment.readOnly = !this.editable;
    this.#unusableReason.hidden = entries.unusable === null;
    setValue(this.#unusableReason, entries.unusable ?? "");
    setValue(this.comment, entries.comment);
    setText(byId("total"), total === null ? "Total –" : `Total ${total} of ${Math.max(...scale.levels) * scale.aspects.length}`);
  }
}

/** For screen readers only. @param {string} text */
export function announce(text) {
  byId("announcement").textContent = text;
}
