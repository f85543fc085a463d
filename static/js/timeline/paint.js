/** The timeline's colours, and what several rows draw alike. */

/** @typedef {import("./timeline.js").Surface} Surface */

export const INK = { text: "#ededed", muted: "#ababab", line: "#3a3a3a", dark: "#101010", unwatched: "#f0c566", unseen: "#4a4a4a", sound: "#8a8a8a" };

/** Blue and orange stay apart for colour-blind eyes. @param {string} label */
export function colourOf(label) {
  return label === "frown" ? "#f2995a" : "#6cb8f0";
}

/** @param {string} word */
export function capitalised(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/**
 * Where these frames lie, at least a pixel wide and cut a little outside the canvas; null if out of sight.
 * @param {import("./view.js").View} view
 * @param {number} first
 * @param {number} last
 */
export function extent(view, first, last) {
  const [from, to] = [view.xOf(first), view.xOf(last + 1)];
  if (to < 0 || from > view.width) return null;
  const left = Math.round(Math.max(from, -8));
  return { left, width: Math.max(1, Math.round(Math.min(to, view.width + 8)) - left) };
}

/**
 * @param {Surface} surface
 * @param {number[][]} stretches
 * @param {string} colour
 * @param {{top?: number, height?: number, text?: string}} [options]
 */
export function fillStretches({ pen, view, height: whole }, stretches, colour, { top = 0, height = whole, text } = {}) {
  for (const [first, last] of stretches) {
    const box = extent(view, first, last);
    if (!box) continue;
    pen.fillStyle = colour;
    pen.fillRect(box.left, top, box.width, height);
    if (text) caption(pen, text, box, top + height / 2, INK.text);
  }
}

/**
 * Writes the text only if it fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {{left: number, width: number}} box
 * @param {number} y
 * @param {string} colour
 */
export function caption(pen, text, { left, width }, y, colour) {
  const from = Math.max(left, 0) + 6;
  if (width < 5 * text.length || from + pen.measureText(text).width > left + width - 2) return;
  pen.fillStyle = colour;
  pen.fillText(text, from, y);
}
