/** One aspect of the scale on the page: a radio group of its levels, and "Cannot rate" with its reason. */

import { make, setText } from "../shared/dom.js";

/** @typedef {import("./sheet.js").Mark} Mark */

const MAX_REASON = 500;
// Longer anchors would not be readable side by side.
const LONGEST_SHORT_ANCHOR = 48;

/** Writing an equal value would move the caret. @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} value */
export function setValue(field, value) {
  if (field.value !== value) field.value = value;
}

export class AspectRow {
  /**
   * @param {import("./sheet.js").Aspect} aspect
   * @param {number[]} levels
   * @param {string} id
   */
  constructor(aspect, levels, id) {
    this.levels = levels;
    const radio = () => make("input", { type: "radio", name: id });
    this.radios = levels.map(radio);
    this.cannot = radio();
    this.reason = make("input", {
      className: "reason",
      maxLength: MAX_REASON,
      placeholder: "Why not?",
      autocomplete: "off",
      ariaLabel: `Why ${aspect.name} cannot be rated`,
    });
    this.others = make("span", { className: "others" });
    this.tallies = levels.map(() => make("span", { className: "tally", ariaHidden: "true" }));
    this.letters = levels.map(() => make("span", { className: "letters" }));
    this.reasons = make("span", { className: "others" });
    const cells = levels.map((level, index) =>
      make("label", { className: "level" }, this.radios[index], make("b", {}, `${level}`), " ", aspect.anchors[index], this.tallies[index], this.letters[index]),
    );
    const isWordy = aspect.anchors.some((anchor) => anchor.length > LONGEST_SHORT_ANCHOR);
    this.element = make(
      "div",
      { className: "aspect", role: "radiogroup", ariaLabel: aspect.name, tabIndex: -1 },
      make("h2", {}, aspect.name),
      make("div", { className: isWordy ? "levels wordy" : "levels" }, ...cells),
      make("label", { className: "cannot" }, this.cannot, "Cannot rate", make("kbd", { ariaHidden: "true" }, "X")),
      this.reason,
      this.others,
      this.reasons,
    );
  }

  /** Tags the level that each answer under review gave. @param {{mark: Mark, tag: () => Element}[]} given */
  compare(given) {
    this.levels.forEach((level, index) => this.letters[index].replaceChildren(...given.filter(({ mark }) => mark === level).map(({ tag }) => tag())));
    this.reasons.replaceChildren(...given.flatMap(({ mark, tag }) => (typeof mark === "string" ? [tag(), ` cannot rate it: ${mark} `] : [])));
  }

  /**
   * @param {Mark} mark
   * @param {{current: boolean, editable: boolean, colleagues: Mark[]}} state
   */
  show(mark, { current, editable, colleagues }) {
    const hasReason = typeof mark === "string";
    this.element.classList.toggle("current", current && editable);
    this.levels.forEach((level, index) => {
      this.radios[index].checked = mark === level;
      const count = colleagues.filter((other) => other === level).length;
      setText(this.tallies[index], count > 3 ? `● ${count}` : "●".repeat(count));
    });
    this.cannot.checked = hasReason;
    for (const radio of [...this.radios, this.cannot]) radio.disabled = !editable;
    this.reason.hidden = !hasReason;
    this.reason.readOnly = !editable;
    setValue(this.reason, hasReason ? mark : "");
    // Sorted, so that no colleague can be followed from one aspect to the next.
    const scores = colleagues.map((other) => (typeof other === "number" ? `${other}` : "no score")).sort();
    setText(this.others, scores.length ? `Colleagues gave ${scores.join(", ")}` : "");
  }
}
