/** Rows of canvases over one view of time, with a playhead. A row is drawn again only when what it shows changes. */

import { changeDetector, freshContext } from "../shared/canvas.js";
import { make } from "../shared/dom.js";
import { View } from "./view.js";

/**
 * @typedef {{pen: CanvasRenderingContext2D, view: View, width: number, height: number}} Surface in CSS pixels
 *
 * @typedef {object} Row
 * @property {string} name its class is `${name}-row`, which gives its height
 * @property {string[]} titles one for each of its lanes
 * @property {() => unknown[]} shows it is drawn again when one of these is no longer the same object
 * @property {(surface: Surface) => void} draw
 * @property {() => boolean} [present]
 * @property {boolean} [whole] it shows the whole recording, wherever the view is
 */

const WHEEL_LINE_PX = 30;
const WHEEL_PX_PER_DOUBLING = 200;

export class Timeline {
  view = new View();
  /** For the rows that show everything. */
  wholeView = new View();
  /** @type {Map<Row, {element: HTMLElement, canvas: HTMLCanvasElement, changed: ReturnType<typeof changeDetector>}>} */
  #rows = new Map();
  #playhead = make("div", { className: "playhead" });
  #window = make("div", { className: "window" });
  #frame = 0;
  #request = 0;

  /** @param {HTMLElement} root @param {Row[]} rows */
  constructor(root, rows) {
    const zoomed = make("div", { className: "zoomed-rows" });
    root.append(zoomed);
    for (const row of rows) {
      const canvas = make("canvas");
      const titles = make("div", { className: "row-titles" }, ...row.titles.map((title) => make("span", {}, title)));
      const plot = make("div", { className: "plot" }, canvas, ...(row.whole ? [this.#window] : []));
      const element = make("div", { className: `timeline-row ${row.name}-row` }, titles, plot);
      (row.whole ? root : zoomed).append(element);
      this.#rows.set(row, { element, canvas, changed: changeDetector() });
    }
    const rail = make("div", { className: "playhead-rail" }, this.#playhead);
    zoomed.append(rail);
    this.view.addEventListener("change", () => this.refresh());
    new ResizeObserver(([{ contentRect }]) => {
      this.view.width = this.wholeView.width = Math.max(1, contentRect.width);
      for (const state of this.#rows.values()) state.changed = changeDetector();
      this.#draw();
    }).observe(rail);
    root.addEventListener("wheel", (event) => this.#wheel(event, rail), { passive: false });
  }

  /** @param {number[]} times */
  open(times) {
    this.#frame = 0;
    this.wholeView.open(times);
    this.wholeView.set(0, Infinity);
    this.view.open(times);
  }

  /** @param {Row} row */
  canvasOf(row) {
    return /** @type {HTMLCanvasElement} */ (this.#rows.get(row)?.canvas);
  }

  /** @param {number} frame @param {boolean} follow */
  movePlayhead(frame, follow) {
    if (frame === this.#frame) return;
    this.#frame = frame;
    if (follow) this.view.reveal(frame);
    this.refresh();
  }

  refresh() {
    if (this.#request) return;
    this.#request = requestAnimationFrame(() => {
      this.#request = 0;
      this.#draw();
    });
  }

  #draw() {
    for (const [row, state] of this.#rows) {
      state.element.hidden = row.present?.() === false;
      const view = row.whole ? this.wholeView : this.view;
      const { hidden } = state.element;
      const isNew = state.changed(view.times, view.startS, view.spanS, devicePixelRatio, hidden, ...row.shows());
      if (isNew && !hidden) row.draw(cleared(state.canvas, view));
    }
    const { view, wholeView } = this;
    place(this.#playhead, view.xOf(this.#frame), view.xOf(this.#frame + 1));
    place(this.#window, wholeView.xOfTime(view.startS), wholeView.xOfTime(view.startS + view.spanS));
  }

  /** @param {WheelEvent} event @param {HTMLElement} rail */
  #wheel(event, rail) {
    event.preventDefault();
    const { view } = this;
    const delta = Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : event.deltaY;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? delta : delta * WHEEL_LINE_PX;
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    if (event.ctrlKey || event.metaKey) view.zoom(2 ** (-pixels / WHEEL_PX_PER_DOUBLING), event.clientX - rail.getBoundingClientRect().left);
    else view.set(view.timeAt(pixels));
  }
}

/** @param {HTMLElement} element @param {number} left @param {number} right */
function place(element, left, right) {
  element.style.translate = `${left}px`;
  element.style.width = `${Math.round(right - left)}px`;
}

/** @param {HTMLCanvasElement} canvas @param {View} view @returns {Surface} */
function cleared(canvas, view) {
  const [width, height] = [view.width, canvas.clientHeight];
  const pen = freshContext(canvas, { width, height });
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, view, width, height };
}
