"""The system's Chromium, driven by Playwright."""

import os
import shutil
from contextlib import contextmanager

import pytest
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.support.studies import client_for

# Playwright keeps an event loop in this thread, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
expect.set_options(timeout=20_000)
NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic", *flags])
        yield browser
        browser.close()


def sign_in(context, server, member):
    """Give this browser profile a session of the member or user, in place of any other."""
    session = client_for(member).cookies[settings.SESSION_COOKIE_NAME].value
    context.add_cookies([{"name": settings.SESSION_COOKIE_NAME, "value": session, "url": server.url}])


def new_page(browser, server, member=None, **options):
    """A page in a fresh profile; `page.goto("/path")` goes to the server."""
    context = browser.new_context(
        **{"base_url": server.url, "viewport": {"width": 1366, "height": 768}} | options
    )
    if member:
        sign_in(context, server, member)
    return context.new_page()


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("needs chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """`visit(member, "/path", **context_options)` gives a signed-in page. A script error fails the test."""
    pages, errors = [], []

    def open_page(member=None, path=None, *, at=server, **options):
        page = new_page(browser, at, member, **options)
        page.context.on("weberror", lambda error: errors.append(str(error.error)))
        page.context.on(
            "console", lambda note: "Content Security Policy" in note.text and errors.append(note.text)
        )
        pages.append(page)
        if path:
            page.goto(path)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert errors == []
