/** The Import page: sends what is dropped, then has the server check it. */

import { request } from "../shared/api.js";
import { byId } from "../shared/dom.js";
import { onFiles } from "./dropped.js";
import { sendFiles, trouble } from "./sending.js";

const FILES_AT_ONCE = 500;
const { uploads: uploadsUrl = "", files: filesUrl = "" } = byId("drop").dataset;
const status = byId("sending");
const bar = byId("sent", HTMLProgressElement);

/** @type {import("./dropped.js").Dropped[]} */
const waiting = [];
let isSending = false;

async function sendWaiting() {
  while (waiting.length) {
    const dropped = waiting.splice(0);
    status.textContent = `Sending ${dropped.length === 1 ? dropped[0].name : `${dropped.length} files`}…`;
    const uploads = await sendFiles(uploadsUrl, dropped, (share) => (bar.value = share));
    while (uploads.length) await request(filesUrl, { body: { uploads: uploads.splice(0, FILES_AT_ONCE) } });
  }
}

onFiles(async (dropped) => {
  for (const one of dropped) waiting.push(one);
  if (isSending || !waiting.length) return;
  isSending = true;
  status.className = "";
  status.hidden = bar.hidden = false;
  try {
    await sendWaiting();
    isSending = false;
    location.assign(location.pathname);
  } catch (error) {
    const { cause, mayRetry } = trouble(error);
    status.textContent = mayRetry ? `${cause} Drop the same files again, and they go on where they stopped.` : cause;
    status.className = "notice error";
    bar.hidden = true;
    isSending = false;
  }
});
addEventListener("beforeunload", (event) => {
  if (isSending) event.preventDefault();
});
