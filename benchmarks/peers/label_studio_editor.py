"""Label Studio's editor, timed as benchmarks/editor.py times ours.

Each task has a 68-point prediction, and its picture inside it, which spares the peer a request.
"""

from base64 import b64encode
from typing import NamedTuple

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.page_watch import loaded_bytes, waits_ms
from benchmarks.peers.label_studio import LAYOUT, POINTS, USER, LabelStudio
from tests.support.browser import chromium

COLD_OPENS, SUBMITS = 3, 20
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Its points are circles on a Konva stage, which are new for each task.
STOPWATCH = """
let startedAt = 0, shown;
window.waits = [];
addEventListener("keydown", (event) => event.key === "Enter" && (startedAt = event.timeStamp), true);
requestAnimationFrame(function look() {
  const points = window.Konva?.stages.at(-1)?.find("Circle") ?? [];
  if (points.length >= 68 && points[0] !== shown) {
    shown = points[0];
    setTimeout(() => waits.push(performance.now() - startedAt));
  }
  requestAnimationFrame(look);
});
"""


class EditorTimes(NamedTuple):
    open_ms: float
    submit_p95_ms: float
    script_kb: float


def _signed_in(browser: Browser, peer: LabelStudio) -> Page:
    """Without loading a page, so that nothing is in the cache."""
    context = browser.new_context(
        base_url=f"http://127.0.0.1:{peer.port}", viewport={"width": 1366, "height": 768}
    )
    context.request.get("/user/login/")
    [token] = [cookie["value"] for cookie in context.cookies() if cookie["name"] == "csrftoken"]
    form = {"email": USER, "password": peer.password, "csrfmiddlewaretoken": token}
    context.request.post("/user/login/", form={**form})
    context.add_init_script(STOPWATCH)
    return context.new_page()


def editor_times(peer: LabelStudio, picture_jpeg: bytes) -> EditorTimes:
    project, picture = peer.new_project(LAYOUT), f"data:image/jpeg;base64,{b64encode(picture_jpeg).decode()}"
    task = {"data": {"image": picture}, "predictions": [{"result": POINTS, "model_version": "peer"}]}
    peer.add_tasks(project, [task] * (SUBMITS + 1))
    peer.admin.send("PATCH", f"/api/projects/{project}/", {"model_version": "peer"})
    opens = []
    with chromium(ONLY_LOOPBACK) as browser:
        for left in reversed(range(COLD_OPENS)):
            page = _signed_in(browser, peer)
            page.goto(f"/projects/{project}/data?labeling=1")
            opens += waits_ms(page, 1)[:1]
            if left:
                page.context.close()
        script_bytes = loaded_bytes(page, ".js")
        submits = []
        for _ in range(SUBMITS):
            page.wait_for_timeout(500)
            page.evaluate("waits.length = 0")
            page.keyboard.press("Control+Enter")
            submits += waits_ms(page, 1)[:1]
    assert peer.admin.send("GET", f"/api/projects/{project}/")["num_tasks_with_annotations"] == SUBMITS
    return EditorTimes(float(np.median(opens)), float(np.percentile(submits, 95)), script_bytes / 1000)
