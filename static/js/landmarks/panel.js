/** Everything around the stage: what to do now, hints, the parts, the picture's controls. */

import { freshContext } from "../shared/canvas.js";
import { byId, leavingFocus, make, setText } from "../shared/dom.js";
import { holdsAll } from "./answer.js";
import { Guide } from "./guide.js";
import { drawMark } from "./overlay.js";
import { hintsFor } from "./plausibility.js";

/** @typedef {import("./editor.js").Editor} Editor */

/**
 * One line on the state of this face, and whether it is out of the ordinary.
 * @param {Editor} editor
 * @returns {[string, boolean]}
 */
function situation({ session, picture, answer, guided, model, starts, switches }) {
  const { state, calibration, answer: saved, feedback, review } = session.current ?? {};
  if (picture.failure) return [`That picture could not be loaded. ${picture.failure}`, true];
  if (picture.offset) {
    const frames = Math.abs(picture.shownOffset);
    const place = `${frames} ${frames === 1 ? "frame" : "frames"} ${picture.shownOffset < 0 ? "earlier" : "later"}`;
    return [frames ? `${place}, for context only. Click the picture to return.` : "Loading that frame…", true];
  }
  if (feedback?.length) return ["Your colleagues' answers are dashed in pink. Compare, then go on.", true];
  if (state === "locked") return ["This face is locked, and can no longer be changed.", true];
  if (answer.unusable) return [`Marked unusable: ${answer.unusable}`, true];
  if (switches.lasso) return ["Draw a loop around the points to select.", true];
  if (switches.slide) return ["Sliding: a dragged point stays on its contour.", true];
  if (guided) return [`${guided.name}, ${model.parts.indexOf(guided) + 1} of ${model.parts.length}. Correct it, then confirm with Space.`, false];
  if (state === "submitted" && calibration) return ["Submitted. Colleagues' answers show here once there are any.", true];
  if (state === "submitted") return ["Submitted. If you change it, submit it again.", false];
  if (review) return [review.answers.length > 1 ? "The dashed lines are the answers. The points are your decision." : "Submit it as it is, correct it, or send it back.", false];
  if (saved && !switches.refit) return ["Each point moves alone.", false];
  const origin = answer.carried ? "Carried from your previous frame" : starts.source === "pre_label" ? "Proposed by the computer" : "An average face to start from";
  return [`${origin}. Drag the worst point first${switches.refit ? ", and the blue ones follow" : ""}.`, false];
}

export class Panel {
  #hintsShown = "";
  #scrubber = byId("scrubber", HTMLInputElement);

  /**
   * @param {Editor} editor
   * @param {import("../shared/commands.js").Commands} commands
   */
  constructor(editor, commands) {
    this.editor = editor;
    this.guide = new Guide(editor);
    this.partButtons = editor.model.parts.map(({ key }) => {
      const button = make("button", { type: "button", className: "small" });
      commands.bind(button, key);
      return button;
    });
    byId("parts").append(...this.partButtons);
    for (const canvas of byId("legend").querySelectorAll("canvas")) {
      const is = (/** @type {string} */ mark) => canvas.dataset.mark === mark;
      drawMark(freshContext(canvas, { width: 14, height: 14 }), [7, 7], { pinned: is("pinned"), occluded: is("occluded"), unplaceable: is("unplaceable") });
    }
    this.#wireSliders();
    this.#wireUnusable();
  }

  render() {
    const { answer, model, picture, guided, view, starts } = this.editor;
    this.guide.render();
    this.partButtons.forEach((button, index) => button.classList.toggle("confirmed", holdsAll(answer.pinned, model.parts[index].points)));
    const [text, unusual] = situation(this.editor);
    setText(byId("situation"), text);
    byId("situation").classList.toggle("unusual", unusual);
    setText(byId("guided-label"), guided ? "Confirm part" : "Guided pass");
    setText(byId("zoom"), `${Math.round(view.zoom * 100)}%`);
    byId("carry").hidden = !starts.carried;

    const { frames_before, frames_after } = picture.source;
    byId("context").hidden = !frames_before && !frames_after;
    Object.assign(this.#scrubber, { min: -frames_before, max: frames_after, value: picture.offset });
    this.#renderHints();
  }

  #renderHints() {
    const { editor } = this;
    const { present } = editor.history;
    const hints = present.unusable ? [] : hintsFor(editor.model, present, editor.picture.source);
    if (this.#hintsShown === JSON.stringify(hints)) return;
    this.#hintsShown = JSON.stringify(hints);
    const buttons = hints.map(({ text, points }) => {
      const onclick = () => {
        editor.zoomTo(points, 0.5);
        editor.goTo(points.slice(0, 1));
      };
      return leavingFocus(make("button", { type: "button", className: "small", title: "Show me", onclick }, text));
    });
    byId("hints").replaceChildren(...buttons);
  }

  #wireSliders() {
    const { picture } = this.editor;
    const scrubber = this.#scrubber;
    scrubber.addEventListener("input", () => picture.scrubTo(scrubber.valueAsNumber));
    // It springs back, so that nobody goes on working with the wrong frame in view.
    scrubber.addEventListener("blur", () => picture.scrubTo(0));
    // After the mouse has used a slider, the arrow keys belong to the points again.
    const tone = byId("tone", HTMLFormElement);
    for (const control of [scrubber, tone]) {
      control.addEventListener("pointerup", (event) => {
        setTimeout(() => {
          if (event.target instanceof HTMLElement) event.target.blur();
          picture.scrubTo(0);
        });
      });
    }
    const adjust = () => {
      const [brightness, contrast, gamma] = [...tone.querySelectorAll("input")].map((slider) => slider.valueAsNumber);
      picture.adjust({ brightness, contrast, gamma });
    };
    tone.addEventListener("input", adjust);
    tone.addEventListener("reset", () => setTimeout(adjust));
  }

  #wireUnusable() {
    const dialog = byId("unusable", HTMLDialogElement);
    const form = byId("unusable-form", HTMLFormElement);
    form.addEventListener("submit", ({ submitter }) => {
      const unusable = (submitter instanceof HTMLButtonElement && submitter.value) || byId("unusable-reason", HTMLInputElement).value.trim();
      this.editor.commit({ ...this.editor.answer, unusable });
    });
    byId("unusable-cancel").addEventListener("click", () => dialog.close());
    dialog.addEventListener("close", () => form.reset());
  }
}
