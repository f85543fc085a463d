/** Every command of the timeline tool, with its keys. */

import { listCommands } from "../shared/list-commands.js";
import { playerCommands } from "../shared/player-commands.js";
import { frameAt } from "../shared/player-times.js";
import { Refusal, isSuggestion } from "./editor.js";
import { inOrder } from "./intervals.js";

/**
 * @typedef {import("./tool.js").TimelineTool} Tool
 * @typedef {import("./intervals.js").Interval} Interval
 * @typedef {Record<string, import("../shared/commands.js").Command>} Table
 */

const NEW_EVENT_S = 0.4;
/** @type {import("./intervals.js").Side[]} */
const SIDES = ["both", "right", "left"];

/** @template T @param {T[]} values @param {T} value */
const following = (values, value) => values[(values.indexOf(value) + 1) % values.length];

/**
 * A command that edits what is selected.
 * @param {Tool} tool
 * @param {string} group
 * @param {(item: Interval) => void} edit
 */
function onSelected(tool, group, edit) {
  const { editor } = tool;
  return {
    group,
    enabled: () => tool.session.editable && editor.selected !== null,
    run: () => tool.attempt(() => editor.selected && edit(editor.selected)),
  };
}

/** @param {Tool} tool @returns {Table} */
function suggestionCommands(tool) {
  const { editor, player } = tool;
  const group = "Suggestions";
  /** Above 0 if it comes after the selection, or else after the playhead. @param {Interval} item */
  const order = (item) => (editor.selected ? inOrder(item, editor.selected) : item.end_frame - player.frame + 0.5);
  /** @param {Interval | undefined} item @param {string} otherwise */
  const go = (item, otherwise) => (item ? tool.review(item) : tool.panel.say(otherwise));
  /** @param {Interval} item */
  const goOnFrom = (item) => {
    const next = editor.waiting.find((one) => inOrder(one, item) > 0);
    if (next) return tool.review(next);
    tool.loop.stop();
    editor.select(null);
  };
  const moving = { group, enabled: () => tool.media !== null };
  /** @param {number} by */
  const grades = (by) => ({ group, enabled: () => editor.suggestions.length > 0, run: () => editor.showGrades(editor.gradesShown + by) });
  return {
    nextSuggestion: {
      group,
      label: "Next suggestion",
      keys: ["g"],
      enabled: () => tool.media !== null && editor.waiting.length > 0,
      run: () => tool.review(editor.waiting.find((one) => order(one) > 0) ?? editor.waiting[0]),
    },
    nextItem: {
      ...moving,
      label: "Next suggestion or event",
      keys: ["ArrowDown"],
      run: () => go(editor.items.find((one) => order(one) > 0), "Nothing comes after this."),
    },
    previousItem: {
      ...moving,
      label: "Previous suggestion or event",
      keys: ["ArrowUp"],
      run: () => go(editor.items.findLast((one) => order(one) < 0), "Nothing comes before this."),
    },
    accept: {
      label: "Accept and go on",
      keys: ["a"],
      singleClick: true,
      ...onSelected(tool, group, (item) => {
        editor.accept(item);
        goOnFrom(item);
      }),
    },
    reject: {
      label: "Reject and go on, or delete",
      keys: ["x", "Delete", "Backspace"],
      singleClick: true,
      ...onSelected(tool, group, (item) => {
        editor.remove(item);
        if (isSuggestion(item)) goOnFrom(item);
        else tool.loop.stop();
      }),
    },
    fewerGrades: { ...grades(-1), label: "Show only surer suggestions", keys: ["8"] },
    moreGrades: { ...grades(1), label: "Show fainter suggestions too", keys: ["9"] },
  };
}

/** @param {Tool} tool @returns {Table} */
function eventCommands(tool) {
  const { editor, player, session } = tool;
  const group = "Events";
  /** While the video plays, the event lasts for as long as the key is held. @param {string} label */
  const create = (label) => {
    /** @type {{event: Interval | null, series: string} | null} */
    let held = null;
    return {
      group,
      enabled: () => session.editable,
      run: () =>
        tool.attempt(() => {
          tool.loop.stop();
          const [{ frame, times }, series] = [player, crypto.randomUUID()];
          editor.create(label, frame, frameAt(times, times[frame] + NEW_EVENT_S), series);
          held = player.playing ? { event: editor.selected, series } : null;
        }),
      release: () => {
        if (held?.event && held.event === editor.selected) editor.moveEdge(held.event, "end_frame", player.frame, held.series);
        held = null;
      },
    };
  };
  /** @param {import("./intervals.js").Edge} edge */
  const setEdge = (edge) =>
    onSelected(tool, "Edges", (item) => {
      const { frame } = player;
      if (edge === "start_frame" ? frame > item.end_frame : frame < item.start_frame) {
        throw new Refusal(edge === "start_frame" ? "It cannot start after it ends." : "It cannot end before it starts.");
      }
      tool.loop.stop();
      if (editor.moveEdge(item, edge, frame) !== frame) throw new Refusal("It stops at its neighbour: events on one brow never overlap.");
    });
  /** The player shows the frame that the edge is then on. @param {import("./intervals.js").Edge} edge @param {number} by */
  const nudge = (edge, by) => ({
    ...onSelected(tool, "Edges", (item) => player.seek(editor.moveEdge(item, edge, item[edge] + by))),
    repeats: true,
  });
  /** @param {"undo" | "redo"} direction @param {"past" | "future"} steps */
  const travel = (direction, steps) => ({
    group,
    repeats: true,
    enabled: () => session.editable && editor.history[steps].length > 0,
    run: () => {
      editor[direction]();
      if (editor.selected) player.seek(editor.selected.start_frame);
    },
  });
  /** @param {Interval} item */
  const otherType = (item) => following(tool.media?.work.labels ?? [], item.label);
  /** The next side that is free, so that one taken brow does not block the other. @param {Interval} item */
  const changeSide = (item) => {
    const next = following(SIDES, item.side);
    try {
      editor.change(item, { side: next });
    } catch {
      editor.change(item, { side: following(SIDES, next) });
    }
  };
  return {
    newRaise: { ...create("raise"), label: "New raise from this frame", keys: ["r"] },
    newFrown: { ...create("frown"), label: "New frown from this frame", keys: ["f"] },
    type: { ...onSelected(tool, group, (item) => editor.change(item, { label: otherType(item) })), label: "Change the type", keys: ["t"] },
    side: { ...onSelected(tool, group, changeSide), label: "Both brows, right or left", keys: ["b"] },
    split: { ...onSelected(tool, group, (item) => editor.split(item, player.frame)), label: "Split before this frame", keys: ["d"] },
    merge: { ...onSelected(tool, group, (item) => editor.merge(item)), label: "Merge with the next", keys: ["m"] },
    deselect: { group, label: "Select nothing", keys: ["Escape"], run: () => (tool.loop.stop(), editor.select(null)) },
    undo: { ...travel("undo", "past"), label: "Undo", keys: ["Mod+z"] },
    redo: { ...travel("redo", "future"), label: "Redo", keys: ["Mod+Shift+z", "Mod+y"] },
    setStart: { ...setEdge("start_frame"), label: "Start on this frame", keys: ["i"] },
    setEnd: { ...setEdge("end_frame"), label: "End on this frame", keys: ["o"] },
    startEarlier: { ...nudge("start_frame", -1), label: "Start a frame earlier", keys: ["1"] },
    startLater: { ...nudge("start_frame", 1), label: "Start a frame later", keys: ["2"] },
    endEarlier: { ...nudge("end_frame", -1), label: "End a frame earlier", keys: ["3"] },
    endLater: { ...nudge("end_frame", 1), label: "End a frame later", keys: ["4"] },
  };
}

/** @param {Tool} tool @returns {Table} */
function viewCommands(tool) {
  const { editor, player, loop, watched } = tool;
  const { view } = tool.timeline;
  const { sound, ...shared } = playerCommands(player);
  const looking = { group: "Timeline", enabled: () => tool.media !== null };
  /** @param {number} factor */
  const zoom = (factor) => ({
    ...looking,
    repeats: true,
    run: () => {
      view.reveal(player.frame);
      view.zoom(factor, view.xOf(player.frame));
    },
  });
  return {
    ...shared,
    // Their usual keys have more frequent jobs here.
    sound: { ...sound, keys: ["v"] },
    replay: { ...shared.replay, keys: [] },
    mirror: { ...shared.mirror, keys: [] },
    loop: {
      group: "Player",
      label: "Loop",
      keys: ["l"],
      enabled: () => tool.media !== null && editor.selected !== null,
      pressed: () => loop.running,
      run: () => (loop.running || !editor.selected ? loop.stop() : tool.review(editor.selected)),
    },
    zoomIn: { ...zoom(2), label: "Zoom in", keys: ["+", "="] },
    zoomOut: { ...zoom(0.5), label: "Zoom out", keys: ["-"] },
    zoomAll: { ...looking, label: "Show the whole recording", keys: ["0"], run: () => view.set(0, Infinity) },
    unwatched: {
      group: "Timeline",
      label: "Play what is not yet watched",
      keys: ["w"],
      enabled: () => tool.media !== null && watched.gaps.length > 0,
      run: () => tool.sweep.start(),
    },
    rest: { ...looking, label: "Use this frame as the resting face", keys: ["k"], run: () => tool.stills.restOn(player.frame) },
  };
}

/** @param {Tool} tool @returns {Table} */
function verdictCommands(tool) {
  const { editor, session, panel } = tool;
  const group = "Your list";
  return {
    noEvents: {
      group,
      label: "Watched, no events",
      keys: ["e"],
      enabled: () => session.editable && !editor.events.length,
      pressed: () => editor.marks.no_events,
      run: () => editor.judge({ no_events: !editor.marks.no_events }),
    },
    unusable: {
      group,
      label: "Cannot be judged",
      keys: ["u"],
      enabled: () => session.editable,
      pressed: () => editor.marks.unusable !== "",
      run: () => (editor.marks.unusable ? editor.judge({ unusable: "" }) : panel.askWhyUnusable()),
    },
    ...listCommands(session, { submit: () => panel.submit(), leaving: () => tool.saveWatched() }),
  };
}

/** @param {Tool} tool @returns {Table} */
export function commandTable(tool) {
  return { ...suggestionCommands(tool), ...eventCommands(tool), ...viewCommands(tool), ...verdictCommands(tool) };
}
