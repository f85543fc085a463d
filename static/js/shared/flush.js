/** For pages outside the tools: sends what this user's closed tabs left unsent, and says so in #unsent. */

import { byId, make, pageData } from "./dom.js";
import { Outbox } from "./outbox.js";
import { saveState } from "./save-state.js";

const outbox = new Outbox(pageData("user-key"));
const notice = byId("unsent");

outbox.addEventListener("change", () => {
  const state = saveState(outbox);
  const [troubled] = outbox.troubled;
  if (state === "saved") {
    notice.replaceChildren("Work left unsent on this computer is now saved. ", make("a", { href: "" }, "Refresh the list"));
  } else if (state === "saving") {
    notice.replaceChildren("Sending work that was left unsent on this computer…");
  } else if (outbox.obstacle) {
    const cause = { offline: "the server can be reached", "disk-full": "the server's disk has room", "signed-out": "you sign in again" }[outbox.obstacle];
    notice.replaceChildren(`This computer holds unsent work of yours. It will be sent when ${cause}.`);
  } else if (state === "conflict") {
    const link = make("a", { href: `/work/${troubled.id}/` }, "Choose which version counts");
    notice.replaceChildren("Work left unsent on this computer was also changed elsewhere. ", link);
  } else {
    const dismiss = make("button", { className: "small", onclick: () => outbox.giveWay(troubled).then(() => location.reload()) }, "Discard it");
    notice.replaceChildren(`A change left unsent on this computer was not accepted: ${troubled.problem?.detail} `, dismiss);
  }
  notice.className = `notice ${{ saved: "success", saving: "" }[/** @type {string} */ (state)] ?? "warning"}`;
  notice.dataset.state = state;
  notice.hidden = false;
});
await outbox.start();
