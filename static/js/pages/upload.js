/** Sends dropped or chosen files one after another, with progress. */

import { csrfToken } from "../shared/api.js";
import { byId, make } from "../shared/dom.js";

const form = byId("upload", HTMLFormElement);
const chooser = byId("files", HTMLInputElement);
const list = byId("upload-list");
const bar = make("progress", { ariaLabel: "Upload" });
const doing = make("span");
const current = make("li", {}, doing, bar);
// What an operating system leaves in folders.
const CLUTTER = /^(\..*|Thumbs\.db|desktop\.ini)$/i;

/** @typedef {{file: File, fields: FormData}} Upload */
/** @type {Upload[]} The first is being sent. */
const waiting = [];

/**
 * @param {Upload} upload
 * @returns {Promise<XMLHttpRequest>} once it has ended, well or not
 */
function send({ file, fields }) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // fetch reports no progress.
    request.open("POST", form.action);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
    request.onloadend = () => resolve(request);
    fields.set("file", file);
    request.send(fields);
  });
}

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
  const limit = Number(form.dataset.maxBytes);
  if (upload.file.size > limit) return report(upload, `was not added. It is larger than ${limit / 2 ** 30} GB.`);
  const { status, response } = await send(upload);
  if (status === 202) return document.body.dispatchEvent(new Event("news"));
  if (status === 200) return report(upload, `is already in the study, as ${response.duplicate_of}.`, { troubled: false });
  if (status === 400) return report(upload, `was not added. ${response?.detail ?? ""}`);
  const signedOut = status === 401 || status === 403;
  const cause = signedOut ? "Sign in again in another tab." : (response?.detail ?? "The server did not answer.");
  report(upload, `was not sent. ${cause}`, { mayRetry: true });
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

/** @param {File[]} files */
function add(files) {
  const wanted = files.filter((file) => !CLUTTER.test(file.name));
  wanted.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  // The fields are read now, so that they can be changed for the next batch while this one is sent.
  enqueue(wanted.map((file) => ({ file, fields: new FormData(form) })));
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  // A reader hands out a hundred entries at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) files.push(...(await filesIn(inner)));
  }
  return files;
}

chooser.addEventListener("change", () => {
  add([...(chooser.files ?? [])]);
  chooser.value = "";
});
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const found = [...event.dataTransfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : [item.getAsFile()].filter((file) => file !== null);
  });
  add((await Promise.all(found)).flat());
});
addEventListener("beforeunload", (event) => {
  if (waiting.length) event.preventDefault();
});
