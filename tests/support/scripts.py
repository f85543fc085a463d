"""The project's JavaScript modules in Chromium, with no server."""

from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]
ORIGIN = "https://scripts.invalid"


def script_page(browser):
    """An empty page that can import any module by its path in the checkout. No request leaves the browser."""
    page = browser.new_page()
    page.route(
        f"{ORIGIN}/**/*.js", lambda route: route.fulfill(path=ROOT / urlsplit(route.request.url).path[1:])
    )
    page.route(f"{ORIGIN}/", lambda route: route.fulfill(body="<!doctype html>", content_type="text/html"))
    page.goto(ORIGIN)
    return page
