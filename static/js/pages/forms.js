/** What every server-rendered page adds to htmx: its token, its errors, confirmations, waiting and copy buttons. */

import { csrfToken } from "../shared/api.js";
import { byId } from "../shared/dom.js";

const trouble = byId("trouble");
// A page is not told when the person stops a form on its way, so the form frees itself.
const LONGEST_WAIT_MS = 10_000;

/** @typedef {{elt: HTMLElement, xhr: XMLHttpRequest, successful?: boolean, headers: Record<string, string>, requestConfig: {verb: string}}} HtmxDetail */

/**
 * @param {string} name
 * @param {(detail: HtmxDetail) => void} listener
 */
function onHtmx(name, listener) {
  document.addEventListener(`htmx:${name}`, (event) => listener(/** @type {CustomEvent} */ (event).detail));
}

/** @param {XMLHttpRequest} xhr */
function cause(xhr) {
  if (xhr.status === 400) return xhr.responseText;
  return xhr.status ? "That did not work. Reload the page and try again." : "The server cannot be reached, so that was not done.";
}

onHtmx("configRequest", ({ headers }) => (headers["X-CSRFToken"] = csrfToken()));

onHtmx("afterRequest", ({ elt, xhr, successful, requestConfig }) => {
  // A poll that fails is simply tried again, and a request that a newer one replaced did not fail.
  if (requestConfig.verb === "get" || (xhr.readyState === XMLHttpRequest.UNSENT && !successful)) return;
  trouble.hidden = Boolean(successful);
  trouble.textContent = successful ? "" : cause(xhr);
  const outcome = elt instanceof HTMLTableRowElement && elt.querySelector("output");
  if (outcome) {
    outcome.value = successful ? "Saved" : "Not saved";
    outcome.classList.toggle("failed", !successful);
  }
});

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) event.preventDefault();
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), LONGEST_WAIT_MS);
});

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement) || !target.dataset.copy) return;
  const source = byId(target.dataset.copy, HTMLInputElement);
  source.select();
  await navigator.clipboard.writeText(source.value);
  target.textContent = "Copied";
});
