"""The agreement report, its page and its commands, and whether its intervals and tests keep their promise.

The study is simulated at NeuroFace's size (36 participants, 261 videos, 3306 frames of which 515 are doubled)
and at ten times that, in SQLite. The full report is what the job does: from the database to the stored
figures with all their intervals. It is timed in a new process, so it includes importing numpy and scipy.
The page, its five charts and the HTML report come from a real server; the page and the charts are medians of
five. Commands are timed from start to exit, as a median of three. For comparison, scikit-learn's
cohen_kappa_score is called in a loop over as many participant resamples, for the twelve weighted κ alone; a
twentieth of that loop is timed.

Coverage is the share of 2000 simulated studies whose interval holds the value of a study of 100,000
participants. False positives come from 2000 studies of three groups that do not differ.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from urllib.request import Request, urlopen

import numpy as np
from django.conf import settings
from sklearn.metrics import cohen_kappa_score

import benchmarks.site  # noqa: F401
from annotator.core.bootstrap import RESAMPLES
from annotator.formats.pts import pts_text
from annotator.formats.tables import write_csv
from annotator.models import AgreementReport, Revision, Study
from annotator.reports.agreement.charts import study_charts
from benchmarks.figure import Figure, Peer
from benchmarks.simulated_raters import coverage_pct, false_positives_pct, rater_levels
from benchmarks.simulated_study import simulated_study
from tests.support.server import FACEGOLD, scratch_server, shared_environment
from tests.support.studies import admin_of, client_for

NEUROFACE = (36, 261, 3306)
SIMULATED_STUDIES = 2000
TIMED_JOB = """
import os, sys, time, django
os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
django.setup()
from annotator.actions.agreement import refresh_agreement
from annotator.models import Study
started = time.perf_counter()
refresh_agreement(Study.objects.get(pk=sys.argv[1]))
print(time.perf_counter() - started)
"""


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run(*command: object) -> bytes:
    return subprocess.check_output([str(word) for word in command], env=shared_environment())


def fetcher(study: Study, url: str) -> Callable[[str], float]:
    """Fetches a path as the study's admin, and gives the milliseconds that it took."""
    cookie = client_for(admin_of(study)).cookies[settings.SESSION_COOKIE_NAME]
    headers = {"Cookie": f"{cookie.key}={cookie.value}"}

    def fetch_ms(path: str) -> float:
        started = time.perf_counter()
        with urlopen(Request(url + path, headers=headers)) as response:
            response.read()
        return 1000 * (time.perf_counter() - started)

    return fetch_ms


def page_figures(study: Study, url: str, size: str) -> Iterator[Figure]:
    fetch_ms, page = fetcher(study, url), f"/studies/{study.pk}/agreement/"
    yield Figure(f"Agreement page, {size}", median(fetch_ms(page) for _ in range(5)), "ms", at_most=200)
    charts = study_charts(AgreementReport.objects.get(viewer__study=study).figures)
    for name in ("drawn", "shown again"):
        yield Figure(
            f"A chart {name}, {size}", median(fetch_ms(f"{page}files/{chart}.png") for chart in charts), "ms"
        )
    yield Figure(f"Self-contained HTML report, {size}", fetch_ms(f"{page}report/") / 1000, "s", at_most=2)


def command_figures(study: Study, size: str) -> Iterator[Figure]:
    answers = Revision.objects.filter(assignment__study=study)
    ratings = answers.filter(assignment__kind="rating").values_list(
        *(
            f"assignment__recording__{field}"
            for field in ("number", "participant__code", "participant__group")
        ),
        *("assignment__member__number", "assignment__round", "answer"),
    )
    faces = answers.filter(assignment__key_frame__assignments__round="second")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "ratings.csv").open("w", newline="") as table:
            rows = ((*labels, *score) for *labels, answer in ratings for score in answer["scores"].items())
            write_csv(table, ("item", "participant", "group", "rater", "round", "aspect", "score"), rows)
        for round_name, frame, answer in faces.values_list(
            "assignment__round", "assignment__key_frame", "answer"
        ):
            (folder / round_name).mkdir(exist_ok=True)
            (folder / round_name / f"{frame}.pts").write_text(pts_text(answer["points"]))
        for command, *paths in (("ratings", "ratings.csv"), ("landmarks", "first", "second")):
            words = (*FACEGOLD, "agreement", command, *(folder / path for path in paths), "--json")
            taken_s = median(seconds(partial(run, *words)) for _ in range(3))
            yield Figure(f"facegold agreement {command}, {size}", taken_s, "s")


def scikit_learn_loop_s() -> float:
    rng = np.random.default_rng(0)
    people, videos, _ = NEUROFACE
    participant = np.arange(videos) % people
    levels = rater_levels(rng, rng.normal(0, 0.8, people), participant, raters=2)

    def loop() -> None:
        for _ in range(RESAMPLES // 20):
            drawn = np.bincount(rng.integers(people, size=people), minlength=people)[participant]
            for weights in ("linear", "quadratic") * 6:
                cohen_kappa_score(*levels.T, labels=range(5), weights=weights, sample_weight=drawn)

    return 20 * seconds(loop)


def measure() -> Iterator[Figure]:
    loop = Peer("scikit-learn, for κ alone", scikit_learn_loop_s())
    with scratch_server() as server:
        for times, size, at_most_s, peer in (
            (1, "NeuroFace size", 2, loop),
            (10, "ten times NeuroFace", 10, None),
        ):
            study = simulated_study(*(times * count for count in NEUROFACE))
            job_s = float(run(sys.executable, "-c", TIMED_JOB, study.pk))
            yield Figure(
                f"Full agreement report with intervals, {size}", job_s, "s", at_most=at_most_s, peer=peer
            )
            yield from page_figures(study, server.url, size)
            yield from command_figures(study, size)
    for participants in (36, 6):
        for name, share in coverage_pct(participants, SIMULATED_STUDIES, seed=2021).items():
            yield Figure(
                f"Coverage of the 95% interval, {name}, {participants} participants", share, "%", at_least=90
            )
    for name, share in false_positives_pct(36, SIMULATED_STUDIES, seed=2021).items():
        yield Figure(f"False positives, {name}", share, "%", at_most=None if "frame" in name else 6)
