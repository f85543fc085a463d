/** Intervals as plain values. A list is in order of start, and no two of one list share a frame on one brow. */

/**
 * @typedef {"left" | "right" | "both"} Side the participant's own
 * @typedef {{start_frame: number, end_frame: number, label: string, side: Side}} Interval its last frame is included
 * @typedef {"start_frame" | "end_frame"} Edge
 */

/** @type {Side[]} As they lie in the picture, from its left. */
export const BROWS = ["right", "left"];

/** @param {Interval} a @param {Interval} b */
export function inOrder(a, b) {
  return a.start_frame - b.start_frame || b.side.localeCompare(a.side);
}

/** @param {Side} a @param {Side} b */
export function shareABrow(a, b) {
  return a === b || a === "both" || b === "both";
}

/** @param {Interval} a @param {Interval} b */
export function overlap(a, b) {
  return a.start_frame <= b.end_frame && b.start_frame <= a.end_frame && shareABrow(a.side, b.side);
}

/** Without a suggestion's other fields. @param {Interval} interval @returns {Interval} */
export function plain({ start_frame, end_frame, label, side }) {
  return { start_frame, end_frame, label, side };
}

/**
 * The frames around `frame` that none of `others` takes on this side's brows; null if one lies on it.
 * @param {Interval[]} others
 * @param {Side} side
 * @param {number} frame
 * @param {number} lastFrame
 */
export function roomAround(others, side, frame, lastFrame) {
  let [first, last] = [0, lastFrame];
  for (const other of others) {
    if (!shareABrow(other.side, side)) continue;
    if (other.end_frame < frame) first = Math.max(first, other.end_frame + 1);
    else if (other.start_frame > frame) last = Math.min(last, other.start_frame - 1);
    else return null;
  }
  return { first, last };
}

/**
 * The edge goes as near to `frame` as its other edge, its neighbours and the recording allow.
 * @param {Interval} interval
 * @param {Edge} edge
 * @param {number} frame
 * @param {Interval[]} others
 * @param {number} lastFrame
 */
export function withEdgeAt(interval, edge, frame, others, lastFrame) {
  const room = roomAround(others, interval.side, interval.start_frame, lastFrame);
  if (!room) return interval;
  const [low, high] = edge === "start_frame" ? [room.first, interval.end_frame] : [interval.start_frame, room.last];
  return { ...plain(interval), [edge]: Math.min(Math.max(frame, low), high) };
}

/**
 * Those of `candidates` that overlap none of `intervals`, in one pass over both.
 * @template {Interval} T
 * @param {T[]} candidates
 * @param {Interval[]} intervals
 */
export function clearOf(candidates, intervals) {
  const brows = BROWS.map((brow) => ({ taken: intervals.filter((one) => shareABrow(one.side, brow)), at: 0 }));
  return candidates.filter((candidate) =>
    brows.every((brow) => {
      while (brow.taken[brow.at]?.end_frame < candidate.start_frame) brow.at++;
      return !brow.taken[brow.at] || !overlap(brow.taken[brow.at], candidate);
    }),
  );
}
