/** The box around several selected points, on the stage: corners scale, and the knob above it turns. */

import { boxAround, middleOf } from "./geometry.js";

/** @typedef {import("./geometry.js").Point} Point */

const MARGIN_PX = 18;
const STALK_PX = 22;

/** @param {import("./editor.js").Editor} editor */
export function selectionBox({ selection, answer, view, editable }) {
  if (selection.length < 2 || !editable) return null;
  const box = boxAround(selection.map((index) => view.toStage(answer.points[index])), MARGIN_PX);
  const { left, top, right, bottom } = box;
  /** @type {Point[]} */
  const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
  const middle = middleOf(box);
  return { box, corners, middle, knob: /** @type {Point} */ ([middle[0], top - STALK_PX]) };
}
