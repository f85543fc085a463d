/** What the server found in the recording: its doubts, the checks and the kinematics. */

import { byId, make, setText } from "../shared/dom.js";

/**
 * @param {import("./list.js").Motion} motion
 * @param {number} proposed how many key frames wait
 */
export function showFindings({ pending, signal, doubts, confirmed, checks, kinematics, repetitions, failure }, proposed) {
  const unsure = doubts.length > 0 && !confirmed;
  const notes = [...new Set([failure, ...(unsure ? doubts : []), ...checks.map(([, explanation]) => explanation)])].filter(Boolean);
  byId("notes").replaceChildren(...notes.map((text) => make("li", {}, text)));
  byId("notes").hidden = !notes.length;
  byId("working").hidden = !pending;
  byId("accept").hidden = !proposed && !(unsure && repetitions.length);
  setText(byId("accept-label"), proposed ? `Accept all ${proposed} frames` : "The repetitions are right");
  byId("movement").hidden = !signal;
  setText(byId("signal"), `${signal}: ${repetitions.length} repetition${repetitions.length === 1 ? "" : "s"}`);
  byId("kinematics").replaceChildren(...kinematics.map(([name, value]) => make("span", {}, `${name} `, make("b", {}, value))));
}
