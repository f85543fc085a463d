/** Mouse, trackpad, pen and touch on the stage: finds what is under the pointer, and starts the gesture for it. */

import { holdsAll, union, without } from "./answer.js";
import { ALL_POINTS, partOf } from "./face-model.js";
import { between, boxHolds, clamp, distance, minus, nearestOn } from "./geometry.js";
import { lassoing, moving, panning, transforming } from "./gestures.js";
import { selectionBox } from "./selection-box.js";

/**
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {{kind: "point" | "contour", index: number} | {kind: "turn" | "scale", middle: Point} | {kind: "box" | "nothing"}} Hit
 */

/** In CSS pixels: how near counts as on a point, and how far a press may wander and still be a click. */
const FINE = { reach: 12, wander: 2 };
const FINGER = { reach: 24, wander: 6 };
/** Points this close on the stage look like one. */
const STACKED_PX = 3;

export class Pointer {
  /** The pointers that are down. @type {Map<number, Point>} */
  #places = new Map();
  /** @type {{id: number, type: string, from: Point, hit: Hit, shift: boolean, gesture?: import("./gestures.js").Gesture} | null} */
  #press = null;

  /**
   * @param {HTMLElement} surface
   * @param {import("./editor.js").Editor} editor
   */
  constructor(surface, editor) {
    this.surface = surface;
    this.editor = editor;
    surface.addEventListener("pointerdown", (event) => this.#down(event));
    surface.addEventListener("pointermove", (event) => this.#move(event));
    surface.addEventListener("pointerup", (event) => this.#up(event));
    // This follows a cancelled pointer too.
    surface.addEventListener("lostpointercapture", (event) => {
      this.#places.delete(event.pointerId);
      if (event.pointerId === this.#press?.id) this.cancel();
    });
    surface.addEventListener("pointerleave", () => this.#hover({ kind: "nothing" }));
    surface.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  get dragging() {
    return Boolean(this.#press?.gesture);
  }

  /** Ends a drag and leaves the answer as it was before. */
  cancel() {
    this.#press = null;
    this.editor.preview = this.editor.magnified = this.editor.lasso = null;
    this.editor.changed();
  }

  /**
   * @param {MouseEvent} event
   * @returns {Point}
   */
  #placeOf(event) {
    const { left, top } = this.surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * @param {PointerEvent} event
   * @returns {Hit}
   */
  #hit(event) {
    const { answer, view, model, selection } = this.editor;
    const place = this.#placeOf(event);
    const { reach } = event.pointerType === "touch" ? FINGER : FINE;
    const places = answer.points.map((point) => view.toStage(point));
    const gaps = ALL_POINTS.map((index) => distance(places[index], place) - (selection.includes(index) ? 1 : 0));
    const gap = Math.min(...gaps);
    const frame = selectionBox(this.editor);
    const isNearest = (/** @type {Point} */ handle) => distance(handle, place) < Math.min(gap, reach);
    if (frame && isNearest(frame.knob)) return { kind: "turn", middle: frame.middle };
    if (frame?.corners.some(isNearest)) return { kind: "scale", middle: frame.middle };
    if (gap < reach) return { kind: "point", index: gaps.indexOf(gap) };

    const lineGaps = model.contours.map((contour) => nearestOn(contour.map((index) => places[index]), place).gap);
    const lineGap = Math.min(...lineGaps);
    if (lineGap < reach / 2) return { kind: "contour", index: model.contours[lineGaps.indexOf(lineGap)][0] };
    return { kind: frame && boxHolds(frame.box, place) ? "box" : "nothing" };
  }

  /** @param {PointerEvent} event */
  #down(event) {
    // A hand that rests on the screen while the pen works is no second finger.
    if (event.pointerType === "touch" && this.#press && this.#press.type !== "touch") return;
    if (event.pointerType !== "touch") this.#places.clear();
    this.cancel();
    this.surface.setPointerCapture(event.pointerId);
    const from = this.#placeOf(event);
    this.#places.set(event.pointerId, from);
    if (this.#places.size > 1) return;
    // A press on a neighbouring frame only returns to the key frame, so that no point is placed by the wrong picture.
    const grabs = event.button === 0 && !this.editor.picture.offset && !this.editor.switches.hidden;
    this.#press = { id: event.pointerId, type: event.pointerType, from, hit: grabs ? this.#hit(event) : { kind: "nothing" }, shift: event.shiftKey };
    this.editor.picture.scrubTo(0);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const place = this.#placeOf(event);
    const last = this.#places.get(event.pointerId);
    if (!last) return this.#places.size ? undefined : this.#hover(this.#hit(event));
    this.#places.set(event.pointerId, place);
    const press = this.#press;
    if (press) {
      const { wander } = press.type === "touch" ? FINGER : FINE;
      if (!press.gesture && distance(place, press.from) < wander) return;
      press.gesture ??= this.#gestureFor(press.hit, press.from, place, press.shift);
      press.gesture.move(place, event.shiftKey);
    } else if (this.#places.size === 2) {
      const [[, other]] = [...this.#places].filter(([id]) => id !== event.pointerId);
      const [before, after] = [between(last, other, 0.5), between(place, other, 0.5)];
      this.editor.view.zoomBy(Math.max(distance(place, other), 1) / Math.max(distance(last, other), 1), before);
      this.editor.view.panBy(minus(after, before));
    }
    this.editor.changed();
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const press = this.#press;
    if (press?.id !== event.pointerId) return;
    if (press.gesture) press.gesture.finish?.();
    else if (event.button === 0) this.#click(press.hit, press.shift);
    this.cancel();
  }

  /**
   * @param {Hit} hit
   * @param {Point} from
   * @param {Point} to
   * @param {boolean} shift
   */
  #gestureFor(hit, from, to, shift) {
    const { editor } = this;
    if (editor.switches.lasso || (shift && hit.kind !== "point")) return lassoing(editor, from);
    if (!editor.editable) return panning(editor, from);
    if (hit.kind === "turn" || hit.kind === "scale") return transforming(editor, from, hit.middle, hit.kind);
    if (hit.kind === "point") {
      let held = hit.index;
      // On closed lids or lips, pulling up takes the upper point and pulling down the lower.
      const pair = editor.model.facing.find((points) => holdsAll(this.#stackAt(hit.index), points));
      if (pair && !editor.selection.includes(held)) held = pair[Number(to[1] > from[1])];
      if (!editor.selection.includes(held)) editor.select([held]);
      editor.hovered = null;
      return moving(editor, from, held);
    }
    const frame = selectionBox(editor);
    return hit.kind !== "nothing" && frame && boxHolds(frame.box, from) ? moving(editor, from, null) : panning(editor, from);
  }

  /** @param {number} index */
  #stackAt(index) {
    const { answer, view } = this.editor;
    return ALL_POINTS.filter((other) => distance(answer.points[other], answer.points[index]) * view.zoom < STACKED_PX);
  }

  /**
   * @param {Hit} hit
   * @param {boolean} shift
   */
  #click(hit, shift) {
    const { editor } = this;
    const { selection } = editor;
    /** @type {number[]} */
    let chosen = [];
    if (hit.kind === "contour") chosen = partOf(editor.model, hit.index).points;
    if (hit.kind === "point") {
      // Clicking again reaches the point underneath.
      const stack = !shift && selection.length === 1 && selection[0] === hit.index ? this.#stackAt(hit.index) : [hit.index];
      chosen = [stack[(stack.indexOf(hit.index) + 1) % stack.length]];
    }
    if (shift) chosen = holdsAll(selection, chosen) ? without(selection, chosen) : union(selection, chosen);
    editor.hovered = null;
    editor.select(chosen);
  }

  /** @param {Hit} hit */
  #hover(hit) {
    this.surface.dataset.over = hit.kind;
    const hovered = hit.kind === "point" ? hit.index : null;
    if (hovered === this.editor.hovered) return;
    this.editor.hovered = hovered;
    this.editor.changed();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
    // A pinch on a trackpad arrives as a slow wheel with Ctrl held.
    const doublings = clamp(-pixels / (event.ctrlKey ? 70 : 300), -0.5, 0.5);
    this.editor.view.zoomBy(2 ** doublings, this.#placeOf(event));
    this.editor.changed();
  }
}
