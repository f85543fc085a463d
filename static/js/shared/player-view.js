/** Keeps templates/tools/player.html in step with a player. */

import { byId, setText } from "./dom.js";
import { framePicture } from "./player-framing.js";

/** @type {Record<number, string>} */
const SPEED_LABELS = { 1: "Slow", 0.5: "Slow ½", 0.25: "Slow ¼" };

/** @param {import("./player.js").Player} player */
function failureText({ video }) {
  if (video && !video.canPlayType('video/mp4; codecs="avc1.64001f"')) {
    return "This browser cannot play H.264 video. Use a current Chrome, Edge, Firefox or Safari.";
  }
  return `The ${video ? "video" : "photo"} could not be loaded. The connection may be down, or you may be signed out.`;
}

export class PlayerView {
  #root = byId("player");
  #pane = byId("player-pane");
  #picture = byId("player-picture");
  #mirror = byId("player-mirror", HTMLCanvasElement);
  #scrubber = byId("player-scrubber", HTMLInputElement);
  /** @type {Element | undefined} */
  #element;
  #box = { left: 0, top: 0, width: 0, height: 0 };
  /** What the picture was last laid out for, and what the buttons last showed. */
  #layout = "";
  #controls = "";

  /**
   * @param {import("./player.js").Player} player
   * @param {import("./commands.js").Commands} commands
   */
  constructor(player, commands) {
    this.player = player;
    this.commands = commands;
    player.addEventListener("change", () => this.#render());
    new ResizeObserver(() => {
      this.#layout = "";
      this.#render();
    }).observe(this.#pane);
    this.#scrubber.addEventListener("input", () => player.seek(this.#scrubber.valueAsNumber));
    // After a drag, the arrow keys go back to their jobs in the tool.
    this.#scrubber.addEventListener("pointerup", () => this.#scrubber.blur());
    const panes = byId("player-panes");
    panes.addEventListener("click", () => player.soundHeld || commands.table.play.run(""));
    // The browser's own menu would offer to save a copy, or to show controls that know nothing of frames.
    panes.addEventListener("contextmenu", (event) => event.preventDefault());
  }

  #render() {
    const { player } = this;
    const { clip, settings, shownFrame } = player;
    // The last picture stays up between two recordings.
    if (!clip) return;
    if (clip.element !== this.#element) {
      this.#element?.remove();
      this.#picture.prepend((this.#element = clip.element));
      this.#layout = this.#controls = "";
    }
    const layout = `${settings.zoomed} ${settings.mirrored}`;
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#root.classList.toggle("mirrored", settings.mirrored);
      this.#layOut(clip.source);
    }
    if (settings.mirrored) this.#drawMirror(clip.element);
    this.#root.dataset.frame = String(shownFrame ?? "");
    this.#showPosition(shownFrame ?? player.frame);
    const controls = JSON.stringify([settings, player.playing, player.busy, player.failed, player.soundHeld, shownFrame === null]);
    if (controls !== this.#controls) this.#showControls(clip.source);
    this.#controls = controls;
  }

  /** @param {import("./player-clip.js").Source} source */
  #layOut(source) {
    const pane = this.#pane.getBoundingClientRect();
    this.#box = framePicture(this.#picture, source, pane, this.player.settings.zoomed);
    this.#mirror.width = Math.round(pane.width * devicePixelRatio);
    this.#mirror.height = Math.round(pane.height * devicePixelRatio);
  }

  /** @param {CanvasImageSource} element */
  #drawMirror(element) {
    const context = this.#mirror.getContext("2d");
    if (!context || this.player.failed || this.player.shownFrame === null) return;
    const { left, top, width, height } = this.#box;
    context.setTransform(-devicePixelRatio, 0, 0, devicePixelRatio, this.#mirror.width, 0);
    context.drawImage(element, left, top, width, height);
  }

  /** @param {number} shown */
  #showPosition(shown) {
    const { times, frame, lastFrame, playing } = this.player;
    setText(byId("player-frame"), `Frame ${shown}`);
    setText(byId("player-time"), `${times[shown].toFixed(2)} / ${times[lastFrame + 1].toFixed(2)} s`);
    this.#scrubber.max = String(lastFrame);
    this.#scrubber.valueAsNumber = frame;
    // A screen reader would otherwise read out every frame that plays.
    this.#scrubber.ariaValueText = playing ? "Playing" : `Frame ${frame}, ${times[frame].toFixed(2)} seconds`;
  }

  /** @param {import("./player-clip.js").Source} source */
  #showControls(source) {
    const { player } = this;
    this.#root.classList.toggle("photo", !player.video);
    setText(byId("player-play"), player.playing && !player.failed ? "Pause" : "Play");
    setText(byId("player-speed"), SPEED_LABELS[player.settings.speed]);
    setText(byId("player-sound"), source.has_sound ? "Sound" : "No sound");
    byId("player-busy").hidden = !player.busy;
    byId("player-held").hidden = !(player.soundHeld && source.has_sound && !player.failed);
    byId("player-failure").hidden = !player.failed;
    setText(byId("player-failure-text"), player.failed ? failureText(player) : "");
    this.commands.refresh();
  }
}
