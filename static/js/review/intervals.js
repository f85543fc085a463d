/** Reviewing eyebrow events: each answer has a row above the decision, and what only one has is a suggestion. */

import { barsRow } from "../timeline/bars.js";
import { inOrder, overlap } from "../timeline/intervals.js";
import { TimelineTool } from "../timeline/tool.js";
import { ReviewBar } from "./bar.js";

/** @typedef {import("../timeline/intervals.js").Interval} Interval */

/** @type {import("./bar.js").Candidate[]} */
let answers = [];
/** @type {ReviewBar} */
let bar;

/** @param {string} letter @param {number} place */
function answerRow(letter, place) {
  const bars = () => ({ events: answers[place]?.answer.intervals ?? [] });
  return { ...barsRow(bars, { titles: [`${letter} right`, `${letter} left`] }), present: () => place < answers.length };
}

/**
 * With something selected, only what the source has in that place is taken, even if that is nothing.
 * @param {TimelineTool} tool
 * @param {{intervals: Interval[], no_events: boolean, unusable: string}} source
 */
function take({ editor, loop }, source) {
  const { selected, events, suggestions, marks } = editor;
  const part = source.unusable ? null : selected;
  const arriving = source.intervals.filter((one) => !part || overlap(one, part));
  const covered = (/** @type {Interval} */ one) => !part || [part, ...arriving].some((other) => overlap(one, other));
  const intervals = [...events.filter((one) => !covered(one)), ...arriving].sort(inOrder);
  // The mean has no view on what only one answer has.
  const dismissed = source === bar.review?.mean ? [] : suggestions.filter(covered).map((one) => one.number);
  const rejected = [...new Set([...(part ? marks.rejected : []), ...dismissed])];
  loop.stop();
  editor.take({ intervals, rejected, no_events: source.no_events && !intervals.length, unusable: source.unusable });
}

const tool = new TimelineTool({
  rows: [..."AB"].map(answerRow),
  commands(host) {
    bar = new ReviewBar({
      session: host.session,
      answer: () => host.answer,
      take: (source) => take(host, source),
      selected: () => (host.editor.selected ? "the selected stretch" : ""),
      pin() {
        host.player.pause();
        return { point: null, frame_index: host.player.frame };
      },
    });
    host.editor.addEventListener("change", () => bar.render());
    return bar.commands;
  },
  opening({ review }) {
    if (!review) return null;
    answers = review.answers;
    bar.open(review);
    return review.start;
  },
});
Object.assign(window, { facegold: tool });
await tool.session.start();
