/** Takes a person through their list inside one page: load, prefetch, save, submit, go back. */

import { ActiveTime } from "./active-time.js";
import { ApiError, pause } from "./api.js";
import { byId, pageData } from "./dom.js";
import { Loader } from "./loader.js";
import { Outbox } from "./outbox.js";
import { showRemarks } from "./remarks.js";
import { showSaveState } from "./save-state.js";
import { showSession } from "./session-view.js";

/**
 * @typedef {object} Assignment as docs/api.md describes it
 * @property {string} id
 * @property {import("./draft.js").State} state
 * @property {{id: string, name: string, synthetic: boolean}} study
 * @property {{code: string, name: string} | null} task
 * @property {{position: number, total: number, done: number}} place
 * @property {string | null} previous
 * @property {string | null} next
 * @property {number} revision
 * @property {any} answer
 * @property {number} active_s
 * @property {boolean} calibration
 * @property {boolean} mirrored
 * @property {any[]} feedback
 * @property {import("./remarks.js").Remark[]} remarks
 * @property {import("../review/bar.js").Review | null} review
 * @property {any} landmarks
 * @property {any} rating
 * @property {any} intervals
 */

/**
 * @template Media
 * @typedef {object} Tool
 * @property {(assignment: Assignment) => Promise<Media>} prepare loads its picture or video, usually ahead of time
 * @property {(assignment: Assignment, media: Media) => void} show called again if its answer, lock or feedback changes
 * @property {(remark: import("./remarks.js").Remark) => void} reveal goes to where a comment is pinned
 * @property {(media: Media) => void} [dispose] frees media that is no longer near
 * @property {() => void} [changed] something that commands or notices depend on has changed
 * @property {number} [ahead] how many assignments to prefetch; 1 if left out
 */

const RETRY_MS = 2000;
// As long as the slowest double click that systems allow by default.
const DOUBLE_PRESS_MS = 500;

/** @template Media */
export class Session {
  outbox = new Outbox(pageData("user-key"));
  /** What is on screen, with local changes. Null while loading and at the end. @type {Assignment | null} */
  current = null;
  finished = false;
  /** Why the next assignment is not on screen yet. @type {Error | null} */
  failure = null;
  /** How many of the list are submitted. */
  done = 0;
  /** The one whose picture or video does not load. @type {Assignment | null} */
  #stuckAt = null;
  /** @type {import("./draft.js").Draft | undefined} */
  #draft;
  /** Counts moves, so that a slow load never replaces a later one. */
  #move = 0;
  #lastId = "";
  /** Runs for as long as another press of submit would be the second half of a double one. */
  #holdTimer = 0;

  /** @param {Tool<Media>} tool */
  constructor(tool) {
    this.tool = tool;
    this.loader = new Loader(tool, this.outbox);
    this.activeTime = new ActiveTime((seconds) => {
      if (this.#draft && this.editable) this.#draft.active_s += seconds;
    });
  }

  async start() {
    /** @type {Assignment} */
    const first = pageData("assignment");
    this.loader.keep(first);
    this.done = first.place.done;
    this.loader.prepare(first);
    this.outbox.addEventListener("change", () => this.#render());
    addEventListener("beforeunload", (event) => {
      if (this.outbox.unsent.length) event.preventDefault();
    });
    const back = byId("back", HTMLAnchorElement);
    back.addEventListener("click", (event) => {
      if (!this.outbox.unsent.length) return;
      event.preventDefault();
      this.outbox.flush().then(() => location.assign(back.href));
    });
    await this.outbox.start();
    this.outbox.addEventListener("adopt", () => this.#catchUp());
    await this.open(first.id);
  }

  /** Colleagues' answers close a calibration item, but never one that still has to be submitted. */
  get editable() {
    const { current } = this;
    return current?.state === "open" || (current?.state === "submitted" && !current.feedback.length);
  }

  get maySubmit() {
    return this.current !== null && !this.#holdTimer;
  }

  /** A calibration item stays, for its feedback. */
  get staysOnSubmit() {
    const { current } = this;
    return current?.state === "open" && current.calibration && !current.feedback.length;
  }

  get hasPrevious() {
    return this.finished || Boolean(this.#reached?.previous);
  }

  get hasNext() {
    return Boolean(this.#reached?.next);
  }

  get #reached() {
    return this.current ?? this.#stuckAt;
  }

  /**
   * This tab's latest answer to an assignment, which the server may not have yet.
   * @param {string} id
   */
  answerOf(id) {
    return this.outbox.find(id)?.answer ?? null;
  }

  /** @param {unknown} answer */
  save(answer) {
    this.#releaseSubmit();
    this.#put(answer, false);
  }

  /**
   * Submits and moves on without waiting for the server.
   * @param {unknown} answer
   */
  async submit(answer) {
    if (!this.current) return;
    const stay = this.staysOnSubmit;
    this.#holdSubmit();
    if (this.current.state === "open") this.#put(answer, true);
    await (stay ? this.#catchUp() : this.next());
  }

  /** Goes to the next open assignment, and leaves this one as it is. */
  async next() {
    const from = this.#reached;
    if (from) await this.#go(() => this.loader.onwardFrom(from));
  }

  async previous() {
    const id = this.finished ? this.#lastId : this.#reached?.previous;
    if (id) await this.open(id);
  }

  /** @param {string} id */
  open(id) {
    return this.#go(async () => id);
  }

  /** Keeps a second press from submitting, unseen, what the first one brought up. */
  #holdSubmit() {
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => {
      this.#releaseSubmit();
      this.#render();
    }, DOUBLE_PRESS_MS);
  }

  #releaseSubmit() {
    clearTimeout(this.#holdTimer);
    this.#holdTimer = 0;
  }

  /**
   * @param {unknown} answer
   * @param {boolean} submit
   */
  #put(answer, submit) {
    if (!this.current || !this.#draft || !this.editable) return;
    this.activeTime.tick();
    this.done += Number(submit) - Number(this.current.state === "submitted");
    Object.assign(this.current, { answer, state: submit ? "submitted" : "open" });
    this.outbox.put(this.#draft, answer, submit);
  }

  /** @param {() => Promise<string | null>} choose */
  async #go(choose) {
    const move = ++this.#move;
    const followsSubmit = this.#holdTimer !== 0;
    let rerouted = false;
    this.activeTime.tick();
    this.current = this.#stuckAt = this.failure = null;
    this.finished = false;
    this.#render();
    for (; move === this.#move; await pause(RETRY_MS)) {
      let assignment, media;
      try {
        const id = await choose();
        assignment = id === null ? null : await this.loader.fetch(id);
        media = assignment && (await this.loader.prepare(assignment));
      } catch (error) {
        if (move !== this.#move) return;
        if (error instanceof ApiError && error.status === 404) {
          // It was handed to someone else. If the last one shown has gone too, only the list knows what is left.
          if (rerouted) return byId("back").click();
          rerouted = true;
          this.loader.forget();
          choose = async () => this.loader.onwardFrom(await this.loader.fetch(this.#lastId));
        }
        this.failure = /** @type {Error} */ (error);
        this.#stuckAt = assignment ?? null;
        this.#render();
        continue;
      }
      if (move !== this.#move) return;
      if (followsSubmit) this.#holdSubmit();
      this.#stuckAt = this.failure = null;
      this.finished = !assignment;
      if (assignment) this.#show(assignment, /** @type {Media} */ (media));
      else this.#render();
      this.#catchUp();
      return;
    }
  }

  /**
   * @param {Assignment} assignment
   * @param {Media} media
   */
  #show(assignment, media) {
    const draft = (this.#draft = this.outbox.draftOf(assignment));
    const state = assignment.state === "locked" ? "locked" : draft.state;
    this.current = { ...assignment, state, answer: draft.answer };
    if (this.#lastId && this.#lastId !== assignment.id) history.replaceState(null, "", `../${assignment.id}/`);
    this.#lastId = assignment.id;
    this.tool.show(this.current, media);
    showRemarks(assignment.remarks, this.tool.reveal);
    this.#render();
  }

  /** Prefetches, and once everything is sent, checks what was prefetched or embedded against the server. */
  async #catchUp() {
    const move = this.#move;
    try {
      // Drawing comes first.
      await pause(0);
      if (this.current) this.loader.prefetch(this.current).catch(() => {});
      while (this.outbox.unsent.length) {
        await new Promise((resolve) => this.outbox.addEventListener("change", resolve, { once: true }));
      }
      if (move !== this.#move) return;
      const editedAt = this.#draft?.editedAt;
      const fresh = await this.loader.refetch(this.#lastId);
      // The server has everything, so what it calls open was sent back since it was submitted here.
      if (fresh.next && this.outbox.find(fresh.next)?.state === "submitted") await this.loader.refetch(fresh.next);
      if (move !== this.#move) return;
      const media = await this.loader.prepare(fresh);
      if (move !== this.#move) return;
      const shown = this.current;
      if (editedAt === this.#draft?.editedAt) this.done = fresh.place.done;
      if (shown) {
        const { place, next, previous } = fresh;
        if (hasNews(fresh, shown) || (!this.#draft?.unsettled && this.outbox.draftOf(fresh) !== this.#draft)) this.#show(fresh, media);
        else Object.assign(shown, { place, next, previous });
        await this.loader.prefetch(fresh);
      } else if (fresh.next && !this.outbox.troubled.length && (await this.loader.openAfter(fresh))) {
        await this.#go(() => this.loader.openAfter(fresh));
      }
    } catch (error) {
      // Whatever is missing is fetched again when the person gets there.
      if (error instanceof ApiError && !error.status) setTimeout(() => move === this.#move && this.#catchUp(), RETRY_MS);
    }
    this.#render();
  }

  /** @param {import("./draft.js").Draft} draft */
  async #giveWay(draft) {
    await this.outbox.giveWay(draft);
    if (draft.problem) return;
    this.loader.forget();
    if (draft.id === this.current?.id) await this.open(draft.id);
  }

  #render() {
    showSaveState(this.outbox, {
      shown: () => (this.current ? this.#draft : undefined),
      open: (id) => this.open(id),
      keepMine: (draft) => this.outbox.keepMine(draft).then(() => this.#catchUp()),
      giveWay: (draft) => this.#giveWay(draft),
    });
    showSession(this);
    this.tool.changed?.();
  }
}

/**
 * Whether a colleague, a reviewer or a lock has changed it, which makes no new revision.
 * @param {Assignment} fresh
 * @param {Assignment} shown
 */
function hasNews(fresh, shown) {
  const [now, before] = [fresh, shown].map(({ feedback, remarks, state }) => `${feedback.length} ${remarks.length} ${state === "locked"}`);
  return now !== before;
}
