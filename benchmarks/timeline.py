"""The timeline tool on an hour of video with 2000 intervals, in headless Chromium against a real server.

Opening runs from the start of navigation in a fresh profile until the timeline and the first frame are drawn:
the median of five. Scrolling moves the view in every frame for three seconds, with half a minute and with ten
minutes in sight. Frame steps are timed as in rating.py, in the middle of the hour. The clip is small, so that
an hour of it is quick to make.
"""

import benchmarks.site  # noqa: F401, I001

from collections.abc import Iterator

import numpy as np

from annotator.core.intervals import Segment
from benchmarks.figure import Figure
from benchmarks.rating import STEPS, press_ms
from tests.support.browser import chromium, new_page
from tests.support.engines import using_models
from tests.support.server import scratch_server, wait_for_jobs
from tests.support.studies import add_recording, make_member, make_study
from tests.support.timeline import assign_brows, submit_brows, suggest

FPS, INTERVALS, OPENS = 25, 2000, 5
FRAMES = 3600 * FPS
STOPWATCH = """window.opened = new Promise((resolve) => new MutationObserver(() => {
  if (!document.querySelector("body[data-assignment] #player[data-frame='0']")) return;
  requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, { subtree: true, attributeFilter: ["data-frame", "data-assignment"] }))"""
SCROLLING = """async (spanS) => {
  const { view } = facegold.timeline;
  view.set(600, spanS);
  const began = await new Promise(requestAnimationFrame);
  let frames = 0, now = began;
  for (; now - began < 3000; frames++) {
    view.set(view.startS + spanS / 100);
    now = await new Promise(requestAnimationFrame);
  }
  return (1000 * frames) / (now - began);
}"""


def measure() -> Iterator[Figure]:
    with scratch_server() as server, chromium() as browser:
        study = make_study()
        with using_models(study.folder / "no-models"):
            recording = add_recording(study, frames=FRAMES, fps=FPS, size=(96, 64), sound=True)
        wait_for_jobs()
        spans = [(start, start + 20) for start in range(10, FRAMES, FRAMES // INTERVALS)]
        suggest(recording, [Segment(*span, "raise", grade="B", score=5) for span in spans])
        work = assign_brows(make_member(study, "annotator"), recording)
        submit_brows(work, *((*span, "raise") for span in spans))
        wait_for_jobs()
        opens = []
        for left in reversed(range(OPENS)):
            page = new_page(browser, server, work.member)
            page.add_init_script(STOPWATCH)
            page.goto(f"/work/{work.pk}/")
            opens.append(page.evaluate("opened"))
            if left:
                page.context.close()
        assert page.evaluate("facegold.editor.events.length") == INTERVALS
        yield Figure("An hour's timeline opens", float(np.median(opens)), "ms", at_most=1000)
        for span_s in (30, 600):
            rate = page.evaluate(SCROLLING, span_s)
            yield Figure(f"It scrolls, with {span_s} s in sight", rate, "frames/s", at_least=59)
        page.evaluate("(frame) => facegold.player.seek(frame)", FRAMES // 2)
        page.wait_for_selector(f"#player[data-frame='{FRAMES // 2}']")
        steps = [press_ms(page, key) for key in ("ArrowRight", "ArrowLeft") for _ in range(STEPS)]
        yield Figure("A frame step in it, p95", float(np.percentile(steps, 95)), "ms", at_most=50)
