/** Shows what the outbox is doing, and asks the person when it cannot go on alone. */

import { byId, make, setText } from "./dom.js";

/**
 * @typedef {import("./outbox.js").Outbox} Outbox
 * @typedef {import("./draft.js").Draft} Draft
 */

const LABELS = {
  saved: "Saved",
  saving: "Saving…",
  offline: "Not saved: no connection",
  "signed-out": "Not saved: signed out",
  "disk-full": "Not saved: server's disk full",
  conflict: "Not applied: changed elsewhere",
  locked: "Not applied: locked",
  refused: "Not saved",
};

/** @param {Outbox} outbox */
export function saveState(outbox) {
  return outbox.obstacle ?? outbox.troubled[0]?.problem?.kind ?? (outbox.unsent.length ? "saving" : "saved");
}

/**
 * @param {string} label
 * @param {() => unknown} action
 */
function choice(label, action) {
  return make("button", { type: "button", className: "small", onclick: action }, label);
}

/**
 * @param {Outbox} outbox
 * @param {{shown: () => Draft | undefined, open: (id: string) => unknown, keepMine: (draft: Draft) => unknown, giveWay: (draft: Draft) => unknown}} session
 * @returns {(Node | string)[]}
 */
function advice(outbox, session) {
  const kept = outbox.unsent.every((draft) => draft.stored)
    ? "Your changes are kept on this computer"
    : "This browser's storage is full or switched off, so keep this tab open. Your changes are kept in it";
  if (outbox.obstacle === "offline") return [`The server cannot be reached. ${kept} and will be sent when it is back.`];
  if (outbox.obstacle === "disk-full") return [`The server's disk is full. Tell whoever runs facegold. ${kept} and will be sent once there is room.`];
  if (outbox.obstacle === "signed-out") {
    const href = byId("save-state").dataset.signIn;
    const link = make("a", { href, target: "_blank", className: "button small" }, "Sign in again");
    return [`You are signed out. ${kept} and will be sent once you sign in.`, link];
  }
  const draft = outbox.troubled.find((other) => other === session.shown()) ?? outbox.troubled[0];
  if (!draft?.problem) {
    const unstored = outbox.unsent.some((other) => !other.stored);
    return unstored ? ["This browser's storage is full or switched off. Wait for “Saved” before you close the tab."] : [];
  }
  const here = draft.id === session.shown()?.id;
  const subject = here ? "This item" : "An earlier item";
  const giveWay = () => session.giveWay(draft);
  if (draft.problem.kind === "locked") {
    return [`${subject} was locked before your last change arrived. The change is on record but does not count.`, choice("OK", giveWay)];
  }
  const show = here ? "" : choice("Show it", () => session.open(draft.id));
  if (draft.problem.kind === "refused") {
    return [`${subject} could not be saved: ${draft.problem.detail}`, show, choice("Discard the change", giveWay)];
  }
  const text = `${subject} was also changed in another tab or on another computer. Both versions are on record.`;
  if (!here) return [text, show];
  const mine = draft === session.shown() ? "Keep this version" : "Use the version from the closed tab";
  return [`${text} Which one counts?`, choice(mine, () => session.keepMine(draft)), choice("Use the other version", giveWay)];
}

/**
 * @param {Outbox} outbox
 * @param {Parameters<typeof advice>[1]} session
 */
export function showSaveState(outbox, session) {
  const state = saveState(outbox);
  const badge = byId("save-state");
  badge.dataset.state = state;
  setText(badge, LABELS[state]);

  const banner = byId("save-advice");
  const next = make("div", {}, ...advice(outbox, session));
  const about = outbox.troubled.map((draft) => draft.name).join();
  // Retries must not rebuild a button under the pointer.
  if (next.textContent !== banner.textContent || banner.dataset.about !== about) banner.replaceChildren(...next.childNodes);
  banner.dataset.about = about;
  banner.hidden = !banner.textContent;
}
