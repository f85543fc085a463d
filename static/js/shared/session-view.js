/** Keeps templates/tools/base.html in step with a session: the header, and the covers for waiting and the end. */

import { ApiError } from "./api.js";
import { byId, setText } from "./dom.js";
import { saveState } from "./save-state.js";

/** @typedef {import("./session.js").Session<any>} Session */

/** @param {Session} session */
function showPlace({ current, done, staysOnSubmit }) {
  const progress = byId("progress", HTMLProgressElement);
  if (current) {
    const { task, place, state, calibration, mirrored } = current;
    progress.max = place.total;
    setText(byId("task"), task?.name ?? "");
    setText(byId("place"), `${place.position} of ${place.total}`);
    setText(byId("item-state"), { open: "", submitted: "Submitted", locked: "Locked" }[state]);
    setText(byId("submit-label"), state !== "open" ? "Next" : staysOnSubmit ? "Submit and compare" : "Submit and next");
    byId("calibration").hidden = !calibration;
    byId("mirrored").hidden = !mirrored;
  }
  progress.value = done;
  setText(byId("done"), `${done} done`);
}

/** @param {Session} session */
function showWaiting({ current, finished, failure, hasNext }) {
  const signedOut = failure instanceof ApiError && failure.signedOut;
  const trouble = signedOut ? "You are signed out." : `This item cannot be loaded yet. ${failure?.message} Trying again…`;
  byId("waiting").hidden = current !== null || finished;
  setText(byId("waiting-text"), failure ? trouble : "Loading…");
  byId("waiting-sign-in").hidden = !signedOut;
  byId("waiting-skip").hidden = signedOut || !hasNext;
}

/** @param {Session} session */
function showEnd({ finished, outbox }) {
  const thanks = byId("finished-saved");
  const wasOver = !thanks.hidden;
  const isOver = finished && saveState(outbox) === "saved";
  byId("tool").inert = finished;
  byId("finished").hidden = !finished;
  byId("finished-unsaved").hidden = isOver;
  thanks.hidden = !isOver;
  if (isOver && !wasOver) thanks.querySelector("a")?.focus();
}

/** @param {Session} session */
export function showSession(session) {
  document.body.dataset.assignment = session.current?.id ?? "";
  showPlace(session);
  showWaiting(session);
  showEnd(session);
}
