"""Whether the bias report finds what was planted and nothing else, and how long it takes.

Verdicts are the report's own findings in 2000 seeded studies of 36 participants in three groups, with 60 to
120 frames each, where people's errors differ by 20%. In the paper FAN is 12% worse for patients.

Times are for a simulated study of NeuroFace's size and of ten times that, in SQLite, with five methods and
two covariates: from stored predictions to stored figures, so without running any engine. One method is 60%
worse in one group and another has no bias. The page comes from a real server, as a median of five.
"""

from collections.abc import Iterator
from functools import partial
from statistics import median

import benchmarks.site  # noqa: F401
from annotator.actions.bias import choose_engines, refresh_bias
from annotator.actions.covariates import add_covariate, set_values
from annotator.models import BiasReport, Study
from annotator.reports.bias.findings import between_groups
from benchmarks.agreement import NEUROFACE, SIMULATED_STUDIES, fetcher, seconds
from benchmarks.figure import Figure
from benchmarks.simulated_bias import PLANTED_IN, verdicts_pct
from benchmarks.simulated_study import simulated_study
from tests.support.bias import add_predictions, erring, freeze_without_media
from tests.support.server import scratch_server

METHODS = 5


def _add_covariates(study: Study) -> None:
    age, sex = (add_covariate(study, name, is_number=name == "Age", by=None) for name in ("Age", "Sex"))
    for number, person in enumerate(study.participants.all()):
        set_values(
            person, "", {str(age.pk): str(45 + 7 * number % 40), str(sex.pk): "FM"[number % 2]}, by=None
        )


def report_figures(times: int, size: str, url: str) -> Iterator[Figure]:
    study = simulated_study(*(times * count for count in NEUROFACE))
    _add_covariates(study)
    release = freeze_without_media(study)
    for number in range(METHODS):
        add_predictions(release, f"Method {number}", erring(number, None if number else {PLANTED_IN: 1.6}))
    choose_engines(release, [], by=None)
    yield Figure(
        f"Bias report of five methods, {size}", seconds(partial(refresh_bias, release, lambda _: None)), "s"
    )
    planted, *others = map(between_groups, BiasReport.objects.get(release=release).figures["methods"])
    yield Figure(
        f"Planted bias named in the report, {size}", int(PLANTED_IN in planted.headline), "of 1", at_least=1
    )
    yield Figure(f"Unbiased methods called biased, {size}", sum(one.is_warning for one in others), "of 4")
    fetch_ms = fetcher(study, url)
    page_ms = median(fetch_ms(f"/studies/{study.pk}/bias/") for _ in range(5))
    yield Figure(f"Bias page, {size}", page_ms, "ms", at_most=200)
    yield Figure(
        f"Self-contained bias report, {size}", fetch_ms(f"/releases/{release.pk}/bias/report/") / 1000, "s"
    )


def measure() -> Iterator[Figure]:
    none = verdicts_pct(0, SIMULATED_STUDIES, seed=2021)
    yield Figure("Bias found where none was planted, by participant", none["by participant"], "%", at_most=6)
    yield Figure("Bias found where none was planted, by frame as in the paper", none["by frame"], "%")
    for worse_pct, at_least in ((12, None), (25, None), (50, 95)):
        found = verdicts_pct(worse_pct, SIMULATED_STUDIES, seed=2021)["with the group named"]
        yield Figure(f"A group that is {worse_pct}% worse is found and named", found, "%", at_least=at_least)
    with scratch_server() as server:
        for times, size in ((1, "NeuroFace size"), (10, "ten times NeuroFace")):
            yield from report_figures(times, size, server.url)
