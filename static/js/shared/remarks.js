/** A reviewer's comments, shown above the work that was sent back. */

import { byId, leavingFocus, make } from "./dom.js";

/** @typedef {{text: string, point: number | null, frame_index: number | null}} Remark */

/** @param {Omit<Remark, "text">} pin */
export function pinName({ point, frame_index }) {
  return point !== null ? `Point ${point}` : frame_index !== null ? `Frame ${frame_index}` : "";
}

/**
 * @param {string} lead
 * @param {Remark} remark
 * @param {(remark: Remark) => void} reveal
 */
export function remarkLine(lead, remark, reveal) {
  const name = pinName(remark);
  const pin = name && leavingFocus(make("button", { type: "button", className: "small", title: "Show me", onclick: () => reveal(remark) }, name));
  return make("p", {}, make("b", {}, lead), pin, make("span", {}, remark.text));
}

/**
 * Opens the work at the first comment that is pinned.
 * @param {Remark[]} remarks
 * @param {(remark: Remark) => void} reveal
 */
export function showRemarks(remarks, reveal) {
  byId("remarks").replaceChildren(...remarks.map((remark) => remarkLine("Sent back by a reviewer", remark, reveal)));
  const pinned = remarks.find(pinName);
  if (pinned) reveal(pinned);
}
