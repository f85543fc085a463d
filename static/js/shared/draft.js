/** One tab's chain of saves to one assignment, mirrored in localStorage until the server has them all. */

/**
 * @typedef {"open" | "submitted" | "locked"} State
 * @typedef {{key: string, answer: any, submit: boolean, active_s: number, tried?: boolean}} Save
 * @typedef {{revision: number, state: State, answer: any}} ServerCopy
 * @typedef {object} Problem
 * @property {"conflict" | "locked" | "refused"} kind
 * @property {string} detail
 * @property {ServerCopy} [theirs]
 */

/** @param {string} userKey */
const prefix = (userKey) => `facegold.unsent.${userKey}.`;

/**
 * Takes a draft's lock until this tab closes, so that no two tabs ever send the same chain.
 * @param {string} name
 * @returns {Promise<boolean>}
 */
function claim(name) {
  return new Promise((resolve) => {
    navigator.locks
      .request(name, { ifAvailable: true }, (lock) => {
        resolve(lock !== null);
        return lock && new Promise(() => {});
      })
      .catch(() => resolve(false));
  });
}

export class Draft {
  /** Oldest first. @type {Save[]} */
  saves = [];
  /** @type {Problem | null} */
  problem = null;
  /** False while localStorage is full or forbidden: the saves then last only as long as the tab. */
  stored = true;
  editedAt = 0;

  /**
   * @param {string} name its key in localStorage
   * @param {ServerCopy & {id: string, active_s: number}} assignment
   */
  constructor(name, { id, revision, state, answer, active_s }) {
    this.name = name;
    this.id = id;
    /** The revision that the first of `saves` builds on. */
    this.revision = revision;
    /** State and answer are as they will be once every save has arrived. */
    this.state = state;
    this.answer = answer;
    this.active_s = active_s;
  }

  /**
   * @param {string} userKey
   * @param {ServerCopy & {id: string, active_s: number}} assignment
   */
  static begin(userKey, assignment) {
    const draft = new Draft(prefix(userKey) + crypto.randomUUID(), assignment);
    claim(draft.name);
    return draft;
  }

  /**
   * Takes over what this user's closed tabs left behind, oldest first.
   * @param {string} userKey
   */
  static async abandoned(userKey) {
    /** @type {string[]} */
    let names;
    try {
      names = Object.keys(localStorage).filter((name) => name.startsWith(prefix(userKey)));
    } catch {
      return [];
    }
    const drafts = [];
    for (const name of names) {
      const record = (await claim(name)) && JSON.parse(localStorage.getItem(name) ?? "null");
      if (record) drafts.push(Object.assign(new Draft(name, record), record));
    }
    return /** @type {Draft[]} */ (drafts).sort((a, b) => a.editedAt - b.editedAt);
  }

  get unsettled() {
    return this.saves.length > 0 || this.problem !== null;
  }

  /**
   * @param {unknown} answer
   * @param {boolean} submit
   */
  add(answer, submit) {
    // A save that was tried may have arrived, and a submission stands until the next: neither is replaced.
    const last = this.saves.at(-1);
    if (last && !last.tried && (submit || !last.submit)) this.saves.pop();
    this.answer = structuredClone(answer);
    this.state = submit ? "submitted" : "open";
    this.editedAt = Date.now();
    this.saves.push({ key: crypto.randomUUID(), answer: this.answer, submit, active_s: +this.active_s.toFixed(1) });
    this.store();
  }

  store() {
    this.stored = true;
    try {
      if (this.unsettled) localStorage.setItem(this.name, JSON.stringify(this));
      else localStorage.removeItem(this.name);
    } catch {
      this.stored = !this.unsettled;
    }
  }
}
