/** The rating tool's rows of the command table. */

import { listCommands } from "../shared/list-commands.js";
import { announce } from "./form.js";

/**
 * @param {import("./form.js").Form} form
 * @param {import("../shared/session.js").Session<import("../shared/player-clip.js").Clip>} session
 * @returns {Record<string, import("../shared/commands.js").Command>}
 */
export function ratingCommands(form, session) {
  const { levels } = form.sheet.scale;
  const editing = { group: "Rating", enabled: () => session.editable };
  const scoring = { group: "Rating", enabled: () => session.editable && form.scorable };
  const looking = { group: "Rating", enabled: () => session.current !== null };
  /** @param {number} by */
  const move = (by) => ({ ...looking, repeats: true, run: () => form.moveTo(form.sheet.cursor + by) });
  /** @param {"undo" | "redo"} direction */
  const travel = (direction) => {
    form.edit(() => form.sheet.history[direction]());
    form.moveTo(form.sheet.cursor);
    announce(direction === "undo" ? "Undone" : "Redone");
  };
  const list = listCommands(session, {
    submit: () => (session.editable && !form.sheet.complete ? form.showWhatIsMissing() : session.submit(form.sheet.answer)),
  });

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
      enabled: () => session.editable && form.sheet.history.past.length > 0,
      run: () => travel("undo"),
    },
    redo: {
      group: "Rating",
      label: "Redo",
      keys: ["Mod+Shift+z", "Mod+y"],
      enabled: () => session.editable && form.sheet.history.future.length > 0,
      run: () => travel("redo"),
    },
    ...list,
    submitFromField: { ...list.submit, label: "Submit while typing", keys: ["Mod+Enter"], whileTyping: true },
  };
}
