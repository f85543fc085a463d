"""The rating page in headless Chromium, against a real server on the same machine.

A clinician's list holds 14 real clips, from 360×288 to 720×1280, some with sound. Each of 11 is watched for
a second, scored and submitted. The time runs from the Enter key to the moment when the browser presents a
frame of the next video that is not its first: the picture is moving. Browsers put a video that waits for
long to sleep, so two more clips are submitted after 20 s, as a clinician would; the first score wakes the
video, half a second before Enter. A frame step runs from the arrow key to the presentation of the new frame,
over 60 steps forwards and 60 back, in a 640×480 clip. There is no GPU.
"""

import benchmarks.site  # noqa: F401, I001

from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Page

from benchmarks.figure import SHARED, Figure
from tests.support.browser import chromium, new_page
from tests.support.server import scratch_server
from tests.support.studies import add_recording, assign, make_member, make_study

CLIPS = (
    *("asl_again.mkv", "bbaf2n.mpg", "changeLighting.wmv", "d0.mp4", "d12.mp4", "d13.mp4", "d18.mp4"),
    *("d19.mp4", "face_noface.mov", "single_face.mp4", "subj01_timepoint01.mp4", "default.wmv"),
    *("lwbsza.mpg", "2015-10-15-15-14.avi"),
)
LONG_WATCHES = 2
STEPS = 60

# Sets `timed` to the milliseconds from the next key press until the player shows a frame that counts.
TIME_NEXT_PRESS = """(wantsNewVideo) => {
  const player = document.getElementById("player");
  const [video, frame] = [player.querySelector("video"), player.dataset.frame];
  const counts = wantsNewVideo
    ? () => !video.isConnected && player.dataset.frame > 0
    : () => player.dataset.frame !== frame;
  window.timed = new Promise((resolve) => {
    addEventListener("keydown", ({ timeStamp }) => {
      new MutationObserver((_, observer) => {
        if (!counts()) return;
        observer.disconnect();
        resolve(performance.now() - timeStamp);
      }).observe(player, { attributeFilter: ["data-frame"] });
    }, { capture: true, once: true });
  });
}"""


def press_ms(page: Page, key: str) -> float:
    page.evaluate(TIME_NEXT_PRESS, key == "Enter")
    page.keyboard.press(key)
    return page.evaluate("timed")


def submit_ms(page: Page, watch_s: float) -> float:
    page.wait_for_timeout(1000 * watch_s)
    page.keyboard.type("12345", delay=100)
    return press_ms(page, "Enter")


def measure() -> Iterator[Figure]:
    with scratch_server() as server, chromium() as browser:
        study = make_study()
        clinician = make_member(study, "clinician")
        work = [assign(clinician, add_recording(study, SHARED / "data" / "videos" / name)) for name in CLIPS]
        page = new_page(browser, server, clinician)
        page.goto(f"/work/{work[0].pk}/")
        page.wait_for_selector(f"body[data-assignment='{work[0].pk}']")

        quick = [submit_ms(page, 1) for _ in CLIPS[LONG_WATCHES + 1 :]]
        yield Figure("Next video playing after submit, median", float(np.median(quick)), "ms", at_most=150)
        yield Figure("Next video playing after submit, slowest", max(quick), "ms", at_most=150)
        rested = [submit_ms(page, 20) for _ in range(LONG_WATCHES)]
        yield Figure("Next video playing after 20 s of watching, slowest", max(rested), "ms", at_most=150)

        page.keyboard.press("Home")
        page.wait_for_selector("#player[data-frame='0']")
        for direction, key in [("forwards", "ArrowRight"), ("back", "ArrowLeft")]:
            steps = [press_ms(page, key) for _ in range(STEPS)]
            yield Figure(f"Frame step {direction}, median", float(np.median(steps)), "ms")
            yield Figure(f"Frame step {direction}, p95", float(np.percentile(steps, 95)), "ms", at_most=50)
