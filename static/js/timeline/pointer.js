/** The mouse, pen or finger on the timeline. Only the edges of what is selected can be dragged, so nothing moves by accident. */

import { laneOf } from "./bars.js";

/**
 * @typedef {import("./tool.js").TimelineTool} Tool
 * @typedef {(x: number) => void} Drag
 */

const GRIP_PX = 7;
const CLICK_PX = 4;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Tool} tool
 * @param {(x: number, y: number) => Drag} press
 */
function onDrag(canvas, tool, press) {
  canvas.addEventListener("pointerdown", (down) => {
    if (down.button || !down.isPrimary || !tool.media) return;
    const { left, top } = canvas.getBoundingClientRect();
    const { history } = tool.editor;
    const ended = new AbortController();
    const { signal } = ended;
    let moved = false;
    tool.dragging = true;
    const drag = press(down.clientX - left, down.clientY - top);
    /** @param {PointerEvent} event */
    const move = ({ clientX, pointerId }) => {
      // Another recording, or another tab's answer, may have come up under the pointer.
      if (pointerId !== down.pointerId || tool.editor.history !== history || !tool.media) return;
      moved ||= Math.abs(clientX - down.clientX) >= CLICK_PX;
      if (moved) tool.attempt(() => drag(clientX - left));
    };
    const end = () => {
      ended.abort();
      tool.dragging = false;
    };
    canvas.setPointerCapture(down.pointerId);
    canvas.addEventListener("pointermove", move, { signal });
    for (const type of ["pointerup", "pointercancel", "lostpointercapture"]) canvas.addEventListener(type, end, { signal });
  });
}

/** A click or a drag goes to that frame. @param {HTMLCanvasElement} canvas @param {Tool} tool */
export function scrubOn(canvas, tool) {
  onDrag(canvas, tool, (x) => scrub(tool, x));
}

/** @param {Tool} tool @param {number} x @returns {Drag} */
function scrub({ player, timeline }, x) {
  /** @type {Drag} */
  const seek = (to) => player.seek(timeline.view.frameAt(to));
  seek(x);
  return seek;
}

/** On the whole recording, it brings the view along. @param {HTMLCanvasElement} canvas @param {Tool} tool */
export function travelOn(canvas, tool) {
  const { view, wholeView } = tool.timeline;
  /** @type {Drag} */
  const go = (x) => {
    view.set(wholeView.timeAt(x) - view.spanS / 2);
    tool.player.seek(wholeView.frameAt(x));
  };
  onDrag(canvas, tool, (x) => {
    go(x);
    return go;
  });
}

/** @param {HTMLCanvasElement} canvas @param {Tool} tool */
export function editOn(canvas, tool) {
  const { editor, player, timeline } = tool;
  const { view } = timeline;

  /** How far the point lies beside the bar, or Infinity off its lane. @param {import("./intervals.js").Interval} item @param {number} x @param {number} y */
  const distance = (item, x, y) => {
    const { top, height } = laneOf(item.side, canvas.clientHeight);
    if (y < top - 2 || y > top + height + 2) return Infinity;
    return Math.max(0, view.xOf(item.start_frame) - x, x - view.xOf(item.end_frame + 1));
  };

  /** @param {number} x @param {number} y */
  const edgeAt = (x, y) => {
    const item = editor.selected;
    if (!item || !tool.session.editable || distance(item, x, y) > GRIP_PX) return null;
    const [toStart, toEnd] = [Math.abs(view.xOf(item.start_frame) - x), Math.abs(view.xOf(item.end_frame + 1) - x)];
    if (Math.min(toStart, toEnd) > GRIP_PX) return null;
    return toStart < toEnd ? "start_frame" : "end_frame";
  };

  /** @param {number} x @param {number} y */
  const itemAt = (x, y) => {
    const near = [...editor.events, ...editor.waiting, ...editor.dismissed].filter((item) => distance(item, x, y) <= 2);
    return near.find((item) => !distance(item, x, y)) ?? near[0] ?? null;
  };

  /** @param {import("./intervals.js").Edge} edge @param {number} x @param {string} series @returns {Drag} */
  const dragEdge = (edge, x, series) => {
    const past = Number(edge === "end_frame");
    const frame = editor.selected?.[edge] ?? 0;
    const offset = view.xOf(frame + past) - x;
    player.seek(frame);
    return (to) => {
      if (editor.selected) player.seek(editor.moveEdge(editor.selected, edge, view.boundaryAt(to + offset) - past, series));
    };
  };

  /** @param {number} from @param {string} series @returns {Drag} */
  const dragNew = (from, series) => (to) => {
    const frame = view.frameAt(to);
    if (!editor.selected) editor.create(tool.lastLabel, from, frame, series);
    const ends = /** @type {const} */ ([["start_frame", Math.min(from, frame)], ["end_frame", Math.max(from, frame)]]);
    for (const [edge, at] of ends) if (editor.selected) editor.moveEdge(editor.selected, edge, at, series);
    player.seek(frame);
  };

  onDrag(canvas, tool, (x, y) => {
    const series = crypto.randomUUID();
    const edge = edgeAt(x, y);
    if (edge) return dragEdge(edge, x, series);
    editor.select(itemAt(x, y));
    const seek = scrub(tool, x);
    return editor.selected || !tool.session.editable ? seek : dragNew(view.frameAt(x), series);
  });
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, buttons }) => {
    if (!buttons) canvas.style.cursor = edgeAt(x, y) ? "ew-resize" : itemAt(x, y) ? "pointer" : "crosshair";
  });
}
