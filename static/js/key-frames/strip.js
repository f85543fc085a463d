/** The chosen frames: a card each in the strip, and a mark each on the scrubber. */

import { byId, leavingFocus, make, setText } from "../shared/dom.js";
import { framePicture } from "../shared/player-framing.js";
import { Dots } from "./dots.js";

/**
 * @typedef {import("./list.js").KeyFrame} KeyFrame
 * @typedef {import("../shared/player-clip.js").Source & {id: string, frame_count: number}} Recording
 * @typedef {{go: (frame: number) => void, remove: (frame: number) => void}} Actions
 */

// As in key-frames.css.
const THUMBNAIL = { width: 104, height: 104 };

/** @param {KeyFrame} keyFrame */
function preLabelText({ proposed, prepared, engine }) {
  if (proposed) return "Proposed";
  if (!prepared) return "Pre-labelling…";
  return engine ? `Pre-label: ${engine}` : "No pre-label";
}

class Card {
  /**
   * @param {KeyFrame} keyFrame
   * @param {Recording} recording
   * @param {Actions} actions
   */
  constructor({ frame_index: frame, time_s }, recording, actions) {
    this.frame = frame;
    this.dots = new Dots(recording);
    const image = make("img", { alt: "", loading: "lazy", src: `/api/recordings/${recording.id}/frames/${frame}` });
    const picture = make("span", { className: "framed" }, image, this.dots.element);
    framePicture(picture, recording, THUMBNAIL, Boolean(recording.face_box));
    const go = make("button", { className: "thumbnail", ariaLabel: `Go to frame ${frame}`, onclick: () => actions.go(frame) }, picture);
    this.remove = make("button", { className: "remove small", ariaLabel: `Remove frame ${frame}`, onclick: () => actions.remove(frame) }, "×");
    this.started = make("span", { className: "badge success" }, "Work started");
    this.preLabel = make("span", { className: "muted" });
    this.phase = make("b");
    const title = make("span", {}, `Frame ${frame} · ${time_s.toFixed(1)} s`);
    this.element = leavingFocus(make("li", {}, go, this.remove, this.started, this.phase, title, this.preLabel));
    this.mark = make("span");
    this.mark.style.left = `${(100 * frame) / Math.max(1, recording.frame_count - 1)}%`;
  }

  /** @param {KeyFrame} keyFrame */
  show(keyFrame) {
    this.dots.show(keyFrame.points);
    setText(this.preLabel, preLabelText(keyFrame));
    setText(this.phase, keyFrame.repetition ? `${keyFrame.repetition} · ${keyFrame.phase}` : "");
    this.element.classList.toggle("proposed", keyFrame.proposed);
    this.started.hidden = !keyFrame.started;
    this.remove.hidden = keyFrame.started;
  }
}

export class Strip {
  /** By frame. @type {Map<number, Card>} */
  #cards = new Map();
  /** @type {Card | undefined} */
  #current;

  /**
   * @param {Recording} recording
   * @param {Actions} actions
   */
  constructor(recording, actions) {
    this.recording = recording;
    this.actions = actions;
  }

  /** Cards that stay are left in place, with their picture and their focus. @param {KeyFrame[]} keyFrames */
  show(keyFrames) {
    const wanted = new Set(keyFrames.map((keyFrame) => keyFrame.frame_index));
    for (const [frame, card] of this.#cards) {
      if (wanted.has(frame)) continue;
      card.element.remove();
      card.mark.remove();
      this.#cards.delete(frame);
    }
    /** @type {Element | null} */
    let following = null;
    for (const keyFrame of keyFrames.toReversed()) {
      let card = this.#cards.get(keyFrame.frame_index);
      if (!card) {
        card = new Card(keyFrame, this.recording, this.actions);
        this.#cards.set(card.frame, card);
        byId("strip").insertBefore(card.element, following);
        byId("player-marks").append(card.mark);
      }
      card.show(keyFrame);
      following = card.element;
    }
    keyFrames.forEach(({ frame_index, repetition }, at) => {
      const opens = repetition !== null && repetition !== keyFrames.slice(0, at).findLast((one) => one.repetition)?.repetition;
      this.#cards.get(frame_index)?.element.classList.toggle("opens-a-repetition", opens);
    });
  }

  /** @param {number | null} frame */
  highlight(frame) {
    const card = frame === null ? undefined : this.#cards.get(frame);
    if (card === this.#current) return;
    this.#current?.element.removeAttribute("aria-current");
    this.#current = card;
    card?.element.setAttribute("aria-current", "true");
    card?.element.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
