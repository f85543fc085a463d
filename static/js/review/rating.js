/** Reviewing a rating: each answer's letter marks its score, and the form holds the decision. */

import { startRating } from "../rating/tool.js";
import { ReviewBar, letterTag } from "./bar.js";

await startRating(({ form, session, player }) => {
  const bar = new ReviewBar({
    session,
    answer: () => form.sheet.answer,
    take: (source) => form.take(source),
    pin() {
      player.pause();
      return { point: null, frame_index: player.video ? player.frame : null };
    },
  });
  return {
    commands: bar.commands,
    opened({ review }) {
      if (!review) return;
      bar.open(review);
      form.compare(review.answers.map(({ answer, letter }, place) => ({ answer, tag: () => letterTag(letter, place) })));
    },
  };
});
