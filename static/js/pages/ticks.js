/** Tick boxes in a list, and the bar #bulk that acts on the ticked rows. Shift ticks a range; Enter goes to the bar. */

import { byId, setText } from "../shared/dom.js";

const bar = byId("bulk", HTMLFormElement);
const all = byId("tick-all", HTMLInputElement);
/** @type {HTMLInputElement | undefined} */
let last;

const boxes = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('input[name="ticked"]'))];

function show() {
  const count = boxes().filter((box) => box.checked).length;
  bar.hidden = count === 0;
  // What was typed for the last rows must not reach the next ones unnoticed.
  if (count === 0) bar.reset();
  setText(byId("ticked-count"), `${count} ticked`);
  all.checked = count > 0 && count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!(target instanceof HTMLInputElement && target.closest(".tick"))) return;
  const rows = boxes();
  if (target === all) {
    for (const box of rows) box.checked = all.checked;
  } else {
    if (shiftKey && last?.isConnected) {
      const ends = [rows.indexOf(last), rows.indexOf(target)];
      for (const box of rows.slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = target.checked;
    }
    last = target;
  }
  show();
  target.scrollIntoView({ block: "nearest" });
});

document.addEventListener("keydown", (event) => {
  if (!(event.key === "Enter" && event.target instanceof HTMLElement && event.target.closest(".tick"))) return;
  // The browser would send the bar's form unseen.
  event.preventDefault();
  /** @type {HTMLElement} */ (bar.querySelector("label > *")).focus();
});

document.addEventListener("htmx:afterSettle", show);
addEventListener("pageshow", show);
