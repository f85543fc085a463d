"""How quickly the landmark editor answers, in headless Chromium at 1366 × 768 against a real server.

The faces are 640 × 480 key frames of a synthetic clip. A face counts as drawn when the browser has finished
the frame that holds it. Cold open: from the start of navigation in a fresh profile, the median of seven.
Submit: from the Enter key's event to the next face, over 40 faces, each of which is first dragged and looked
at for half a second. Dragging: for three seconds a jaw point gets a new place in every frame, with refit
and loupe on; the screen allows 60 frames a second, of which 59 must be drawn.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import benchmarks.site  # noqa: F401
from annotator.models import Assignment
from annotator.vision.synthetic.clip import write_demo_clip
from benchmarks.figure import Figure
from benchmarks.page_watch import loaded_bytes, waits_ms
from benchmarks.peers.label_studio import beside, if_installed
from benchmarks.peers.label_studio_editor import editor_times
from tests.support.browser import chromium, new_page
from tests.support.editor import EditorPage
from tests.support.engines import portrait
from tests.support.server import scratch_server
from tests.support.studies import add_key_frame, add_recording, assign, make_member, make_study

SUBMITS = 40
COLD_OPENS = 7

# Notes, for each face, how long after the last Enter (or the navigation) its frame was finished.
STOPWATCH = """
let startedAt = 0, shown = "";
window.waits = [];
addEventListener("keydown", (event) => event.key === "Enter" && (startedAt = event.timeStamp), true);
new MutationObserver(() => {
  const id = document.body.dataset.assignment;
  if (!id || id === shown) return;
  shown = id;
  requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - startedAt)));
}).observe(document, { subtree: true, attributeFilter: ["data-assignment"] });
"""
# The button is really held; only the moves are made here, since Playwright cannot send one a frame.
CIRCLING = """async ([x, y]) => {
  const began = await new Promise(requestAnimationFrame);
  let frames = 0, now = began;
  while (now - began < 3000) {
    const before = facegold.answer().points[5];
    const [clientX, clientY] = [x + 40 * Math.cos(frames / 9), y + 40 * Math.sin(frames / 9)];
    const move = { pointerId: 1, pointerType: "mouse", clientX, clientY };
    overlay.dispatchEvent(new PointerEvent("pointermove", move));
    if (String(before) === String(facegold.answer().points[5])) throw new Error("The neighbour stood still");
    now = await new Promise(requestAnimationFrame);
    frames++;
  }
  return (1000 * frames) / (now - began);
}"""


def make_list() -> list[Assignment]:
    study = make_study()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        clip = write_demo_clip(path, task="OPEN", weak_side=None, weakness=0, seed=0, size=(640, 480))
        recording = add_recording(study, path)
    member = make_member(study, "annotator")
    return [
        assign(member, add_key_frame(recording, index, points=clip.points[index]))
        for index in range(SUBMITS + 1)
    ]


def measure() -> Iterator[Figure]:
    picture = cv2.imencode(".jpg", cv2.resize(portrait()[..., ::-1], (640, 480)))[1].tobytes()
    peer = if_installed(lambda running: editor_times(running, picture))
    peer_open, peer_submit, peer_script = map(beside, peer or [None] * 3)
    with scratch_server() as server, chromium() as browser:
        work = make_list()

        def opened() -> EditorPage:
            page = new_page(browser, server, work[0].member)
            page.add_init_script(STOPWATCH)
            return EditorPage(page).open(work[0])

        opens = []
        for _ in range(COLD_OPENS):
            page = opened().page
            opens += waits_ms(page, 1)
            script_bytes, model_bytes = (loaded_bytes(page, part) for part in (".js", "face-model"))
            page.context.close()
        yield Figure("Editor opens cold", float(np.median(opens)), "ms", at_most=500, peer=peer_open)
        yield Figure(
            "Editor's script, uncompressed", script_bytes / 1000, "kB", at_most=150, peer=peer_script
        )
        yield Figure("Editor's face model (data), uncompressed", model_bytes / 1000, "kB")

        editor = opened()
        editor.drag(4, 5, 5, release=False)
        rate = editor.page.evaluate(CIRCLING, editor.place(4).tolist())
        editor.press("Escape")
        editor.page.mouse.up()
        yield Figure("Dragging with refit and loupe", rate, "frames/s", at_least=59)

        for following in work[1:]:
            editor.drag(8, 0, 3)
            editor.page.wait_for_timeout(500)
            editor.press("Enter")
            editor.shows(following)
        submits = waits_ms(editor.page, len(work))[1:]
        p95 = float(np.percentile(submits, 95))
        yield Figure("Submit to next face drawn, p95", p95, "ms", at_most=50, peer=peer_submit)
