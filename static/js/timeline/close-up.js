/** The brows, turned and scaled so that the eyes stay in one place however the head moves. */

// In distances between the eyes, and as a share of the height.
const WIDTH_IN_EYES = 2.4;
const EYE_LINE = 0.74;

/**
 * Fills the canvas with the brows, or with the whole picture where the face was never tracked.
 * @param {HTMLCanvasElement} canvas
 * @param {HTMLVideoElement} video showing `frame`
 * @param {import("./media.js").Media} media
 * @param {number} frame
 */
export function drawCloseUp(canvas, video, { eyes, work }, frame) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.resetTransform();
  pen.fillRect(0, 0, canvas.width, canvas.height);
  if (eyes) {
    const [rightX, rightY, leftX, leftY] = eyes.subarray(4 * frame, 4 * frame + 4);
    const scale = canvas.width / WIDTH_IN_EYES / Math.hypot(leftX - rightX, leftY - rightY);
    pen.translate(canvas.width / 2, EYE_LINE * canvas.height);
    pen.scale(scale, scale);
    pen.rotate(-Math.atan2(leftY - rightY, leftX - rightX));
    pen.translate(-(rightX + leftX + 1) / 2, -(rightY + leftY + 1) / 2);
  } else {
    const scale = Math.min(canvas.width / work.width, canvas.height / work.height);
    pen.translate((canvas.width - scale * work.width) / 2, (canvas.height - scale * work.height) / 2);
    pen.scale(scale, scale);
  }
  pen.drawImage(video, 0, 0, work.width, work.height);
}
