/** The rows of the command table that lead through a person's list. A tool merges them into its own. */

/**
 * @param {import("./session.js").Session<any>} session
 * @param {{submit: () => unknown, leaving?: () => void}} tool `leaving` comes before going on without a submission
 * @returns {Record<string, import("./commands.js").Command>}
 */
export function listCommands(session, { submit, leaving }) {
  const group = "Your list";
  /** @param {"next" | "previous"} direction */
  const leave = (direction) => () => {
    leaving?.();
    session[direction]();
  };
  return {
    submit: { group, label: "Submit and next", keys: ["Enter"], singleClick: true, enabled: () => session.maySubmit, run: submit },
    previous: { group, label: "Previous", keys: ["p", "PageUp"], enabled: () => session.hasPrevious, run: leave("previous") },
    skip: { group, label: "Skip for now", keys: ["n", "PageDown"], singleClick: true, enabled: () => session.hasNext, run: leave("next") },
  };
}
