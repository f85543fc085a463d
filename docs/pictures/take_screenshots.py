"""Takes the manual's screenshots of a fresh demo. In the checkout:

.venv/bin/python -m docs.pictures.take_screenshots
"""

import io
import os
import tempfile
from pathlib import Path

import django
from PIL import Image
from playwright.sync_api import Page

FOLDER = Path(__file__).parent
SETTLE_MS = 2500


def shoot(page: Page, name: str, height: int = 768) -> None:
    page.wait_for_timeout(SETTLE_MS)
    page.get_by_text("Your link worked once").evaluate_all("notes => notes.forEach(note => note.remove())")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture = picture.crop((0, 0, picture.width, height))
    if name.endswith(".png"):
        picture = picture.quantize(128, Image.Quantize.FASTOCTREE)
    picture.save(FOLDER / name, optimize=True, quality=55)


def open_tab(page: Page, name: str) -> None:
    page.get_by_role("navigation", name="Study").get_by_role("link", name=name, exact=True).click()


def open_work(page: Page, kind: str) -> None:
    card = page.locator("section", has=page.get_by_role("heading", name=kind))
    card.locator(".primary").first.click()
    page.wait_for_url("**/work/*-*/")
    page.wait_for_timeout(SETTLE_MS)


def admin(page: Page) -> None:
    page.get_by_role("link", name="Demo study").first.click()
    shoot(page, "overview.png")
    for tab, name in (("Recordings", "recordings.jpg"), ("Plan", "plan.png")):
        open_tab(page, tab)
        shoot(page, name)


def annotator(page: Page) -> None:
    shoot(page, "work.png", 440)
    home = page.url
    open_work(page, "Landmarks")
    for key in ("7", "c", "Escape", "f"):
        page.keyboard.press(key)
    shoot(page, "editor.jpg")
    page.goto(home)
    open_work(page, "Eyebrows")
    for key in "gaa":
        page.keyboard.press(key, delay=300)
    shoot(page, "timeline.jpg")


def clinician(page: Page) -> None:
    open_work(page, "Ratings")
    page.keyboard.type("32", delay=300)
    shoot(page, "rating.jpg")


def reviewer(page: Page) -> None:
    shoot(page, "queue.png", 600)
    open_work(page, "Landmarks")
    shoot(page, "review.jpg")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.support.browser import chromium, new_page
    from tests.support.server import Server, separate_environment

    visits = {
        "Admin": admin,
        "Demo annotator 1": annotator,
        "Demo clinician 1": clinician,
        "Demo reviewer 1": reviewer,
    }
    with (
        tempfile.TemporaryDirectory() as data,
        Server("--demo", environment=separate_environment(data)) as server,
        chromium() as browser,
    ):
        for name, visit in visits.items():
            page = new_page(browser, server)
            page.goto(server.links[name])
            visit(page)
            page.context.close()


if __name__ == "__main__":
    main()
