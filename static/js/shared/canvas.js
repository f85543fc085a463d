/** Drawing on a canvas: sharply, and only when there is something new to draw. */

/**
 * Sizes a canvas to the screen's own pixels, clears it, and returns a context that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 */
export function freshContext(canvas, size) {
  const [width, height] = [size.width, size.height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(width / size.width, 0, 0, height / size.height, 0, 0);
  context.clearRect(0, 0, size.width, size.height);
  return context;
}

/**
 * Makes a test of whether the things that a drawing is made from are still the same objects as last time.
 * @returns {(...sources: unknown[]) => boolean} true when one is not
 */
export function changeDetector() {
  /** @type {unknown[]} */
  let last = [];
  return (...sources) => {
    const differs = sources.some((source, at) => source !== last[at]);
    last = sources;
    return differs;
  };
}
