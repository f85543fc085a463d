/** The dialog that sends an answer back to its author, with a comment. */

import { byId, make, setText } from "../shared/dom.js";
import { pinName } from "../shared/remarks.js";

export class SendBack {
  #dialog = byId("send-back", HTMLDialogElement);
  #form = byId("send-back-form", HTMLFormElement);
  #text = byId("send-back-text", HTMLInputElement);
  #pinned = byId("send-back-pinned", HTMLInputElement);
  /** @type {Omit<import("../shared/remarks.js").Remark, "text">} */
  #pin = { point: null, frame_index: null };
  /** A comment outlives Escape, so that its writer can go and choose the point to pin it to. */
  #writtenFor = "";

  /** @param {import("./bar.js").Host} host */
  constructor(host) {
    this.host = host;
    this.#form.addEventListener("submit", () => this.#send());
    byId("send-back-cancel").addEventListener("click", () => this.#dialog.close());
  }

  /** @param {import("./bar.js").Candidate[]} answers */
  open(answers) {
    const id = this.host.session.current?.id ?? "";
    if (id !== this.#writtenFor) this.#text.value = "";
    this.#writtenFor = id;
    const places = [...answers.keys()].filter((place) => answers[place].can_be_sent_back);
    const choices = places.map((place) => [`${place}`, answers[place].letter]);
    if (places.length > 1) choices.push([places.join(), places.length > 2 ? "All" : "Both"]);
    const radios = choices.map(([value, label]) =>
      make("label", {}, make("input", { type: "radio", name: "to", value, required: true, checked: places.length === 1 }), ` ${label}`),
    );
    byId("send-back-to").replaceChildren(...radios);
    this.#pin = this.host.pin();
    const name = pinName(this.#pin);
    this.#pinned.checked = name !== "";
    byId("send-back-pin").hidden = !name;
    byId("send-back-unpinned").hidden = name !== "";
    setText(byId("send-back-place"), name.toLowerCase());
    this.#dialog.showModal();
    this.#text.focus();
  }

  #send() {
    const { session } = this.host;
    const to = String(new FormData(this.#form).get("to")).split(",").map(Number);
    const remarks = to.map((answer) => ({ answer, text: this.#text.value, ...(this.#pinned.checked && this.#pin) }));
    const answer = this.host.answer();
    // Saving reopens a decision that was already submitted.
    session.save(answer);
    session.submit({ ...answer, remarks });
  }
}
