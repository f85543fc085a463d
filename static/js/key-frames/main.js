/** The key-frame picker: an admin chooses the frames of a recording that will be annotated. */

import { ApiError } from "../shared/api.js";
import { Commands } from "../shared/commands.js";
import { byId, pageData, setText } from "../shared/dom.js";
import { Clip } from "../shared/player-clip.js";
import { playerCommands } from "../shared/player-commands.js";
import { PlayerView } from "../shared/player-view.js";
import { Player } from "../shared/player.js";
import { Curve } from "./curve.js";
import { Dots } from "./dots.js";
import { showFindings } from "./findings.js";
import { KeyFrameList } from "./list.js";
import { Strip } from "./strip.js";

const recording = pageData("recording");
const player = new Player();
const list = new KeyFrameList(recording.id, showList);
const strip = new Strip(recording, { go: (frame) => player.seek(frame), remove: (frame) => list.remove(frame) });
const dots = new Dots(recording);
const curve = new Curve(/** @type {Element} */ (byId("movement").querySelector("svg")), recording.frame_count, (frame) => player.seek(frame));
let choosingPerson = false;
const count = byId("even-count", HTMLInputElement);

function showList() {
  const { frames, motion, pending, error } = list;
  const state = byId("save-state");
  state.dataset.state = pending ? "saving" : error ? "refused" : "saved";
  setText(state, pending ? "Saving…" : error ? "Not saved" : "Saved");
  const isSignedOut = error instanceof ApiError && error.signedOut;
  setText(byId("problem-text"), isSignedOut ? "You are signed out." : (error?.message ?? ""));
  byId("problem").hidden = !error;
  byId("problem-sign-in").hidden = !isSignedOut;
  if (frames) {
    const proposed = frames.filter((keyFrame) => keyFrame.proposed).length;
    const chosen = frames.length - proposed;
    setText(byId("chosen"), [chosen || !proposed ? `${chosen || "No"} key frame${chosen === 1 ? "" : "s"}` : "", proposed ? `${proposed} proposed` : ""].filter(Boolean).join(", "));
    if (motion) {
      showFindings(motion, proposed);
      curve.show(motion, frames.map((keyFrame) => keyFrame.frame_index));
    }
    byId("none-yet").hidden = frames.length > 0;
    strip.show(frames);
  }
  showCurrent();
  commands.refresh();
}

function showCurrent() {
  const frame = player.playing ? null : player.shownFrame;
  const keyFrame = frame === null ? undefined : list.at(frame);
  dots.show(keyFrame?.points ?? null);
  strip.highlight(frame);
  curve.movePlayhead(player.frame);
  setText(byId("toggle-label"), keyFrame ? "Remove this frame" : "Add this frame");
}

/** @param {{frame_index: number} | undefined} keyFrame */
function goTo(keyFrame) {
  if (keyFrame) player.seek(keyFrame.frame_index);
}

/**
 * @param {string} id of a link that the page may lack
 * @param {string} label
 * @param {string[]} keys
 */
function follow(id, label, keys) {
  return { group: "Recordings", label, keys, run: () => document.getElementById(id)?.click() };
}

/** The player follows at once, so that quick presses add up. @param {number} by */
function shift(by) {
  const to = player.frame + by;
  if (to < 0 || to > player.lastFrame || list.at(to) || (!list.pending && !list.at(player.frame))) return;
  list.shift(player.frame, to);
  player.seek(to);
}

/** @param {0 | 1} edge */
function trimHere(edge) {
  const { frame } = player;
  list.correct(({ trim }) => ({ trim: trim.with(edge, frame) }));
}

/** @param {boolean} choosing */
function choosePerson(choosing) {
  choosingPerson = choosing;
  byId("choosing").hidden = !choosing;
  if (choosing) player.pause();
}

const group = "Key frames";
const onVideo = { enabled: () => !recording.is_photo && list.motion !== null };
const correcting = { group: "Recording", enabled: () => list.motion !== null };
const commands = new Commands({
  toggle: {
    group,
    label: "Add or remove this frame",
    keys: ["k"],
    enabled: () => list.frames !== null && player.shownFrame !== null && !player.failed,
    // While it plays, nobody can tell that they have hit a key frame, so a press never removes one.
    run: () => (player.playing ? list.add(player.frame) : list.toggle(player.frame)),
  },
  accept: { group, label: "Accept all", keys: ["Enter"], enabled: () => !byId("accept").hidden, run: () => list.correct(() => ({ proposals: "accept" })) },
  shiftBack: { group, ...onVideo, label: "Shift this key frame earlier", keys: ["1"], repeats: true, run: () => shift(-1) },
  shiftOn: { group, ...onVideo, label: "Shift this key frame later", keys: ["2"], repeats: true, run: () => shift(1) },
  renew: { group, ...onVideo, label: "Propose again", keys: [], run: () => list.correct(() => ({ proposals: "renew" })) },
  trimStart: { ...correcting, ...onVideo, label: "Start here", keys: ["i"], run: () => trimHere(0) },
  trimEnd: { ...correcting, ...onVideo, label: "End here", keys: ["o"], run: () => trimHere(1) },
  mirrored: {
    ...correcting,
    label: "It is mirrored",
    keys: [],
    pressed: () => Boolean(list.motion?.mirrored),
    run: () => list.correct(({ mirrored }) => ({ mirrored: !mirrored })),
  },
  person: { ...correcting, label: "Follow someone else", keys: [], pressed: () => choosingPerson, run: () => choosePerson(!choosingPerson) },
  unsure: follow("next-unsure", "Next recording to check", ["u"]),
  evenly: { group, label: "Pick evenly", keys: ["e"], enabled: () => !recording.is_photo, run: () => count.select() },
  earlier: {
    group,
    label: "Previous key frame",
    keys: ["ArrowUp"],
    run: () => goTo(list.frames?.findLast((keyFrame) => keyFrame.frame_index < player.frame)),
  },
  later: {
    group,
    label: "Next key frame",
    keys: ["ArrowDown"],
    run: () => goTo(list.frames?.find((keyFrame) => keyFrame.frame_index > player.frame)),
  },
  leaveField: { group, label: "Stop typing", keys: ["Escape"], whileTyping: true, run: () => (count.blur(), choosePerson(false)) },
  previous: follow("previous-recording", "Previous recording", ["PageUp", "p"]),
  next: follow("next-recording", "Next recording", ["PageDown", "n"]),
  ...playerCommands(player),
});

byId("evenly").addEventListener("submit", (event) => {
  event.preventDefault();
  list.addEvenly(count.valueAsNumber);
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
});
// Going on straight after the last pick must not lose it, nor hide that it failed.
for (const link of document.querySelectorAll(".tool-header a")) {
  link.addEventListener("click", async (event) => {
    if (!list.pending) return;
    event.preventDefault();
    await list.settled;
    if (!list.error) /** @type {HTMLElement} */ (link).click();
  });
}
addEventListener("beforeunload", (event) => list.pending && event.preventDefault());

byId("player-picture").addEventListener("click", (event) => {
  if (!choosingPerson) return;
  event.stopPropagation();
  const { left, top, width } = byId("player-picture").getBoundingClientRect();
  const [x, y] = [event.clientX - left, event.clientY - top].map((offset) => Math.max(0, (offset * recording.width) / width));
  const place = { frame_index: player.frame, x, y };
  choosePerson(false);
  list.correct(() => ({ follow: place }));
});

new PlayerView(player, commands);
byId("player-picture").append(dots.element);
player.addEventListener("change", showCurrent);
player.load(new Clip({ ...recording, image_url: `/api/recordings/${recording.id}/frames/0` }));
list.refresh();
