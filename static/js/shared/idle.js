/** Keeps the sign-in alive while someone works, and covers the page once it has run out. Nothing under the cover is lost. */

import { ApiError, csrfToken, request } from "./api.js";
import { byId } from "./dom.js";

const REPORT_EVERY_MS = 60_000;
const ASK_AGAIN_MS = 3000;

const cover = byId("signed-out", HTMLDialogElement);
const timeoutMs = 1000 * Number(cover.dataset.timeoutS);
let activeAt = Date.now();
let reportedAt = activeAt;
// Loading the page may not have been noted, so the server is asked a little early.
let askAt = activeAt + timeoutMs - REPORT_EVERY_MS;
let isAsking = false;
let isSignedOut = false;

function hide() {
  isSignedOut = true;
  for (const video of document.querySelectorAll("video")) video.pause();
  if (!cover.open) cover.showModal();
}

function reveal() {
  if (!isSignedOut) return;
  isSignedOut = false;
  // Signing in replaced the token, and a form that was half filled in must still go through.
  for (const field of document.querySelectorAll("input")) if (field.name === "csrfmiddlewaretoken") field.value = csrfToken();
  cover.close();
}

/** @param {"GET" | "POST"} method A POST counts as activity. Another tab's counts too, so only the server knows. */
async function ask(method) {
  isAsking = true;
  try {
    const { seconds_left } = await request("/api/session/", { method, userKey: cover.dataset.userKey });
    askAt = Date.now() + 1000 * seconds_left;
    reveal();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (error.status === 401 || Date.now() - activeAt > timeoutMs) hide();
    askAt = Date.now() + ASK_AGAIN_MS;
  }
  isAsking = false;
}

function check() {
  if (isAsking) return;
  if (activeAt > reportedAt && Date.now() - reportedAt > REPORT_EVERY_MS && Date.now() - activeAt < REPORT_EVERY_MS) {
    reportedAt = Date.now();
    ask("POST");
  } else if (Date.now() >= askAt) ask("GET");
}

for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) {
  addEventListener(type, () => isSignedOut || (activeAt = Date.now()), { capture: true, passive: true });
}
addEventListener("focus", () => isSignedOut && ask("GET"));
// In a browser without closedby, Escape closes any dialog.
cover.addEventListener("close", () => isSignedOut && cover.showModal());
// By the clock and not by one long timer, which stands still while a laptop sleeps.
setInterval(check, 1000);
