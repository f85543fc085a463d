/** Intervals as bars on two lanes, one for each brow. */

import { BROWS } from "./intervals.js";
import { INK, capitalised, caption, colourOf, extent, fillStretches } from "./paint.js";

/**
 * @typedef {import("./intervals.js").Interval} Interval
 * @typedef {object} Bars
 * @property {Interval[]} events solid
 * @property {(Interval & {grade?: string})[]} [waiting] outlined
 * @property {Interval[]} [dismissed] a faint line
 * @property {Interval | null} [selected]
 * @property {number[][]} [unseen]
 * @property {boolean} [wordless]
 */

const NARROW_PX = 6;
const GAP_PX = 2;

/** @param {import("./intervals.js").Side} side @param {number} rowHeight */
export function laneOf(side, rowHeight) {
  const top = side === BROWS[1] ? rowHeight / 2 : 0;
  return { top: top + GAP_PX, height: (side === "both" ? rowHeight : rowHeight / 2) - 2 * GAP_PX };
}

/**
 * @param {import("./timeline.js").Surface} surface
 * @param {Bars} bars
 */
export function drawBars(surface, { events, waiting = [], dismissed = [], selected = null, unseen = [], wordless }) {
  const { pen, view, width, height: rowHeight } = surface;
  /**
   * @template {Interval} T
   * @param {T[]} intervals
   * @param {(box: {left: number, top: number, width: number, height: number}, interval: T) => void} draw
   */
  const each = (intervals, draw) => {
    for (const interval of intervals) {
      const across = extent(view, interval.start_frame, interval.end_frame);
      if (!across) continue;
      const { top, height } = laneOf(interval.side, rowHeight);
      draw({ left: across.left, width: across.width, top, height }, interval);
    }
  };
  pen.fillStyle = INK.line;
  pen.fillRect(0, Math.floor(rowHeight / 2), width, 1);
  fillStretches(surface, unseen, INK.unseen, { text: "Face not tracked" });

  pen.fillStyle = INK.muted;
  each(dismissed, (box) => pen.fillRect(box.left, box.top + box.height - 2, box.width, 2));
  pen.lineWidth = 1;
  pen.setLineDash([4, 3]);
  each(waiting, (box, { label, grade }) => {
    pen.fillStyle = colourOf(label) + (box.width < NARROW_PX ? "70" : "30");
    pen.fillRect(box.left, box.top, box.width, box.height);
    if (box.width < NARROW_PX) return;
    pen.strokeStyle = colourOf(label);
    pen.strokeRect(box.left + 0.5, box.top + 0.5, box.width - 1, box.height - 1);
    if (!wordless) caption(pen, `${capitalised(label)}? ${grade ?? ""}`, box, box.top + box.height / 2, INK.text);
  });
  pen.setLineDash([]);
  each(events, (box, { label }) => {
    pen.fillStyle = colourOf(label);
    // The gap tells two events apart where one ends as the next starts.
    pen.fillRect(box.left, box.top, box.width - Number(box.width >= NARROW_PX), box.height);
    if (!wordless) caption(pen, capitalised(label), box, box.top + box.height / 2, INK.dark);
  });

  pen.strokeStyle = pen.fillStyle = "#fff";
  pen.lineWidth = 2;
  each(selected ? [selected] : [], (box) => {
    pen.strokeRect(box.left, box.top, box.width, box.height);
    for (const x of [box.left, box.left + box.width]) pen.fillRect(x - 3, box.top + box.height / 2 - 6, 6, 12);
  });
}

/**
 * @param {() => Bars} bars
 * @param {{name?: string, titles?: string[]}} [options]
 * @returns {import("./timeline.js").Row}
 */
export function barsRow(bars, { name = "bars", titles = ["Right brow", "Left brow"] } = {}) {
  return { name, titles, shows: () => Object.values(bars()), draw: (surface) => drawBars(surface, bars()) };
}
