/** Every command of the landmark editor. Keys, buttons and the help sheet all read this table. */

import { byId } from "../shared/dom.js";
import { listCommands } from "../shared/list-commands.js";
import { holdsAll, mapped, toggled, withPlaces } from "./answer.js";
import { closed, slid, spacedEvenly } from "./contours.js";
import { ALL_POINTS, POINT_COUNT } from "./face-model.js";
import { boxAround, middleOf, plus, times } from "./geometry.js";
import { transformed } from "./gestures.js";

/**
 * @typedef {import("../shared/commands.js").Command} Command
 * @typedef {Record<string, Omit<Command, "group">>} Group
 * @typedef {import("./editor.js").Editor} Editor
 * @typedef {import("./geometry.js").Point} Point
 */

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {string} key */
const sign = (key) => (key.startsWith("Shift+") ? -1 : 1);

/**
 * @param {Editor} editor
 * @param {keyof Editor["switches"]} name
 */
function switching({ switches }, name) {
  return { run: () => void (switches[name] = !switches[name]), pressed: () => switches[name] };
}

/**
 * @param {Editor} editor
 * @returns {Group}
 */
function work(editor) {
  const { session } = editor;
  const startOver = (/** @type {boolean} */ carry) => {
    editor.commit((carry && editor.starts.carried) || editor.starts.proposed);
    editor.showFace();
  };
  return {
    ...listCommands(session, { submit: () => session.submit(editor.answer) }),
    undo: { label: "Undo", keys: ["Mod+z"], repeats: true, enabled: () => editor.editable && editor.history.past.length > 0, run: () => editor.travel("undo") },
    redo: {
      label: "Redo",
      keys: ["Mod+y", "Mod+Shift+z"],
      repeats: true,
      enabled: () => editor.editable && editor.history.future.length > 0,
      run: () => editor.travel("redo"),
    },
    carry: {
      label: "Carry from previous frame",
      keys: ["y"],
      enabled: () => editor.editable && editor.starts.carried !== null,
      pressed: () => editor.answer.carried,
      run: () => startOver(!editor.answer.carried),
    },
    restart: { label: "Start over", keys: [], enabled: () => editor.editable, run: () => startOver(editor.answer.carried) },
    unusable: {
      label: "Unusable",
      keys: ["u"],
      enabled: () => editor.editable,
      pressed: () => Boolean(editor.answer.unusable),
      run: () => (editor.answer.unusable ? editor.commit({ ...editor.answer, unusable: "" }) : byId("unusable", HTMLDialogElement).showModal()),
    },
  };
}

/**
 * @param {Editor} editor
 * @param {import("./pointer.js").Pointer} pointer
 * @returns {Group}
 */
function selecting(editor, pointer) {
  const step = (/** @type {number} */ by) => {
    const from = editor.selection.length === 1 ? editor.selection[0] + by : (editor.target[0] ?? 0);
    editor.goTo([(from + POINT_COUNT) % POINT_COUNT]);
  };
  const escape = () => {
    if (pointer.dragging) pointer.cancel();
    else if (editor.picture.offset) editor.picture.scrubTo(0);
    else if (editor.switches.lasso || editor.switches.slide) editor.switches.lasso = editor.switches.slide = false;
    else if (editor.selection.length) editor.select([]);
    else {
      editor.guided = null;
      editor.showFace();
    }
  };
  const parts = editor.model.parts.map(({ key, name, points }, index) => {
    const pressed = () => editor.target.length === points.length && holdsAll(editor.target, points);
    const run = () => (pressed() && editor.selection.length ? editor.select([]) : editor.goTo(points));
    return [key, { label: name, keys: [String(index + 1)], pressed, run }];
  });
  return {
    ...Object.fromEntries(parts),
    all: { label: "The whole face", keys: ["9", "Mod+a"], run: () => editor.goTo(ALL_POINTS) },
    lasso: { label: "Lasso", keys: ["l"], ...switching(editor, "lasso") },
    nextPoint: { label: "Next point", keys: ["d"], repeats: true, run: () => step(1) },
    previousPoint: { label: "Previous point", keys: ["a"], repeats: true, run: () => step(-1) },
    escape: { label: "Cancel, or select nothing", keys: ["Escape"], run: escape },
  };
}

/**
 * @param {Editor} editor
 * @returns {Group}
 */
function checking(editor) {
  const marking = (/** @type {"pinned" | "occluded" | "unplaceable"} */ mark) => ({
    enabled: () => editor.editable && editor.target.length > 0,
    pressed: () => holdsAll(editor.answer[mark], editor.target),
    run: () => editor.commit(toggled(editor.answer, mark, editor.target)),
  });
  return {
    guided: { label: "Guided pass: confirm, next part", keys: ["Space"], pressed: () => editor.guided !== null, run: () => editor.guide(1) },
    guidedBack: { label: "Guided pass: part before", keys: ["Shift+Space"], enabled: () => editor.guided !== null, run: () => editor.guide(-1) },
    doubtful: { label: "Least certain", keys: ["j"], enabled: () => editor.unjudged.length > 0, run: () => editor.goToLeastCertain() },
    confirm: { label: "Confirm", keys: ["c"], ...marking("pinned") },
    occluded: { label: "Occluded", keys: ["o"], ...marking("occluded") },
    unplaceable: { label: "Can't place", keys: ["x"], ...marking("unplaceable") },
  };
}

/**
 * @param {Editor} editor
 * @returns {Group}
 */
function moving(editor) {
  const { model } = editor;
  /** A small step, of which a series undoes as one. */
  const stepping = (/** @type {string} */ series, /** @type {(key: string) => import("./answer.js").Answer} */ edit, least = 1) => ({
    repeats: true,
    enabled: () => editor.editable && editor.selection.length >= least,
    run: (/** @type {string} */ key) => editor.commit(edit(key), `${series} ${editor.selection}`),
  });
  const nudging = (/** @type {number} */ lengthPx) =>
    stepping("nudge", (key) => mapped(editor.answer, editor.selection, (point) => plus(point, times(ARROWS[key.replace("Shift+", "")], lengthPx))));
  const transform = (/** @type {number} */ angle, /** @type {number} */ factor) => {
    const { answer, selection } = editor;
    return transformed(answer, selection, middleOf(boxAround(selection.map((index) => answer.points[index]))), angle, factor);
  };
  const placing = (/** @type {() => Map<number, Point>} */ places) => ({
    enabled: () => editor.editable && places().size > 0,
    run: () => editor.commit(withPlaces(editor.answer, places())),
  });
  return {
    refit: { label: "Others follow", keys: ["r"], ...switching(editor, "refit") },
    nudge: { label: "Nudge by ¼ pixel", keys: Object.keys(ARROWS), shownAs: "← ↑ ↓ →", ...nudging(0.25) },
    push: { label: "Nudge by a pixel", keys: Object.keys(ARROWS).map((key) => `Shift+${key}`), shownAs: "Shift + arrow", ...nudging(1) },
    slide: { label: "Slide", keys: ["s"], ...switching(editor, "slide"), enabled: () => editor.editable },
    slideStep: {
      label: "Slide a step on, back",
      keys: ["w", "Shift+w"],
      ...stepping("slide", (key) => withPlaces(editor.answer, slid(model, editor.answer.points, editor.selection, sign(key) / 2))),
    },
    turn: { label: "Turn clockwise, back", keys: ["t", "Shift+t"], ...stepping("turn", (key) => transform((sign(key) * Math.PI) / 180, 1), 2) },
    scale: { label: "Bigger, smaller", keys: ["b", "Shift+b"], ...stepping("scale", (key) => transform(0, 1.02 ** sign(key)), 2) },
    even: { label: "Space evenly", keys: ["e"], ...placing(() => spacedEvenly(model, editor.answer.points, editor.target)) },
    close: { label: "Close eye or lips", keys: ["k"], ...placing(() => closed(model, editor.answer, editor.target)) },
  };
}

/**
 * @param {Editor} editor
 * @returns {Group}
 */
function seeing(editor) {
  const { view, picture, switches } = editor;
  const zoom = (/** @type {number} */ factor) => {
    const chosen = editor.selection.map((index) => view.toStage(editor.answer.points[index]));
    view.zoomBy(factor, chosen.length ? middleOf(boxAround(chosen)) : view.middle);
  };
  return {
    fit: { label: "Whole face", keys: ["f", "0"], run: () => editor.showFace() },
    zoomPart: { label: "Zoom to the selection", keys: ["z"], enabled: () => editor.target.length > 0, run: () => editor.zoomTo(editor.target, 0.25) },
    // On AZERTY the minus sign shares its key with the 6, so zooming has letters too.
    zoomIn: { label: "Zoom in", keys: ["+", "=", "i"], repeats: true, run: () => zoom(Math.SQRT2) },
    zoomOut: { label: "Zoom out", keys: ["-", "Shift+i"], repeats: true, run: () => zoom(Math.SQRT1_2) },
    hide: { label: "Hide points while held", keys: ["h"], pressed: () => switches.hidden, run: () => (switches.hidden = true), release: () => (switches.hidden = false) },
    numbers: { label: "Numbers", keys: ["v"], ...switching(editor, "numbers") },
    loupe: { label: "Loupe", keys: ["m"], ...switching(editor, "loupe") },
    depth: { label: "Depth", keys: ["Shift+v"], enabled: () => Boolean(picture.source.depth_url), pressed: () => picture.showsDepth, run: () => picture.toggleDepth() },
    earlier: { label: "Look a frame earlier", keys: [","], repeats: true, run: () => picture.scrubTo(picture.offset - 1) },
    later: { label: "Look a frame later", keys: [".", ";"], repeats: true, run: () => picture.scrubTo(picture.offset + 1) },
  };
}

/**
 * @param {Editor} editor
 * @param {import("./pointer.js").Pointer} pointer
 */
export function commandTable(editor, pointer) {
  const groups = {
    Work: work(editor),
    Check: checking(editor),
    Select: selecting(editor, pointer),
    Move: moving(editor),
    See: seeing(editor),
  };
  const duringDrag = ["escape", "hide", "refit", "loupe", "numbers", "zoomIn", "zoomOut"];
  /** @type {Record<string, Command>} */
  const table = {};
  for (const [group, commands] of Object.entries(groups)) {
    for (const [name, command] of Object.entries(commands)) {
      const redrawing = (/** @type {(key: string) => void} */ action) => (key = "") => {
        // Anything else would act on an answer that the drag is about to replace.
        if (pointer.dragging && !duringDrag.includes(name)) return;
        action(key);
        editor.changed();
      };
      table[name] = { ...command, group, run: redrawing(command.run), release: command.release && redrawing(command.release) };
    }
  }
  return table;
}
