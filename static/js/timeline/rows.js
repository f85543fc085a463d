/** The rows around the events: the ruler, pictures, curves, sound, and the whole recording at a glance. */

import { changeDetector } from "../shared/canvas.js";
import { frameAt } from "../shared/player-times.js";
import { drawBars } from "./bars.js";
import { INK, colourOf, fillStretches } from "./paint.js";

/**
 * @typedef {import("./timeline.js").Row} Row
 * @typedef {import("./timeline.js").Surface} Surface
 * @typedef {() => import("./media.js").Media | null} Shown
 */

const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 1800, 3600];
const TICK_ROOM_PX = 70;
const PEAKS_PER_S = 100;
const STRIP_PX = 4;

/** @param {number} seconds @param {number} [decimals] */
export function clock(seconds, decimals = 0) {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0")}`;
}

/** @param {Surface} surface @param {import("./watched.js").Watched} watched */
function markUnwatched(surface, watched) {
  fillStretches(surface, watched.gaps, INK.unwatched, { top: surface.height - STRIP_PX, height: STRIP_PX });
}

/** @param {import("./watched.js").Watched} watched @returns {Row} */
export function rulerRow(watched) {
  return {
    name: "ruler",
    titles: ["Time"],
    shows: () => [watched.stretches],
    draw(surface) {
      const { pen, view, width, height } = surface;
      const stepS = TICKS_S.find((step) => (step / view.spanS) * width >= TICK_ROOM_PX) ?? 3600;
      pen.fillStyle = INK.muted;
      for (let tick = Math.floor(view.startS / stepS); view.xOfTime(tick * stepS) < width; tick++) {
        const x = Math.round(view.xOfTime(tick * stepS));
        pen.fillRect(x, 0, 1, height);
        pen.fillText(clock(tick * stepS, stepS < 1 ? 1 : 0), x + 4, (height - STRIP_PX) / 2 + 1);
      }
      markUnwatched(surface, watched);
    },
  };
}

/**
 * A column for each pixel, as high as the largest value under it, so that no short peak is lost.
 * @param {Surface} surface
 * @param {ArrayLike<number>} values
 * @param {Int32Array} indexAt for each pixel, and one more
 * @param {(x: number, width: number, peak: number) => void} column
 */
function columns({ width }, values, indexAt, column) {
  for (let x = 0, from = 0; x < Math.floor(width); x++) {
    if (indexAt[x + 1] === indexAt[from] && x + 2 <= width) continue;
    let peak = 0;
    for (let at = indexAt[from], end = Math.max(at + 1, indexAt[x + 1]); at < end; at++) if (values[at] > peak) peak = values[at];
    if (peak) column(from, x + 1 - from, peak);
    from = x + 1;
  }
}

/** @param {Surface} surface @param {(x: number) => number} indexOf */
function indices({ width }, indexOf) {
  return new Int32Array(Math.floor(width) + 1).map((_, x) => indexOf(x));
}

/** The raise curve grows up from the middle, and the frown curve down. @param {Shown} shown @returns {Row} */
export function curvesRow(shown) {
  return {
    name: "curves",
    titles: ["Raise ↑", "Frown ↓"],
    present: () => Boolean(shown()?.work.curves_url),
    shows: () => [shown()?.curves],
    draw(surface) {
      const { pen, view, width, height } = surface;
      const middle = Math.floor(height / 2);
      const frames = indices(surface, (x) => view.frameAt(x));
      fillStretches(surface, shown()?.work.unseen ?? [], INK.unseen);
      for (const { label, values, top } of shown()?.curves ?? []) {
        pen.fillStyle = colourOf(label);
        columns(surface, values, frames, (x, across, peak) => {
          const size = Math.round(Math.min(peak / top, 1) * (middle - 2));
          pen.fillRect(x, label === "raise" ? middle - size : middle + 1, across, size);
        });
      }
      pen.fillStyle = INK.line;
      pen.fillRect(0, middle, width, 1);
    },
  };
}

/** @param {Shown} shown @returns {Row} */
export function soundRow(shown) {
  return {
    name: "sound",
    titles: ["Sound"],
    present: () => Boolean(shown()?.work.waveform_url),
    shows: () => [shown()?.waveform],
    draw(surface) {
      const { pen, view, height } = surface;
      pen.fillStyle = INK.sound;
      columns(surface, shown()?.waveform ?? [], indices(surface, (x) => view.timeAt(x) * PEAKS_PER_S), (x, across, peak) => {
        const size = Math.ceil((peak / 255) * (height / 2 - 1));
        pen.fillRect(x, Math.floor(height / 2) - size, across, 2 * size);
      });
    },
  };
}

/** Each picture is of the frame at its left edge. @param {import("./stills.js").Stills} stills @returns {Row} */
export function picturesRow(stills) {
  return {
    name: "pictures",
    titles: ["Pictures"],
    shows: () => [stills.version],
    draw({ pen, view, width, height }) {
      const size = stills.aspect * height;
      // In fixed steps, so that scrolling and zooming meet pictures that are already made.
      const stepS = 2 ** (Math.ceil(2 * Math.log2(((size + 2) / width) * view.spanS)) / 2);
      const frames = new Set();
      for (let slot = Math.floor(view.startS / stepS); view.xOfTime(slot * stepS) < width; slot++) {
        frames.add(frameAt(view.times, slot * stepS));
      }
      for (const frame of frames) {
        const picture = stills.thumbnail(frame);
        if (picture) pen.drawImage(picture, Math.round(view.xOf(frame)), 0, size, height);
      }
      stills.want([...frames]);
    },
  };
}

/** @param {() => import("./bars.js").Bars} bars @param {import("./watched.js").Watched} watched @returns {Row} */
export function overviewRow(bars, watched) {
  // Kept apart, because the watched stretch grows with every frame that plays and the bars do not.
  const layer = new OffscreenCanvas(1, 1);
  const barsChanged = changeDetector();
  return {
    name: "overview",
    titles: ["All of it"],
    whole: true,
    shows: () => [bars().events, bars().waiting, watched.stretches],
    draw(surface) {
      const { events, waiting } = bars();
      const { pen, view } = surface;
      const [width, height] = [Math.ceil(surface.width), surface.height - STRIP_PX];
      if (barsChanged(events, waiting, view.times, width)) {
        Object.assign(layer, { width, height });
        drawBars({ pen: /** @type {any} */ (layer.getContext("2d")), view, width, height }, { events, waiting, wordless: true });
      }
      pen.drawImage(layer, 0, 0);
      markUnwatched(surface, watched);
    },
  };
}
