/** The words around the timeline: what is selected, what is left to do, and the questions before submitting. */

import { byId, setText } from "../shared/dom.js";
import { GRADES, isSuggestion } from "./editor.js";
import { capitalised } from "./paint.js";
import { clock } from "./rows.js";

const SIDE_NAMES = { both: "Both brows", right: "Right brow", left: "Left brow" };

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} seconds */
const lasting = (seconds) => (seconds < 60 ? `${Math.max(seconds, 0.1).toFixed(1)} s` : `${clock(seconds)} min`);

export class Panel {
  #slider = byId("grades", HTMLInputElement);
  #unfinished = byId("unfinished", HTMLDialogElement);
  #unusable = byId("unusable", HTMLDialogElement);
  #reason = byId("unusable-reason", HTMLInputElement);

  /** @param {import("./tool.js").TimelineTool} tool */
  constructor(tool) {
    this.tool = tool;
    this.#slider.addEventListener("input", () => tool.editor.showGrades(this.#slider.valueAsNumber));
    // After a drag, the arrow keys go back to their jobs in the tool.
    this.#slider.addEventListener("pointerup", () => this.#slider.blur());
    byId("submit-anyway").addEventListener("click", () => tool.session.submit(tool.answer));
    byId("unusable-cancel").addEventListener("click", () => this.#unusable.close());
    this.#unusable.addEventListener("submit", () => {
      tool.editor.judge({ unusable: this.#reason.value.trim() });
      this.submit();
    });
  }

  /** @param {string} text */
  say(text) {
    setText(byId("message"), text);
  }

  askWhyUnusable() {
    this.tool.player.pause();
    this.#reason.value = "";
    this.#unusable.showModal();
  }

  submit() {
    const { session, editor, watched, player } = this.tool;
    const { intervals, no_events, unusable } = editor.marks;
    if (session.current?.state !== "open") return void session.submit(this.tool.answer);
    if (!intervals.length && !no_events && !unusable) return this.say("Mark an event, or choose “Watched, no events”.");
    const { waiting } = editor;
    const left = [
      waiting.length ? `${counted(waiting.length, "suggestion")} not accepted or rejected. Only what you accept counts.` : "",
      watched.gaps.length && !session.current.review ? `${lasting(watched.unwatchedS)} not watched.` : "",
    ];
    if (unusable || !left.some(Boolean)) return void session.submit(this.tool.answer);
    player.pause();
    setText(byId("unfinished-suggestions"), left[0]);
    setText(byId("unfinished-watching"), left[1]);
    this.#unfinished.showModal();
  }

  show() {
    const { editor, media, session } = this.tool;
    if (!media) return;
    const { events, waiting, gradesShown } = editor;
    const suggested = media.work.suggestions !== null;
    for (const element of document.querySelectorAll(".with-suggestions")) element.toggleAttribute("hidden", !suggested);
    byId("grades-choice").hidden = !suggested || Boolean(session.current?.review);
    this.#slider.valueAsNumber = gradesShown;
    const grades = ["none", "A"][gradesShown] ?? `A to ${GRADES[gradesShown - 1]}`;
    setText(byId("grades-shown"), (this.#slider.ariaValueText = grades));
    setText(byId("counts"), counted(events.length, "event") + (suggested ? `, ${counted(waiting.length, "suggestion")} left` : ""));
    this.#showSelected();
    this.showWatched();
  }

  showWatched() {
    const { unwatchedS } = this.tool.watched;
    setText(byId("unwatched"), unwatchedS ? `${lasting(unwatchedS)} not watched` : "All watched");
    byId("unwatched").classList.toggle("all", !unwatchedS);
  }

  #showSelected() {
    const { editor, player, session } = this.tool;
    const item = editor.selected;
    byId("selection").hidden = !item;
    byId("advice").hidden = item !== null;
    setText(byId("advice-text"), this.#advice());
    if (!item) return setText(byId("announcement"), "");
    const { start_frame, end_frame, label, side } = item;
    const suggested = isSuggestion(item);
    // In a review, the grade is the letter of the answer that has it.
    const graded = session.current?.review ? "from answer" : "class";
    const status = !suggested ? "Your event" : `${editor.marks.rejected.includes(item.number) ? "Rejected" : "Suggestion"}, ${graded} ${item.grade}`;
    const seconds = player.times[end_frame + 1] - player.times[start_frame];
    setText(byId("selection-status"), `${status} · ${seconds.toFixed(2)} s`);
    setText(byId("selection-type"), capitalised(label));
    setText(byId("selection-side"), SIDE_NAMES[side]);
    setText(byId("selection-start"), String(start_frame));
    setText(byId("selection-end"), String(end_frame));
    setText(byId("accept-label"), suggested ? "Accept" : "Keep");
    setText(byId("reject-label"), suggested ? "Reject" : "Delete");
    byId("selection-type").dataset.label = label;
    setText(byId("announcement"), `${status}: ${label}, ${SIDE_NAMES[side].toLowerCase()}, frames ${start_frame} to ${end_frame}`);
  }

  #advice() {
    const { editor, session, watched } = this.tool;
    if (!session.editable) return "This work is locked and can no longer be changed.";
    if (editor.marks.unusable) return `Cannot be judged: ${editor.marks.unusable}`;
    if (session.current?.review) {
      return editor.waiting.length ? "Dashed boxes are events on which the answers differ. Accept or reject each." : "The brow rows hold your decision. Submit when you are content.";
    }
    if (editor.waiting.length) return "Dashed boxes are suggestions. Each counts only once you accept it.";
    if (!watched.gaps.length && (editor.events.length || editor.marks.no_events)) return "Nothing is left to check. Submit when you are content.";
    if (!watched.gaps.length) return "You have watched it all. Mark what you saw, or choose “Watched, no events”.";
    if (editor.suggestions.length) return "No suggestion is left. Watch the rest for movements that were missed, and hold R or F while one lasts.";
    return "Watch the recording. To mark a movement, drag along the brow rows, or go to its first frame and press R for a raise or F for a frown.";
  }
}
