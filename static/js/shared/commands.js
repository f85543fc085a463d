/** One table of commands drives the keys, the buttons marked data-command, and the help sheet. */

import { byId, leavingFocus, make } from "./dom.js";

/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string} group its heading on the help sheet
 * @property {string[]} keys such as "r", "Shift+r", "Mod+z" (Ctrl or ⌘), "1", "?", "Space", "Alt+ArrowUp"
 * @property {(key: string) => void} run gets the entry of `keys` that was pressed; from a button, the first
 * @property {() => void} [release] makes it a command that lasts while its key or button is held
 * @property {() => boolean} [enabled]
 * @property {() => boolean} [pressed] makes its button a toggle
 * @property {boolean} [repeats] runs again while the key is held
 * @property {boolean} [whileTyping] works inside a field too; for keys that type nothing, such as Mod+Enter
 * @property {boolean} [singleClick] a double click runs it once, so that it cannot act on the next item unseen
 * @property {string} [shownAs] stands for a long list of keys on the help sheet
 */

/** @type {Record<string, string>} */
const KEY_LABELS = {
  Mod: /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  PageUp: "Page Up",
  PageDown: "Page Down",
};

/** @param {string} key */
function keyLabel(key) {
  return key
    .split(/\+(?=.)/)
    .map((part) => KEY_LABELS[part] ?? (part.length === 1 ? part.toUpperCase() : part))
    .join("+");
}

/**
 * The names that a key press goes by, best first. Letters and signs count as labelled. The top row counts as
 * digits with or without Shift, because AZERTY puts & é " ' ( there.
 * @param {KeyboardEvent} event
 */
function keyNames(event) {
  const held = event.getModifierState("AltGraph")
    ? ""
    : (event.ctrlKey || event.metaKey ? "Mod+" : "") + (event.altKey ? "Alt+" : "");
  const shift = event.shiftKey ? "Shift+" : "";
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  const letter = event.code.match(/^Key(.)$/)?.[1];
  // A layout without Latin letters goes by the key's place.
  const key = letter && /^[^\p{ASCII}\p{Script=Latin}]$/u.test(event.key) ? letter : event.key;
  const names = digit && !shift ? [digit] : [];
  if (/^[a-z]$/i.test(key)) names.push(shift + key.toLowerCase());
  else if (key === " ") names.push(`${shift}Space`);
  else names.push(key.length === 1 ? key : shift + key);
  return names.map((name) => held + name);
}

/**
 * Whether the focused control has its own use for this key.
 * @param {KeyboardEvent} event
 */
function belongsToControl({ target, key, ctrlKey, metaKey }) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input[type=range]")) return /^(Arrow|Page|Home|End)/.test(key);
  if (target.matches("input[type=radio]")) return key.startsWith("Arrow");
  if (target.matches("input[type=checkbox]")) return key === " ";
  if (target.matches("button, a, summary")) return (key === "Enter" || key === " ") && !ctrlKey && !metaKey;
  return target.isContentEditable || target.matches("input, textarea, select");
}

export class Commands {
  /** Held commands, by the code of the key that holds them. @type {Map<string, Command>} */
  #held = new Map();
  /** @type {Map<HTMLButtonElement, Command>} */
  #buttons = new Map();

  /** @param {Record<string, Command>} table */
  constructor(table) {
    /** @type {Record<string, Command>} */
    this.table = {
      ...table,
      help: { label: "Help", group: "Help", keys: ["?", "F1"], run: () => byId("help", HTMLDialogElement).showModal() },
    };
    /** @type {Map<string, Command>} */
    this.byKey = new Map();
    for (const command of Object.values(this.table)) {
      for (const key of command.keys) {
        if (this.byKey.has(key)) throw new Error(`Two commands have the key ${key}`);
        this.byKey.set(key, command);
      }
    }
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.#release(event.code));
    addEventListener("blur", () => [...this.#held.keys()].forEach((code) => this.#release(code)));
    for (const button of document.querySelectorAll("button")) {
      if (button.dataset.command) this.bind(button, button.dataset.command);
    }
    this.#writeSheet();
    this.refresh();
  }

  /**
   * An empty button gets the command's label, and an empty <kbd> inside it the key.
   * @param {HTMLButtonElement} button
   * @param {string} name
   */
  bind(button, name) {
    const command = this.table[name];
    const [key = ""] = command.keys;
    if (!button.hasChildNodes()) button.append(command.label, key && make("kbd"));
    for (const cap of button.querySelectorAll("kbd:empty")) {
      cap.append(keyLabel(key));
      cap.ariaHidden = "true";
    }
    button.title = key ? `${command.label} (${keyLabel(key)})` : command.label;
    if (key) button.ariaKeyShortcuts = key.replace("Mod", "Control");
    leavingFocus(button);
    if (command.release) {
      button.addEventListener("pointerdown", (event) => event.button || this.#run(command, key, name));
      button.addEventListener("keydown", (event) => {
        if (belongsToControl(event) && !event.repeat) this.#run(command, key, event.code);
      });
      for (const type of ["pointerup", "pointerleave"]) button.addEventListener(type, () => this.#release(name));
    } else {
      button.addEventListener("click", (event) => {
        if (!command.singleClick || event.detail < 2) this.#run(command, key, name);
      });
    }
    this.#buttons.set(button, command);
  }

  /** Brings the buttons up to date. It follows every command by itself; call it after other changes. */
  refresh() {
    for (const [button, command] of this.#buttons) {
      button.disabled = command.enabled?.() === false;
      if (command.pressed) button.ariaPressed = String(command.pressed());
    }
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    // Autofill sends key events that have no key.
    if (!event.key || event.defaultPrevented || event.isComposing || document.querySelector("dialog:modal")) return;
    const key = keyNames(event).find((name) => this.byKey.has(name)) ?? "";
    const command = this.byKey.get(key);
    if (!command || (belongsToControl(event) && !command.whileTyping)) return;
    event.preventDefault();
    if (!event.repeat || command.repeats) this.#run(command, key, event.code);
  }

  /**
   * @param {Command} command
   * @param {string} key
   * @param {string} holder
   */
  #run(command, key, holder) {
    if (command.enabled?.() === false) return;
    if (command.release) this.#held.set(holder, command);
    command.run(key);
    this.refresh();
  }

  /** @param {string} holder */
  #release(holder) {
    this.#held.get(holder)?.release?.();
    if (this.#held.delete(holder)) this.refresh();
  }

  #writeSheet() {
    const commands = Object.values(this.table).filter((command) => command.keys.length);
    for (const group of new Set(commands.map((command) => command.group))) {
      const rows = commands
        .filter((command) => command.group === group)
        .map(({ label, keys, shownAs }) => {
          const caps = (shownAs ? [shownAs] : keys.map(keyLabel)).map((text) => make("kbd", {}, text));
          return make("div", {}, make("dt", {}, label), make("dd", {}, ...caps));
        });
      byId("help-keys").append(make("section", {}, make("h3", {}, group), make("dl", {}, ...rows)));
    }
  }
}
