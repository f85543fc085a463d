/** The Recordings page: adds dropped or chosen files one after another, with progress. */

import { request } from "../shared/api.js";
import { byId, make } from "../shared/dom.js";
import { onFiles } from "./dropped.js";
import { sendFiles, trouble } from "./sending.js";

const form = byId("upload", HTMLFormElement);
const list = byId("upload-list");
const bar = make("progress", { ariaLabel: "Upload" });
const doing = make("span");
const current = make("li", {}, doing, bar);
// The server reads the whole file once more for its checksum.
const ADDING_TIMEOUT_MS = 600_000;

/** @typedef {import("./dropped.js").Dropped & {fields: object}} Upload */
/** @type {Upload[]} The first is being sent. */
const waiting = [];

function showList() {
  byId("uploads").hidden = !list.childElementCount;
}

/**
 * @param {Upload} upload
 * @param {string} text
 * @param {{troubled?: boolean, mayRetry?: boolean}} [kind]
 */
function report(upload, text, { troubled = true, mayRetry = false } = {}) {
  const actions = make("span", { className: "row" });
  const line = make("li", { className: troubled ? "troubled" : "" }, make("span", { role: "status" }, make("strong", {}, upload.file.name), ` ${text}`), actions);
  const dismiss = () => (line.remove(), showList());
  if (mayRetry) actions.append(make("button", { className: "small", onclick: () => (dismiss(), enqueue([upload])) }, "Try again"));
  actions.append(make("button", { className: "small quiet", onclick: dismiss }, "Dismiss"));
  list.append(line);
}

/** @param {Upload} upload */
async function deliver(upload) {
  try {
    const [id] = await sendFiles(form.dataset.uploads ?? "", [upload], (share) => (bar.value = share));
    const outcome = await request(form.action, { body: { upload: id, ...upload.fields }, timeoutMs: ADDING_TIMEOUT_MS });
    if (outcome.job) document.body.dispatchEvent(new Event("news"));
    else report(upload, `is already in the study, as ${outcome.duplicate_of}.`, { troubled: false });
  } catch (error) {
    const { cause, mayRetry } = trouble(error);
    report(upload, `was not ${mayRetry ? "sent" : "added"}. ${cause}`, { mayRetry });
  }
}

/** @param {Upload[]} uploads */
async function enqueue(uploads) {
  const alreadySending = waiting.length > 0;
  waiting.push(...uploads);
  if (alreadySending) return;
  list.prepend(current);
  while (waiting.length) {
    doing.textContent = `Sending ${waiting[0].file.name}${waiting.length > 1 ? `, then ${waiting.length - 1} more` : ""}`;
    bar.value = 0;
    showList();
    await deliver(waiting[0]);
    waiting.shift();
  }
  current.remove();
  showList();
}

onFiles((dropped) => {
  // The fields are read now, so that they can be changed for the next batch while this one is sent.
  const fields = Object.fromEntries(new FormData(form));
  enqueue(dropped.map((one) => ({ ...one, fields })));
});
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (waiting.length) event.preventDefault();
});
