/** Fetches assignments and their media ahead of time, and frees what has been left behind. */

import { request } from "./api.js";

/** @typedef {import("./session.js").Assignment} Assignment */

/**
 * One load at a time for each key, and a failed one is forgotten.
 * @template T
 * @param {Map<string, Promise<T>>} cache
 * @param {string} key
 * @param {() => Promise<T>} load
 */
function remembered(cache, key, load) {
  const known = cache.get(key);
  if (known) return known;
  const loading = load();
  cache.set(key, loading);
  loading.catch(() => cache.get(key) === loading && cache.delete(key));
  return loading;
}

/** @template Media */
export class Loader {
  /** @type {Map<string, Promise<Assignment>>} */
  #assignments = new Map();
  /** @type {Map<string, Promise<Media>>} */
  #media = new Map();
  /** What was asked for last, whose media must stay. */
  #wantedId = "";
  /** The media that a submission will bring up, once it has been prefetched. @type {Media | null} */
  upcoming = null;

  /**
   * @param {import("./session.js").Tool<Media>} tool
   * @param {import("./outbox.js").Outbox} outbox
   */
  constructor(tool, outbox) {
    this.tool = tool;
    this.outbox = outbox;
  }

  /** @param {Assignment} assignment */
  keep(assignment) {
    this.#assignments.set(assignment.id, Promise.resolve(assignment));
    this.outbox.noteState(assignment);
    return assignment;
  }

  forget() {
    this.#assignments.clear();
  }

  /** @param {string} id */
  fetch(id) {
    return remembered(this.#assignments, id, () => this.#request(id));
  }

  /** @param {string} id */
  async refetch(id) {
    return this.keep(await this.#request(id));
  }

  /**
   * The media of the assignment that is about to be shown.
   * @param {Assignment} assignment
   */
  prepare(assignment) {
    this.#wantedId = assignment.id;
    return this.#load(assignment);
  }

  /** @param {Assignment} shown */
  async prefetch(shown) {
    const near = new Set([shown.id, shown.previous]);
    for (let step = 0, from = shown; step < (this.tool.ahead ?? 1); step++) {
      const id = await this.openAfter(from);
      if (!id) break;
      near.add(id);
      from = await this.fetch(id);
      const media = await this.#load(from);
      if (step === 0) this.upcoming = media;
    }
    if (shown.id !== this.#wantedId) return;
    for (const [id, media] of this.#media) {
      if (near.has(id)) continue;
      this.#media.delete(id);
      media.then((loaded) => this.tool.dispose?.(loaded), () => {});
    }
  }

  /**
   * The next open assignment, or null. The server's `next` may have been submitted here since.
   * @param {Assignment} from
   */
  async openAfter(from) {
    const seen = new Set([from.id]);
    for (let id = from.next; id && !seen.has(id); id = (await this.fetch(id)).next) {
      if ((this.outbox.find(id)?.state ?? "open") === "open") return id;
      seen.add(id);
    }
    return null;
  }

  /**
   * As openAfter, but the last open one leads back to itself.
   * @param {Assignment} from
   */
  async onwardFrom(from) {
    const stillOpen = from.state === "open" && this.outbox.find(from.id)?.state !== "submitted";
    return (await this.openAfter(from)) ?? (stillOpen ? from.id : null);
  }

  /**
   * @param {string} id
   * @returns {Promise<Assignment>}
   */
  #request(id) {
    return request(`/api/assignments/${id}/`, { userKey: this.outbox.userKey });
  }

  /** @param {Assignment} assignment */
  #load(assignment) {
    return remembered(this.#media, assignment.id, () => this.tool.prepare(assignment));
  }
}
