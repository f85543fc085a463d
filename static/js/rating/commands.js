/** The rating tool's rows of the command table. */

import { announce } from "./form.js";

/**
 * @param {import("./form.js").Form} form
 * @param {import("../shared/session.js").Session<import("../shared/player-clip.js").Clip>} session
 * @param {{hold: () => void, isHeld: () => boolean}} doublePress
 * @returns {Record<string, import("../shared/commands.js").Command>}
 */
export function ratingCommands(form, session, doublePress) {
  const { levels } = form.sheet.scale;
  const editing = { group: "Rating", enabled: () => session.editable };
  const scoring = { group: "Rating", enabled: () => session.editable && form.scorable };
  const looking = { group: "Rating", enabled: () => session.current !== null };
  /** @param {number} by */
  const move = (by) => ({ ...looking, repeats: true, run: () => form.moveTo(form.sheet.cursor + by) });
  /** @param {"undo" | "redo"} direction */
  const travel = (direction) => {
    form.edit(() => form.sheet[direction]());
    form.moveTo(form.sheet.cursor);
    announce(direction === "undo" ? "Undone" : "Redone");
  };
  const submitting = {
    group: "Your list",
    enabled: () => session.current !== null && !doublePress.isHeld(),
    run: () => {
      if (session.editable && !form.sheet.complete) return form.showWhatIsMissing();
      doublePress.hold();
      if (session.editable) session.submit(form.sheet.answer);
      else session.next();
    },
  };

  return {
    score: {
      ...scoring,
      label: "Score the marked aspect",
      keys: [..."0123456789"],
      shownAs: `${levels[0]}–${levels.at(-1)}`,
      run: (key) => form.score(Number(key)),
    },
    previousAspect: { ...move(-1), label: "Previous aspect", keys: ["ArrowUp"] },
    nextAspect: { ...move(1), label: "Next aspect", keys: ["ArrowDown"] },
    clear: {
      ...scoring,
      label: "Clear the aspect",
      keys: ["Delete"],
      run: () => form.edit(() => form.sheet.mark(form.sheet.cursor, null)),
    },
    cannotRate: { ...scoring, label: "Cannot rate the aspect", keys: ["x"], run: () => form.askWhyNot() },
    unusable: { ...editing, label: "Cannot rate the recording", keys: ["u"], run: () => form.toggleUnusable() },
    comment: { ...editing, label: "Write a comment", keys: ["c"], run: () => form.comment.focus() },
    leaveField: {
      ...looking,
      label: "Stop typing",
      keys: ["Escape"],
      whileTyping: true,
      run: () => form.moveTo(form.sheet.cursor),
    },
    undo: {
      group: "Rating",
      label: "Undo",
      keys: ["Mod+z", "Backspace"],
      enabled: () => session.editable && form.sheet.canUndo,
      run: () => travel("undo"),
    },
    redo: {
      group: "Rating",
      label: "Redo",
      keys: ["Mod+Shift+z", "Mod+y"],
      enabled: () => session.editable && form.sheet.canRedo,
      run: () => travel("redo"),
    },
    submit: { ...submitting, label: "Submit and go on", keys: ["Enter"], singleClick: true },
    submitFromField: { ...submitting, label: "The same, while typing", keys: ["Mod+Enter"], whileTyping: true },
    previous: {
      group: "Your list",
      label: "Previous recording",
      keys: ["PageUp", "p"],
      enabled: () => session.hasPrevious,
      run: () => session.previous(),
    },
    skip: {
      group: "Your list",
      label: "Skip for now",
      keys: ["PageDown", "n"],
      singleClick: true,
      enabled: () => Boolean(session.current?.next),
      run: () => session.next(),
    },
  };
}
