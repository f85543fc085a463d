/** The files that a person drops on the page or chooses, folders included. */

import { byId } from "../shared/dom.js";

// What an operating system leaves in folders.
const CLUTTER = /(^|\/)(\.[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/i;

/** @typedef {{name: string, file: File}} Dropped The name includes the folders that were dropped. */

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Dropped[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader hands out a hundred entries at a time.
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    found.push(...(await Promise.all(batch.map(filesIn))));
  }
  return found.flat();
}

/** @param {File} file */
function named(file) {
  return { name: file.webkitRelativePath || file.name, file };
}

/** @param {(dropped: Dropped[]) => void} receive gets them in order of name, from a drop or any file chooser */
export function onFiles(receive) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  /** @param {Dropped[]} found */
  const pass = (found) => receive(found.filter(({ name }) => !CLUTTER.test(name)).sort((a, b) => compare(a.name, b.name)));

  /** @param {EventTarget | null} input */
  const takeChosen = (input) => {
    if (!(input instanceof HTMLInputElement) || !input.files?.length) return;
    pass([...input.files].map(named));
    input.value = "";
  };
  document.addEventListener("change", ({ target }) => takeChosen(target));
  // On a slow connection a person can choose before this script has arrived.
  document.querySelectorAll("input").forEach(takeChosen);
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
      return entry?.isDirectory ? filesIn(entry) : [item.getAsFile()].filter((file) => file !== null).map(named);
    });
    const files = await Promise.all(found).catch(() => null);
    const textContent = files ? "" : "Something in that folder cannot be read, so nothing was added. Copy it to this computer and drop the copy.";
    Object.assign(byId("trouble"), { textContent, hidden: files !== null });
    if (files) pass(files.flat());
  });
}
