/** The timeline tool: a player, an editor and a timeline, taken through a person's list. */

import { changeDetector } from "../shared/canvas.js";
import { Commands } from "../shared/commands.js";
import { byId } from "../shared/dom.js";
import { GATHER_MS } from "../shared/outbox.js";
import { PlayerView } from "../shared/player-view.js";
import { Player } from "../shared/player.js";
import { Session } from "../shared/session.js";
import { barsRow } from "./bars.js";
import { drawCloseUp } from "./close-up.js";
import { commandTable } from "./command-table.js";
import { Editor, Refusal } from "./editor.js";
import { Loop } from "./loop.js";
import { Media } from "./media.js";
import { Panel } from "./panel.js";
import { editOn, scrubOn, travelOn } from "./pointer.js";
import { curvesRow, overviewRow, picturesRow, rulerRow, soundRow } from "./rows.js";
import { Stills } from "./stills.js";
import { Sweep } from "./sweep.js";
import { Timeline } from "./timeline.js";
import { Watched } from "./watched.js";

/**
 * @typedef {import("../shared/session.js").Assignment} Assignment
 *
 * @typedef {object} Additions for a page that shows more than one person's own work
 * @property {import("./timeline.js").Row[]} [rows] they go above the person's own events
 * @property {(tool: TimelineTool) => Record<string, import("../shared/commands.js").Command>} [commands]
 * @property {(assignment: Assignment) => Partial<import("./editor.js").Marks> | null} [opening]
 *   called for each assignment shown; gives what work without an answer starts from
 */

const SAVE_WATCHED_MS = 10_000;
// Every revision holds the whole answer, so a long one goes from the outbox to the server less often.
const GATHER_MS_AN_EVENT = 5;

export class TimelineTool {
  player = new Player();
  editor = new Editor();
  watched = new Watched(this.player);
  loop = new Loop(this.player);
  sweep = new Sweep(this.player, this.watched);
  stills = new Stills(byId("resting", HTMLCanvasElement));
  /** What is on screen. @type {Media | null} */
  media = null;
  /** The type that a dragged-out event gets. */
  lastLabel = "raise";
  /** The view holds still meanwhile. */
  dragging = false;
  #watchedTimer = 0;
  #closeUpChanged = changeDetector();

  /** @param {Additions} [additions] */
  constructor({ rows = [], commands, opening } = {}) {
    const { player, editor, watched, stills } = this;
    this.opening = opening;
    /** @type {Session<Media>} */
    this.session = new Session({
      prepare: async (assignment) => new Media(assignment.intervals, (media) => this.#arrived(media)),
      dispose: (media) => media.release(),
      show: (assignment, media) => this.#show(assignment, media),
      reveal: ({ frame_index }) => this.player.seek(frame_index ?? 0),
      changed: () => this.#sessionChanged(),
    });

    const shown = () => this.media;
    const bars = () => {
      const { events, waiting, dismissed, selected } = editor;
      return { events, waiting, dismissed, selected, unseen: this.media?.work.unseen };
    };
    const [own, overview] = [barsRow(bars, { name: "events" }), overviewRow(bars, watched)];
    const [above, below] = [[rulerRow(watched), picturesRow(stills), ...rows], [curvesRow(shown), soundRow(shown)]];
    this.timeline = new Timeline(byId("timeline"), [...above, own, ...below, overview]);
    for (const row of [...above, ...below]) scrubOn(this.timeline.canvasOf(row), this);
    editOn(this.timeline.canvasOf(own), this);
    travelOn(this.timeline.canvasOf(overview), this);

    this.panel = new Panel(this);
    this.commands = new Commands({ ...commandTable(this), ...commands?.(this) });
    new PlayerView(player, this.commands);
    player.addEventListener("change", () => this.#playerChanged());
    editor.addEventListener("edit", () => this.save());
    editor.addEventListener("change", () => {
      this.lastLabel = editor.selected?.label ?? this.lastLabel;
      this.panel.say("");
      this.#refresh();
    });
    watched.addEventListener("change", () => {
      this.#watchedTimer ||= setTimeout(() => this.saveWatched(), SAVE_WATCHED_MS);
      this.panel.showWatched();
      if (!watched.gaps.length) this.#refresh();
    });
    stills.addEventListener("change", () => this.timeline.refresh());
    byId("back").addEventListener("click", () => this.saveWatched());
    addEventListener("visibilitychange", () => this.saveWatched());
  }

  get answer() {
    return { ...this.editor.marks, watched: this.watched.stretches };
  }

  save() {
    clearTimeout(this.#watchedTimer);
    this.#watchedTimer = 0;
    this.session.outbox.gatherMs = GATHER_MS + GATHER_MS_AN_EVENT * this.editor.events.length;
    this.session.save(this.answer);
  }

  /** Looking at submitted work again does not reopen it. */
  saveWatched() {
    if (this.#watchedTimer && this.session.current?.state === "open") this.save();
    clearTimeout(this.#watchedTimer);
    this.#watchedTimer = 0;
  }

  /** Runs an edit, and tells the person why if it cannot be made. @param {() => void} edit */
  attempt(edit) {
    try {
      edit();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.panel.say(error.message);
    }
  }

  /** Selects it and plays it in a loop. @param {import("./intervals.js").Interval} item */
  review(item) {
    this.editor.select(item);
    this.loop.start(item);
    this.timeline.view.reveal(item.start_frame, item.end_frame);
  }

  /** @param {Assignment} assignment @param {Media} media */
  #show(assignment, media) {
    const { work } = media;
    const start = this.opening?.(assignment) ?? null;
    this.watched.open(assignment.answer?.watched ?? []);
    if (media !== this.media) {
      this.media = media;
      this.timeline.open(work.times_s);
      this.stills.open(media);
      this.player.load(media.clip);
    }
    this.editor.open(assignment.answer ?? start, work.suggestions ?? [], this.player.lastFrame);
  }

  /** @param {Media} media */
  #arrived(media) {
    if (media !== this.media) return;
    this.stills.wait();
    this.#playerChanged();
    this.timeline.refresh();
  }

  #sessionChanged() {
    if (!this.session.current && this.media) {
      this.media = null;
      this.player.unload();
      this.stills.open(null);
    }
    this.#refresh();
  }

  #playerChanged() {
    const { player, media, loop } = this;
    if (!media || !player.video) return;
    this.timeline.movePlayhead(player.frame, !this.dragging && !loop.running);
    if (player.video.seeking && !loop.running) this.stills.wait();
    // Watching is work, but a loop can run on in an empty room.
    if (player.playing && !loop.repeated) this.session.activeTime.tick();
    if (player.shownFrame === null || player.busy || !this.#closeUpChanged(media, media.eyes, player.shownFrame)) return;
    drawCloseUp(byId("close-up", HTMLCanvasElement), player.video, media, player.shownFrame);
    this.timeline.refresh();
  }

  #refresh() {
    this.panel.show();
    this.commands.refresh();
    this.timeline.refresh();
  }
}
