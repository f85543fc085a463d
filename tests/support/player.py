"""Reading the player's screen, and checking a page with axe."""

from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.clips import read_number
from tests.support.server import ROOT, wait_until

AXE = ROOT / "node_modules/axe-core/axe.min.js"


def on_screen(page, selector="#player-picture"):
    return Image.open(BytesIO(page.screenshot(clip=page.locator(selector).bounding_box()))).convert("RGB")


def expect_frame(page, frame):
    """The player names this frame, and the numbered picture on the screen is that frame's."""
    expect(page.locator("#player")).to_have_attribute("data-frame", str(frame))
    expect(page.locator("#player-frame")).to_have_text(f"Frame {frame}")
    # The browser announces a frame a moment before it is on the screen.
    wait_until(lambda: read_number(on_screen(page)) == frame, timeout_s=2)


def wait_for_video(page, condition):
    """`condition` is JavaScript about `video`."""
    page.wait_for_function(f"() => [...document.querySelectorAll('video')].some(video => {condition})")


def serious_axe_findings(page):
    if not AXE.exists():
        pytest.skip("needs axe-core: npm ci")
    page.evaluate(AXE.read_text())
    violations = page.evaluate(
        "() => axe.run({resultTypes: ['violations']}).then(result => result.violations)"
    )
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    return [(found["id"], [node["html"] for node in found["nodes"]]) for found in serious]
