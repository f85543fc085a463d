import base64
import io

import numpy as np
import pytest
from PIL import Image

from annotator.vision.ingest import ingest
from tests.support.clips import RED, read_number, stored_as_original, write_numbered_clip

LOAD = """async (content) => {
    const video = document.querySelector("video");
    video.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))]));
    await new Promise((loaded, failed) => {
        video.requestVideoFrameCallback(loaded);
        video.onerror = failed;
    });
    return video.duration;
}"""
SEEK = """async (time) => {
    const video = document.querySelector("video");
    const shown = new Promise((done) => video.requestVideoFrameCallback((_, frame) => done(frame.mediaTime)));
    video.currentTime = time;
    return shown;
}"""
PLAY_TO_END = """async () => {
    const video = document.querySelector("video");
    await Promise.all([video.play(), new Promise((ended) => (video.onended = ended))]);
    return video.webkitAudioDecodedByteCount;
}"""


@pytest.mark.parametrize(
    "clip",
    [
        {"fps": 29.97, "rotation": 90},
        {"times_s": np.concatenate([0.1 + np.arange(60) / 30, 2.1 + np.arange(40) / 24]), "sound": True},
    ],
    ids=["silent and rotated", "uneven with sound"],
)
def test_chromium_shows_each_frame_at_its_indexed_time_and_plays_on(browser, tmp_path, clip):
    files = stored_as_original(write_numbered_clip(tmp_path / "a.mp4", **clip), tmp_path / "recording")
    result = ingest(files)
    times_s = files.times_s()

    with browser.new_page() as page:
        page.set_content("<video muted></video>")
        duration_s = page.evaluate(LOAD, base64.b64encode(files.proxy.read_bytes()).decode())
        assert duration_s == pytest.approx(times_s[-1], abs=0.025)
        for index in (99, 0, 59, 60, 61, 14, 15, 95):
            assert page.evaluate(SEEK, times_s[index : index + 2].mean()) == pytest.approx(
                times_s[index], abs=1e-6
            )
            shown = Image.open(io.BytesIO(page.locator("video").screenshot())).convert("RGB")
            assert read_number(shown) == index
        assert shown.getpixel((30, 210)) == pytest.approx(RED, abs=5)
        assert shown.getpixel((290, 210)) == pytest.approx((110, 110, 110), abs=3)
        assert bool(page.evaluate(PLAY_TO_END)) == result.has_sound
