/** The small face in the panel: where the point in question belongs, and what it is called. */

import { byId, makeShape, setText } from "../shared/dom.js";
import { holdsAll } from "./answer.js";
import { ALL_POINTS } from "./face-model.js";
import { distance } from "./geometry.js";

export class Guide {
  /** @param {import("./editor.js").Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const { mean_shape: points, contours } = editor.model;
    const face = byId("guide-face", SVGGElement);
    this.dots = points.map(([cx, cy]) => makeShape("circle", { cx, cy, r: 0.011 }));
    face.append(...contours.map((contour) => makeShape("polyline", { points: contour.map((index) => points[index]).join(" ") })), ...this.dots);
    face.ownerSVGElement?.addEventListener("click", (event) => {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(face.getScreenCTM()?.inverse());
      const gaps = points.map((point) => distance(point, [x, y]));
      editor.goTo([gaps.indexOf(Math.min(...gaps))]);
    });
  }

  render() {
    const { hovered, target } = this.editor;
    const indices = hovered === null ? target : [hovered];
    this.dots.forEach((dot, index) => dot.classList.toggle("chosen", indices.includes(index)));
    const [name, side, where] = this.#describe(indices);
    setText(byId("guide-name"), name);
    setText(byId("guide-side"), side);
    setText(byId("guide-where"), where);
  }

  /** @param {number[]} indices */
  #describe(indices) {
    const { model, selection, editable } = this.editor;
    if (!indices.length) return ["The 68 points", "", "Point at one to see where it belongs. Right and left are the participant's."];
    if (indices.length === 1) {
      const { name, side, where } = model.descriptions[indices[0]];
      return [name, `Point ${indices[0]} · ${side === "midline" ? side : `participant's ${side}`}`, where];
    }
    const part = model.parts.find(({ points }) => points.length === indices.length && holdsAll(points, indices));
    const advice = selection.length && editable ? "Drag inside the box to move, a corner to scale, the knob to turn." : "";
    if (!part) return [indices.length === ALL_POINTS.length ? "The whole face" : `${indices.length} points`, "", advice];
    const sides = new Set(indices.map((index) => model.descriptions[index].side));
    const side = sides.size === 1 ? ` · participant's ${[...sides][0]}` : "";
    return [part.name, `Points ${indices[0]}–${indices.at(-1)}${side}`, advice];
  }
}
