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

// As long as the slowest double click that systems allow by default.
const DOUBLE_PRESS_MS = 500;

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
  let justArrived = false;
  let arrivalTimer = 0;

  /** Keeps a second press of submit from acting on what the first one brought up. */
  function holdSubmit() {
    justArrived = true;
    clearTimeout(arrivalTimer);
    arrivalTimer = setTimeout(releaseSubmit, DOUBLE_PRESS_MS);
  }

  function releaseSubmit() {
    justArrived = false;
    commands.refresh();
  }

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
    holdSubmit();
  }

  function changed() {
    const { current } = session;
    if (current) {
      const stays = current.calibration && current.state === "open";
      const goesOn = current.state === "open" && session.editable ? "Submit and next" : "Next";
      setText(byId("submit-label"), stays ? "Submit and compare" : goesOn);
      setText(byId("note"), noteOn(current));
    } else {
      player.unload();
    }
    commands.refresh();
  }

  const player = new Player();
  /** @type {Session<Clip>} */
  const session = new Session({
    prepare: async (assignment) => new Clip(assignment.rating),
    dispose: (clip) => clip.release(),
    show,
    reveal({ frame_index }) {
      player.pause();
      player.seek(frame_index ?? 0);
    },
    changed,
  });
  const form = new Form(pageData("assignment").rating.scale, (answer) => {
    releaseSubmit();
    session.save(answer);
  });
  const additions = add?.({ form, session, player });
  const commands = new Commands({
    ...ratingCommands(form, session, { hold: holdSubmit, isHeld: () => justArrived }),
    ...playerCommands(player),
    ...additions?.commands,
  });
  new PlayerView(player, commands);
  // Watching is work, but a loop can run on in an empty room.
  player.addEventListener("change", () => player.playing && !player.hasLooped && session.activeTime.tick());
  await session.start();
}
