/** What a review adds to each of the three tools: taking an answer or the mean, and sending work back. */

import { byId, leavingFocus, make, setText } from "../shared/dom.js";
import { remarkLine } from "../shared/remarks.js";
import { SendBack } from "./send-back.js";

/**
 * @typedef {import("../shared/remarks.js").Remark} Remark
 * @typedef {{letter: string, answer: any, comment: string, can_be_sent_back: boolean, remarks: Remark[]}} Candidate
 * @typedef {object} Review as docs/api.md describes it
 * @property {string} reason
 * @property {"decide" | "propose" | "confirm"} part
 * @property {Candidate[]} answers
 * @property {any} mean
 * @property {any} start
 *
 * @typedef {object} Host the tool
 * @property {import("../shared/session.js").Session<any>} session
 * @property {() => any} answer
 * @property {(answer: any) => void} take all of it, or the part that is selected
 * @property {() => string} [selected] names that part
 * @property {() => Omit<Remark, "text">} pin
 */

const KEYS = [..."abcdef"].map((letter) => `Shift+${letter}`);
const PARTS = {
  decide: "",
  propose: "One of these answers is yours. What you submit counts once your colleague confirms it, and is marked as a consensus.",
  confirm: "This is your colleague's proposal. Submit it unchanged to record a consensus; a change goes back to them.",
};

/** From Okabe and Ito's palette, apart from the landmark editor's own blue and yellow. @param {number} place */
export function answerColour(place) {
  return ["#ff8a3d", "#2fd6a0", "#e89cc5"][place % 3];
}

/** @param {string} letter @param {number} place */
export function letterTag(letter, place) {
  const tag = make("span", { className: "letter" }, letter);
  tag.style.background = answerColour(place);
  return tag;
}

export class ReviewBar {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.sendBack = new SendBack(host);
  }

  get review() {
    return this.host.session.current?.review ?? null;
  }

  /** @returns {Record<string, import("../shared/commands.js").Command>} */
  get commands() {
    const { host } = this;
    const group = "Review";
    const editable = () => host.session.editable;
    return {
      take: { group, label: "Take answer A, B", keys: KEYS, shownAs: "Shift + A, B", enabled: editable, run: (key) => this.#take(KEYS.indexOf(key)) },
      mean: { group, label: "Take the mean", keys: ["Shift+m"], enabled: () => editable() && Boolean(this.review?.mean), run: () => host.take(this.review?.mean) },
      sendBack: {
        group,
        label: "Send back",
        keys: ["Shift+r"],
        enabled: () => editable() && Boolean(this.review?.answers.some((one) => one.can_be_sent_back)),
        run: () => this.review && this.sendBack.open(this.review.answers),
      },
    };
  }

  /** @param {Review} review */
  open({ reason, part, answers }) {
    const { session } = this.host;
    setText(byId("review-reason"), reason);
    const buttons = answers.map(({ letter }, place) => {
      const cap = place < KEYS.length ? make("kbd", { ariaHidden: "true" }, `Shift+${letter}`) : "";
      const onclick = () => this.#take(place);
      return leavingFocus(make("button", { type: "button", className: "small", disabled: !session.editable, onclick }, "Take ", letterTag(letter, place), cap));
    });
    byId("review-answers").replaceChildren(...buttons);
    const line = (/** @type {string} */ lead, /** @type {string} */ text) => (text ? [make("p", {}, make("b", {}, lead), make("span", {}, text))] : []);
    const notes = answers.flatMap(({ letter, answer, comment, remarks }) => [
      ...line(`${letter} finds it unusable`, answer.unusable),
      ...line(`${letter} comments`, comment),
      ...remarks.map((remark) => remarkLine(`${letter} was sent back`, remark, session.tool.reveal)),
    ]);
    byId("review-notes").replaceChildren(...line("Consensus", PARTS[part]), ...notes);
    this.render();
  }

  render() {
    const selected = this.host.selected?.();
    setText(byId("review-scope"), selected ? `For ${selected}:` : "");
  }

  /** @param {number} place */
  #take(place) {
    const candidate = this.review?.answers[place];
    if (candidate) this.host.take(candidate.answer);
  }
}
