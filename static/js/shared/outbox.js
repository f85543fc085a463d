/** Every edit is written locally first, and leaves the outbox only when the server has it. */

import { ApiError, request } from "./api.js";
import { Draft } from "./draft.js";

export const GATHER_MS = 600;
const RETRY_MS = [500, 1000, 2000, 4000];
const ADOPT_MS = 3000;
const REFUSALS = [400, 404, 413];

/** Fires "change" whenever its state does, and "adopt" when it has taken over a closed tab's drafts. */
export class Outbox extends EventTarget {
  /** @type {Draft[]} */
  #drafts = [];
  /** Why the last request failed, until one succeeds. @type {"offline" | "signed-out" | "disk-full" | null} */
  obstacle = null;
  /** A burst of edits becomes one revision. */
  gatherMs = GATHER_MS;
  #failures = 0;
  #timer = 0;
  /** @type {Promise<void> | null} */
  #sending = null;

  /** @param {string} userKey */
  constructor(userKey) {
    super();
    this.userKey = userKey;
  }

  async start() {
    for (const type of ["online", "focus", "visibilitychange"]) addEventListener(type, () => this.flush());
    setInterval(() => this.#adopt(), ADOPT_MS);
    await this.#adopt();
  }

  /** The drafts with saves that the server does not have yet. */
  get unsent() {
    return this.#drafts.filter((draft) => draft.saves.length);
  }

  /** The drafts that wait for the person's decision. */
  get troubled() {
    return this.#drafts.filter((draft) => draft.problem);
  }

  /**
   * This tab's newest draft of an assignment.
   * @param {string} id
   */
  find(id) {
    return this.#drafts.findLast((draft) => draft.id === id);
  }

  /**
   * The draft to go on with: the local one, unless the server's copy is newer and nothing would be lost.
   * @param {import("./draft.js").ServerCopy & {id: string, active_s: number}} assignment
   */
  draftOf(assignment) {
    const known = this.find(assignment.id);
    if (known && (known.unsettled || known.revision >= assignment.revision)) return known;
    const draft = Draft.begin(this.userKey, assignment);
    this.#drafts.push(draft);
    return draft;
  }

  /**
   * Work is sent back or locked without a new revision, so on one and the same the server knows best.
   * @param {import("./draft.js").ServerCopy & {id: string}} assignment
   */
  noteState({ id, revision, state }) {
    const known = this.find(id);
    if (known && !known.unsettled && known.revision === revision) known.state = state;
  }

  /**
   * @param {Draft} draft
   * @param {unknown} answer
   * @param {boolean} submit
   */
  put(draft, answer, submit) {
    draft.add(answer, submit);
    if (submit) this.flush();
    else this.#timer ||= setTimeout(() => this.flush(), this.gatherMs);
    this.#changed();
  }

  /**
   * Puts this draft's answer on top of the one it conflicted with, which stays in the history.
   * @param {Draft} draft
   */
  async keepMine(draft) {
    await this.flush();
    if (!draft.problem?.theirs) return;
    draft.revision = draft.problem.theirs.revision;
    draft.problem = null;
    draft.saves = [];
    this.put(draft, draft.answer, draft.state === "submitted");
    await this.flush();
  }

  /**
   * Gives way to the server's copy. It does nothing until the server has stored or refused every save.
   * @param {Draft} draft
   */
  async giveWay(draft) {
    await this.flush();
    if (draft.saves.length || !draft.problem) return;
    this.#drafts = this.#drafts.filter((other) => other !== draft);
    draft.problem = null;
    draft.store();
    this.#changed();
  }

  /** Sends everything now. Resolves when it is all through, or a request has failed. */
  flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      if (this.unsent.length && !this.#timer) this.flush();
    });
    return this.#sending;
  }

  async #sendAll() {
    while (this.unsent.length) {
      // Each failure gives another draft its turn, so that one which the server fails on holds up no other.
      const draft = this.unsent[this.#failures % this.unsent.length];
      this.obstacle = await this.#sendOldest(draft);
      draft.store();
      this.#changed();
      if (this.obstacle) {
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.flush(), RETRY_MS[Math.min(this.#failures++, RETRY_MS.length - 1)]);
        return;
      }
      this.#failures = 0;
    }
  }

  /** @param {Draft} draft */
  async #sendOldest(draft) {
    const [save] = draft.saves;
    save.tried = true;
    draft.store();
    const { key, answer, submit, active_s } = save;
    const body = { key, based_on: draft.revision, answer, submit, active_s };
    try {
      const reply = await request(`/api/assignments/${draft.id}/revisions/`, { body, userKey: this.userKey });
      draft.revision = reply.revision;
      draft.problem = null;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // After a 409 the revision stays stale, so later saves are stored too and overwrite nothing.
      if (error.status === 409) draft.problem = { kind: error.body.code, detail: error.message, theirs: error.body };
      else if (REFUSALS.includes(error.status)) draft.problem = { kind: "refused", detail: error.message };
      else if (error.status === 507) return "disk-full";
      else return error.signedOut ? "signed-out" : "offline";
    }
    draft.saves.shift();
    return null;
  }

  async #adopt() {
    const drafts = await Draft.abandoned(this.userKey);
    if (!drafts.length) return;
    this.#drafts.push(...drafts);
    this.dispatchEvent(new Event("adopt"));
    this.#changed();
    this.flush();
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
