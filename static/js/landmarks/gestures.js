/** What a drag can do. Each gesture is made when the drag starts, and is told where the pointer goes. */

import { mapped, placed, union, withPlaces } from "./answer.js";
import { slid, slideTowards } from "./contours.js";
import { ALL_POINTS } from "./face-model.js";
import { angleOf, clamp, distance, encloses, minus, plus, times, turned } from "./geometry.js";

/**
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {object} Gesture
 * @property {(place: Point, shift: boolean) => void} move `place` is on the stage
 * @property {() => void} [finish]
 */

/**
 * Previews an edit as the pointer moves, and commits it as one step.
 * @param {Editor} editor
 * @param {(before: import("./answer.js").Answer, at: Point, shift: boolean) => import("./answer.js").Answer} edit
 *   `at` is in the picture, so that zooming during a drag does no harm
 * @returns {Gesture}
 */
function editing(editor, edit) {
  const before = editor.answer;
  return {
    move: (place, shift) => (editor.preview = edit(before, editor.view.toPicture(place), shift)),
    finish: () => editor.commit(editor.answer),
  };
}

/**
 * Moves the selection. The rest of the face follows a single point; several points move alone.
 * @param {Editor} editor
 * @param {Point} from on the stage
 * @param {number | null} held the point under the pointer
 */
export function moving(editor, from, held) {
  const { model, selection, switches } = editor;
  const origin = editor.view.toPicture(from);
  editor.magnified = held;
  return editing(editor, (before, at, shift) => {
    const pull = minus(at, origin);
    if (held !== null) {
      const { points, pinned, unplaceable } = before;
      const target = plus(points[held], pull);
      if (switches.slide) return withPlaces(before, slid(model, points, selection, slideTowards(model, points, held, target)));
      // Where an unplaceable point is put says nothing about the others.
      if (selection.length === 1 && switches.refit && !shift && !unplaceable.includes(held)) {
        return placed(before, editor.refit.dragged(points, pinned, held, target), selection);
      }
    }
    return mapped(before, selection, (point) => plus(point, pull));
  });
}

/**
 * @param {import("./answer.js").Answer} answer
 * @param {number[]} indices
 * @param {Point} pivot
 * @param {number} angle clockwise, in radians
 * @param {number} factor
 */
export function transformed(answer, indices, pivot, angle, factor) {
  return mapped(answer, indices, (point) => plus(pivot, times(turned(minus(point, pivot), angle), factor)));
}

/**
 * @param {Editor} editor
 * @param {Point} from on the stage
 * @param {Point} middle of the selection, on the stage
 * @param {"turn" | "scale"} kind
 */
export function transforming(editor, from, middle, kind) {
  const [origin, pivot] = [from, middle].map((place) => editor.view.toPicture(place));
  return editing(editor, (before, at) => {
    const angle = kind === "turn" ? angleOf(minus(at, pivot)) - angleOf(minus(origin, pivot)) : 0;
    const factor = kind === "scale" ? clamp(distance(at, pivot) / distance(origin, pivot), 0.1, 10) : 1;
    return transformed(before, editor.selection, pivot, angle, factor);
  });
}

/**
 * @param {Editor} editor
 * @param {Point} from
 * @returns {Gesture}
 */
export function lassoing(editor, from) {
  const path = (editor.lasso = [from]);
  return {
    move: (place) => path.push(place),
    finish() {
      const caught = ALL_POINTS.filter((index) => encloses(path, editor.view.toStage(editor.answer.points[index])));
      editor.select(editor.switches.lasso ? caught : union(editor.selection, caught));
      editor.switches.lasso = false;
    },
  };
}

/**
 * @param {Editor} editor
 * @param {Point} from
 * @returns {Gesture}
 */
export function panning({ view }, from) {
  const held = view.toPicture(from);
  return { move: (place) => view.panBy(minus(place, view.toStage(held))) };
}
