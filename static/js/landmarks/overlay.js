/** Draws what lies over the picture: contours, points, handles and the loupe. */

import { ALL_POINTS } from "./face-model.js";
import { clamp, minus, spreadOf } from "./geometry.js";
import { outsidePicture } from "./plausibility.js";
import { selectionBox } from "./selection-box.js";
import { View } from "./view.js";

/**
 * @typedef {import("./geometry.js").Point} Point
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {CanvasRenderingContext2D} Context
 */

/** From Okabe and Ito's palette for colour-blind readers. Every state has a shape of its own as well. */
const COLOURS = { free: "#56b4e9", pinned: "#f0e442", colleague: "#cc79a7", outside: "#e69f00", chosen: "#fff", edge: "#000a" };
const LOUPE = { radius: 76, power: 3, gap: 44 };

/**
 * Strokes the current path with a dark edge, which keeps it visible on any skin.
 * @param {Context} context
 * @param {string} colour
 * @param {number} width
 */
function stroke(context, colour, width) {
  Object.assign(context, { strokeStyle: COLOURS.edge, lineWidth: width + 1.5 }).stroke();
  Object.assign(context, { strokeStyle: colour, lineWidth: width }).stroke();
}

/**
 * @param {Context} context
 * @param {Point[]} places
 */
function trace(context, places) {
  context.beginPath();
  for (const place of places) context.lineTo(...place);
}

/**
 * @param {Context} context
 * @param {Point} place
 * @param {number} radius
 */
function circle(context, place, radius) {
  context.beginPath();
  context.arc(...place, radius, 0, 2 * Math.PI);
}

/**
 * Begins the path of a point's mark, and paints it.
 * @param {Context} context
 * @param {Point} place
 * @param {{pinned: boolean, occluded: boolean, unplaceable: boolean}} state
 */
export function drawMark(context, [x, y], { pinned, occluded, unplaceable }, radius = 3) {
  const colour = pinned ? COLOURS.pinned : COLOURS.free;
  const reach = radius + 2;
  if (unplaceable) {
    trace(context, [[x - reach, y - reach], [x + reach, y + reach], [x, y], [x + reach, y - reach], [x - reach, y + reach]]);
    return stroke(context, colour, 1.5);
  }
  if (occluded) {
    trace(context, [[x - reach, y], [x, y - reach], [x + reach, y], [x, y + reach]]);
    context.closePath();
    return stroke(context, colour, 1.5);
  }
  context.beginPath();
  if (pinned) context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
  else circle(context, [x, y], radius);
  Object.assign(context, { strokeStyle: COLOURS.edge, lineWidth: 2 }).stroke();
  Object.assign(context, { fillStyle: colour }).fill();
}

/**
 * @param {Context} context
 * @param {Editor} editor
 * @param {View} view
 * @param {number | null} except the loupe has its own mark for this point
 */
function drawFace(context, editor, view, except) {
  const { answer, model, selection, guided, picture } = editor;
  const places = answer.points.map((point) => view.toStage(point));
  const faded = picture.offset || answer.unusable ? 0.35 : 1;
  const strength = (/** @type {number} */ index) => faded * (!guided || guided.points.includes(index) ? 1 : 0.35);
  const radius = clamp((spreadOf(answer.points) * view.zoom) / 70, 2, 3.25);
  const outside = outsidePicture(answer.points, picture.source);

  for (const contour of model.contours) {
    context.globalAlpha = 0.8 * strength(contour[0]);
    trace(context, contour.map((index) => places[index]));
    Object.assign(context, { strokeStyle: COLOURS.free, lineWidth: 1.25 }).stroke();
  }
  context.font = "11px system-ui, sans-serif";
  for (const index of ALL_POINTS.filter((other) => other !== except)) {
    const [x, y] = places[index];
    const [pinned, occluded, unplaceable] = [answer.pinned, answer.occluded, answer.unplaceable].map((list) => list.includes(index));
    context.globalAlpha = strength(index);
    drawMark(context, [x, y], { pinned, occluded, unplaceable }, radius);
    if (outside.includes(index)) {
      trace(context, [[x, y - 12], [x + 11, y + 7], [x - 11, y + 7], [x, y - 12]]);
      stroke(context, COLOURS.outside, 1.5);
    }
    if (selection.includes(index) || index === editor.hovered) {
      circle(context, [x, y], radius + 4.5);
      stroke(context, COLOURS.chosen, selection.includes(index) ? 1.5 : 0.75);
    }
    if (editor.switches.numbers) {
      // Lower lids and lips have theirs below, so that both can be read when they close.
      const labelY = model.facing.some(([, lower]) => lower === index) ? y + 15 : y - 6;
      Object.assign(context, { strokeStyle: COLOURS.edge, lineWidth: 3 }).strokeText(String(index), x + 6, labelY);
      Object.assign(context, { fillStyle: COLOURS.chosen }).fillText(String(index), x + 6, labelY);
    }
  }
  context.globalAlpha = 1;
}

/**
 * Each other answer's contours, and a line from each of one's own points to theirs.
 * @param {Context} context
 * @param {Editor} editor
 */
function drawOthers(context, { others, answer, model, view }) {
  for (const { answer: theirs, colour = COLOURS.colleague } of others) {
    const { points, unplaceable, unusable } = theirs;
    if (unusable) continue;
    const placed = (/** @type {number} */ index) => !unplaceable.includes(index);
    context.setLineDash([5, 4]);
    for (const contour of model.contours) {
      trace(context, contour.filter(placed).map((index) => view.toStage(points[index])));
      stroke(context, colour, 1.25);
    }
    context.setLineDash([]);
    for (const index of ALL_POINTS.filter(placed)) {
      trace(context, [view.toStage(answer.points[index]), view.toStage(points[index])]);
      stroke(context, colour, 1);
      circle(context, view.toStage(points[index]), 2.5);
      stroke(context, colour, 1.5);
    }
  }
}

/**
 * @param {Context} context
 * @param {NonNullable<ReturnType<typeof selectionBox>>} frame
 */
function drawSelectionBox(context, { box, corners, knob }) {
  context.setLineDash([4, 4]);
  trace(context, [knob, [knob[0], box.top], ...corners.slice(1), corners[0], [knob[0], box.top]]);
  stroke(context, COLOURS.chosen, 1);
  context.setLineDash([]);
  circle(context, knob, 5.5);
  for (const [x, y] of corners) context.rect(x - 4, y - 4, 8, 8);
  stroke(context, COLOURS.chosen, 1);
  Object.assign(context, { fillStyle: COLOURS.chosen }).fill();
}

/**
 * Above the dragged point, where neither finger nor pen covers it; beside it near the top edge.
 * @param {Context} context
 * @param {Editor} editor
 * @param {number} index
 */
function drawLoupe(context, editor, index) {
  const { view, answer, picture } = editor;
  const { radius, power, gap } = LOUPE;
  const [x, y] = view.toStage(answer.points[index]);
  const aside = y < 2 * radius + gap ? (x > view.width / 2 ? -1 : 1) * (radius + gap) : 0;
  /** @type {Point} */
  const centre = [clamp(x + aside, radius, view.width - radius), clamp(y - radius - gap, radius, view.height - radius)];
  const close = Object.assign(new View(), { zoom: view.zoom, centre: answer.points[index] });
  close.zoomBy(power, close.middle);
  close.panBy(minus(centre, close.middle));

  context.save();
  circle(context, centre, radius);
  context.clip();
  Object.assign(context, { fillStyle: "#000" }).fill();
  picture.draw(context, close);
  drawFace(context, editor, close, index);
  context.restore();
  circle(context, centre, radius);
  // Open in the middle, so that the very pixel stays in sight.
  for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
    context.moveTo(centre[0] + 4 * dx, centre[1] + 4 * dy);
    context.lineTo(centre[0] + 13 * dx, centre[1] + 13 * dy);
  }
  stroke(context, COLOURS.chosen, 1.25);
}

/**
 * @param {Context} context
 * @param {Editor} editor
 */
export function drawOverlay(context, editor) {
  if (editor.switches.hidden) return;
  context.lineJoin = "round";
  drawOthers(context, editor);
  drawFace(context, editor, editor.view, null);
  const frame = selectionBox(editor);
  if (frame && !editor.preview) drawSelectionBox(context, frame);
  if (editor.lasso) {
    trace(context, [...editor.lasso, editor.lasso[0]]);
    stroke(context, COLOURS.chosen, 1);
  }
  if (editor.magnified !== null && editor.switches.loupe) drawLoupe(context, editor, editor.magnified);
}
