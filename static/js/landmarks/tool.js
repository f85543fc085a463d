/** Puts the landmark editor together, and draws it at most once a frame. */

import { changeDetector, freshContext } from "../shared/canvas.js";
import { Commands } from "../shared/commands.js";
import { byId } from "../shared/dom.js";
import { Session } from "../shared/session.js";
import { commandTable } from "./command-table.js";
import { Editor } from "./editor.js";
import { loadFaceModel } from "./face-model.js";
import { plus } from "./geometry.js";
import { drawOverlay } from "./overlay.js";
import { Panel } from "./panel.js";
import { loadBitmap } from "./picture.js";
import { Pointer } from "./pointer.js";

/**
 * @typedef {Record<string, import("../shared/commands.js").Command>} Table
 * @typedef {{commands: Table, opened: (assignment: import("../shared/session.js").Assignment) => void, drawn: () => void}} Additions
 */

/** @param {(editor: Editor, table: Table) => Additions} [add] for a page that shows more than one's own work */
export async function startEditor(add) {
  const [frameCanvas, overlayCanvas] = ["frame", "overlay"].map((id) => byId(id, HTMLCanvasElement));
  let requested = 0;
  const frameChanged = changeDetector();

  function changed() {
    requested ||= requestAnimationFrame(draw);
  }

  function draw() {
    cancelAnimationFrame(requested);
    requested = 0;
    commands.refresh();
    if (!session.current) return;
    const { view, picture } = editor;
    if (frameChanged(picture.image, view.zoom, ...view.centre, view.width, view.height, devicePixelRatio)) {
      picture.draw(freshContext(frameCanvas, view), view);
    }
    drawOverlay(freshContext(overlayCanvas, view), editor);
    overlayCanvas.classList.toggle("dragging", editor.magnified !== null);
    panel.render();
    additions?.drawn();
  }

  function measureStage() {
    const { width, height } = overlayCanvas.getBoundingClientRect();
    if (width && height) editor.view.resize(width, height);
  }

  /** @type {Session<ImageBitmap>} */
  const session = new Session({
    ahead: 2,
    prepare: (assignment) => loadBitmap(assignment.landmarks.image_url),
    dispose: (bitmap) => bitmap.close(),
    show(assignment, bitmap) {
      pointer.cancel();
      measureStage();
      editor.open(assignment, bitmap);
      additions?.opened(assignment);
      draw();
    },
    reveal({ point }) {
      if (point === null) return;
      measureStage();
      editor.zoomTo([point], 0.9);
      editor.goTo([point]);
    },
    changed,
  });
  const editor = new Editor(await loadFaceModel(), session, changed);
  const pointer = new Pointer(overlayCanvas, editor);
  const table = commandTable(editor, pointer);
  const additions = add?.(editor, table);
  const commands = new Commands({ ...table, ...additions?.commands });
  const panel = new Panel(editor, commands);

  new ResizeObserver(() => {
    measureStage();
    draw();
  }).observe(overlayCanvas);

  // Moving the window to a screen of another density changes no size that the observer sees.
  (function watchDensity() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { once: true });
    changed();
  })();

  // A canvas has no elements to inspect, so scripts that drive the editor read it here.
  Object.assign(window, {
    facegold: {
      answer: () => editor.answer,
      selection: () => editor.selection,
      zoom: () => editor.view.zoom,
      screenPoint(/** @type {number} */ index) {
        const { left, top } = overlayCanvas.getBoundingClientRect();
        return plus(editor.view.toStage(editor.answer.points[index]), [left, top]);
      },
    },
  });

  await session.start();
}
