/** Reviewing a face: the answers lie over the picture, and the editor holds the decision. */

import { completed, union, without } from "../landmarks/answer.js";
import { ALL_POINTS, POINT_COUNT, partOf } from "../landmarks/face-model.js";
import { distance } from "../landmarks/geometry.js";
import { startEditor } from "../landmarks/tool.js";
import { ReviewBar, answerColour } from "./bar.js";

/**
 * @typedef {import("../landmarks/answer.js").Answer} Answer
 * @typedef {import("../landmarks/editor.js").Editor} Editor
 */

/**
 * @param {Answer} answer
 * @param {Answer} source
 * @param {number[]} indices
 * @returns {Answer}
 */
function taken(answer, source, indices) {
  const marks = (/** @type {"occluded" | "unplaceable"} */ mark) =>
    union(without(answer[mark], indices), source[mark].filter((index) => indices.includes(index)));
  return {
    ...answer,
    points: answer.points.map((point, index) => (indices.includes(index) ? source.points[index] : point)),
    occluded: marks("occluded"),
    unplaceable: marks("unplaceable"),
    pinned: union(answer.pinned, indices),
    moved: without(answer.moved, indices),
    unusable: source.unusable,
  };
}

/**
 * The parts of the face, from where the answers lie furthest apart.
 * @param {Editor} editor
 * @param {Answer[]} answers
 */
function partsByGap({ model }, answers) {
  const gap = (/** @type {number} */ index) => {
    const places = answers.filter((one) => !one.unusable && !one.unplaceable.includes(index)).map((one) => one.points[index]);
    return Math.max(0, ...places.flatMap((a) => places.map((b) => distance(a, b))));
  };
  const widest = new Map(model.parts.map((part) => [part, Math.max(...part.points.map(gap))]));
  return [...widest].sort((a, b) => b[1] - a[1]).map(([part]) => part);
}

await startEditor((editor, table) => {
  /** @type {Answer[]} */
  let answers = [];
  /** The one answer that is drawn, or -1 for all. */
  let alone = -1;
  const drawAnswers = () => {
    editor.others = answers.map((answer, place) => ({ answer, colour: answerColour(place) })).filter((_, place) => alone < 0 || place === alone);
    editor.changed();
  };
  const bar = new ReviewBar({
    session: editor.session,
    answer: () => editor.answer,
    take(source) {
      const whole = source.unusable || !editor.target.length;
      if (!editor.preview) editor.commit(taken(editor.answer, completed(source), whole ? ALL_POINTS : editor.target));
    },
    selected() {
      const { target, model } = editor;
      if (!target.length || target.length === POINT_COUNT) return "";
      const part = partOf(model, target[0]);
      if (`${part.points}` === `${target}`) return `the ${part.name.toLowerCase()}`;
      return target.length === 1 ? `point ${target[0]}` : `${target.length} points`;
    },
    pin: () => ({ point: editor.target[0] ?? null, frame_index: null }),
  });
  const nextWidest = () => {
    const parts = partsByGap(editor, answers);
    const { points } = parts[(parts.findIndex((part) => `${part.points}` === `${editor.selection}`) + 1) % parts.length];
    editor.guided = null;
    editor.zoomTo(points, 0.25);
    editor.goTo(points);
  };
  const several = { group: "Review", enabled: () => answers.length > 1 };
  return {
    commands: {
      ...bar.commands,
      doubtful: { ...several, label: "Widest gap", keys: ["j"], run: nextWidest },
      alone: {
        ...several,
        label: "One at a time",
        keys: ["q"],
        pressed: () => alone >= 0,
        run() {
          alone = alone + 1 < answers.length ? alone + 1 : -1;
          drawAnswers();
        },
      },
      // Shift+B takes answer B here.
      scale: { ...table.scale, keys: ["g", "Shift+g"] },
    },
    opened({ review }) {
      if (!review) return;
      answers = review.answers.map(({ answer }) => completed(answer));
      alone = -1;
      bar.open(review);
      drawAnswers();
    },
    drawn: () => bar.render(),
  };
});
