"""Runs simulated-annotator.js, and with it the editor's own refit code, in Chromium."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from playwright.sync_api import Page

import benchmarks.site  # noqa: F401
from annotator.core.geometry import Floats
from annotator.vision.refit import HELD_APART
from tests.support.browser import chromium
from tests.support.scripts import script_page


class Drags(NamedTuple):
    """Means over the faces."""

    point_by_point: float
    with_refit: float


@contextmanager
def annotator_page() -> Iterator[Page]:
    with chromium() as browser:
        yield script_page(browser)


def drags(
    page: Page,
    prior: dict[str, Any],
    starts: Floats,
    truths: Floats,
    next_frames: dict[str, Floats] | None = None,
) -> Drags:
    """All arrays are (faces, 68, 2). `next_frames` holds the `motions` to, and `truths` of, a later frame."""
    model = {"priors": {"tried": prior}, "held_apart": HELD_APART}
    job = {"model": model, "starts": starts, "truths": truths, "next": next_frames}
    counts = page.evaluate(
        "async (job) => (await import('/benchmarks/simulated-annotator.js')).simulate(JSON.parse(job))",
        json.dumps(job, default=np.ndarray.tolist),
    )
    return Drags(*np.mean(counts, axis=1).tolist())
