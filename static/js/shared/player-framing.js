/** Where a picture lies in the pane that shows it. */

// The box holds the landmarks, which end at the brows; the forehead matters to a rater too.
const FACE_MARGIN = { side: 0.12, above: 0.3, below: 0.08 };

/**
 * The face with room around it, or the middle of a picture in which none was found.
 * @param {import("./player-clip.js").Source} source
 */
function faceRegion({ face_box, width, height }) {
  if (!face_box) return [width / 4, height / 4, (width * 3) / 4, (height * 3) / 4];
  const [x1, y1, x2, y2] = face_box;
  const { side, above, below } = FACE_MARGIN;
  return [x1 - side * (x2 - x1), y1 - above * (y2 - y1), x2 + side * (x2 - x1), y2 + below * (y2 - y1)];
}

/**
 * Puts `centre` in the middle of the pane, unless that would leave a gap that the picture could fill.
 * @param {number} pane
 * @param {number} picture
 * @param {number} centre
 */
function offset(pane, picture, centre) {
  return picture <= pane ? (pane - picture) / 2 : Math.min(0, Math.max(pane - picture, pane / 2 - centre));
}

/**
 * Sizes and places `picture` so that all of it, or the face, fills its parent. Returns the box, in CSS pixels.
 * @param {HTMLElement} picture
 * @param {import("./player-clip.js").Source} source
 * @param {{width: number, height: number}} pane
 * @param {boolean} zoomed
 */
export function framePicture(picture, source, pane, zoomed) {
  const [x1, y1, x2, y2] = faceRegion(source);
  const whole = Math.min(pane.width / source.width, pane.height / source.height);
  const scale = zoomed ? Math.max(whole, Math.min(pane.width / (x2 - x1), pane.height / (y2 - y1))) : whole;
  const [width, height] = [source.width * scale, source.height * scale];
  const left = offset(pane.width, width, (scale * (x1 + x2)) / 2);
  const top = offset(pane.height, height, (scale * (y1 + y2)) / 2);
  const box = { left, top, width, height };
  for (const [name, pixels] of Object.entries(box)) picture.style.setProperty(name, `${pixels}px`);
  return box;
}
