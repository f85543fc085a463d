/** Between frames and the video's clock. `times` holds when each frame starts, then when the last one ends. */

// Browsers round media times, some to whole milliseconds.
const ROUNDING_S = 0.001;
const SEEK_INSET_S = 0.004;

/** @param {number[]} times @param {number} frame */
function duration(times, frame) {
  return times[frame + 1] - times[frame];
}

/**
 * The frame on show at a time; the first or last one outside the video.
 * @param {number[]} times
 * @param {number} timeS
 */
export function frameAt(times, timeS) {
  let low = 0;
  let high = times.length - 2;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const slack = Math.min(ROUNDING_S, duration(times, middle - 1) / 4);
    if (times[middle] - slack <= timeS) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * Where to seek for a frame: past its start, which rounding could miss, but early in it, because at a
 * variable rate a browser may take the frame to be shorter than it is.
 * @param {number[]} times
 * @param {number} frame
 */
export function seekTime(times, frame) {
  return times[frame] + Math.min(SEEK_INSET_S, duration(times, frame) / 2);
}
