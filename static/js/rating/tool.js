/** The rating tool: a player and a form, taken through a clinician's list. */

import { Commands } from "../shared/commands.js";
import { byId, pageData, setText } from "../shared/dom.js";
import { Clip } from "../shared/player-clip.js";
import { playerCommands } from "../shared/player-commands.js";
import { PlayerView } from "../shared/player-view.js";
import { Player } from "../shared/player.js";
import { Session } from "../shared/session.js";
import { ratingCommands } from "./commands.js";
import { Form, announce } from "./form.js";

/**
 * @typedef {import("../shared/session.js").Assignment} Assignment
 * @typedef {{commands: Record<string, import("../shared/commands.js").Command>, opened: (assignment: Assignment) => void}} Additions
 */

/** @param {Assignment} assignment */
function noteOn({ state, calibration, feedback, answer }) {
  if (feedback.length) return "Each ● is a colleague’s score. Calibration stays out of the results.";
  if (state === "locked") return `This rating is locked and can no longer be changed${answer ? "" : " or shown"}.`;
  if (!calibration) return "";
  if (state === "open") return "Calibration: once you submit, you see your colleagues’ scores.";
  return "Submitted. There are no colleagues’ scores to show yet.";
}

/** @param {(parts: {form: Form, session: Session<Clip>, player: Player}) => Additions} [add] for a page that shows more than one's own work */
export async function startRating(add) {
  /**
   * @param {Assignment} assignment
   * @param {Clip} clip
   */
  function show(assignment, clip) {
    if (clip !== player.clip) {
      player.load(clip, { play: true });
      announce(`Recording ${assignment.place.position} of ${assignment.place.total}. ${assignment.task?.name ?? ""}`);
    }
    form.open(assignment.answer ?? assignment.review?.start ?? null, assignment.feedback, session.editable);
    additions?.opened(assignment);
  }

  function changed() {
    if (session.current) setText(byId("note"), noteOn(session.current));
    else player.unload();
    commands.refresh();
  }

  const player = new Player();
  /** @type {Session<Clip>} */
  const session = new Session({
    prepare: async (assignment) => new Clip(assignment.rating),
    dispose: (clip) => clip.release(),
    show,
    reveal: ({ frame_index }) => player.seek(frame_index ?? 0),
    changed,
  });
  const form = new Form(pageData("assignment").rating.scale, (answer) => {
    session.save(answer);
    // Whoever has begun to answer will soon want the next video.
    const { upcoming } = session.loader;
    if (upcoming !== player.clip) upcoming?.wake();
  });
  const additions = add?.({ form, session, player });
  const commands = new Commands({
    ...ratingCommands(form, session),
    ...playerCommands(player),
    ...additions?.commands,
  });
  new PlayerView(player, commands);
  // Watching is work, but a loop can run on in an empty room.
  player.addEventListener("change", () => player.playing && !player.hasLooped && session.activeTime.tick());
  await session.start();
}
