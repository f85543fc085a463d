"""The report of a simulated study, whose methods' errors are known."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.actions.covariates import add_covariate, set_values
from annotator.models import BiasReport
from benchmarks.simulated_study import simulated_study
from tests.support import studies as make
from tests.support.bias import (
    add_predictions,
    bias_page,
    erring,
    freeze_without_media,
    headlines,
    rows_of,
    scored,
)


@pytest.fixture
def release(db):
    """Groups HC, ALS and PS of eight people, each with one recording of two faces."""
    return freeze_without_media(simulated_study(24, 24, 48))


def number_of(part):
    return int(part["participant"][1:])


def test_a_planted_bias_is_found_in_its_group_and_nowhere_else(release):
    add_predictions(release, "Fair", erring(1))
    add_predictions(release, "Unfair", erring(2, {"PS": 2}))
    add_predictions(release, "Exact", lambda part: 0.5)

    page = scored(release)

    assert headlines(page) == [
        "No bias was found in Fair.",
        "Unfair is less accurate for PS than for HC.",
        "No bias was found in Exact.",
        "Exact comes closest.",
    ]
    fair, unfair, _ = rows_of(page, "groups")
    assert ["*" in row[group] for row in (fair, unfair) for group in ("ALS", "PS")] == [False] * 3 + [True]
    assert unfair["PS"].endswith("(n = 8)")
    assert rows_of(page, "papers-form")[1]["PS"].endswith("(16)")
    exact = rows_of(page, "overall")[2]
    assert (float(exact["mean_nrmse_pct"]), exact["n"]) == (pytest.approx(0.5, abs=1e-3), "48")
    assert "Friedman’s test on 24 participants" in page.text
    json.dumps(page.context["figures"], allow_nan=False)


def test_an_engine_that_gives_up_on_one_group_is_not_called_fair_and_accurate(release):
    def error_pct(part):
        return {2: None, 5: 25}.get(number_of(part) % 6, 1)

    add_predictions(release, "Timid", error_pct)

    page = scored(release)

    row = rows_of(page, "failures")[0]
    assert headlines(page)[0] == "Timid fails more often in some groups than in others."
    assert (row["HC"], row["PS"]) == ("0 of 16 (0.0%)", "16 of 16 (100.0%)")
    assert float(row["p"]) < 0.001
    assert float(rows_of(page, "overall")[0]["under_3_pct"]) == pytest.approx(100 * 32 / 48)
    assert "It gave no face in 8, and was over 10% off in 8. Groups differ in this" in page.text


def test_error_is_related_to_covariates_and_ratings(release):
    study = release.study
    age, sex = (add_covariate(study, name, is_number=name == "Age", by=None) for name in ("Age", "Sex"))
    for number, person in enumerate(study.participants.all()):
        set_values(person, "", {str(age.pk): str(40 + number), str(sex.pk): "FM"[number % 2]}, by=None)
    add_predictions(release, "Ageist", lambda part: 1 + number_of(part) / 20)
    add_predictions(release, "Sexist", lambda part: 1 + number_of(part) % 2 + number_of(part) % 5 / 10)
    ratings = study.assignments.filter(kind="rating", round="first")
    symmetry = dict.fromkeys(study.participants.values_list("code", flat=True), 0)
    for code, answer in ratings.values_list("recording__participant__code", "submission__answer"):
        symmetry[code] += answer["scores"]["symmetry"]
    add_predictions(
        release, "Lopsided", lambda part: symmetry[part["participant"]] / 4 + number_of(part) / 1e3
    )

    page = scored(release)

    assert {one for one in headlines(page) if one.endswith(("Age.", "Sex."))} == {
        "The error of Ageist rises with Age.",
        "The error of Sexist differs by Sex.",
    }
    rows = rows_of(page, "severity-in-full")
    lopsided = [row for row in rows if (row["method"], row["aspect"]) == ("Lopsided", "Symmetry")]
    assert [(float(row["rho"]) > 0.85, row["participants"]) for row in lopsided] == [(True, "8")] * 3

    set_values(study.participants.first(), "", {str(age.pk): "99"}, by=None)
    assert "have changed since" in bias_page(release).text
    assert "have changed since" not in scored(release).text


def test_every_table_and_chart_downloads_and_the_report_stands_alone(release):
    add_predictions(release, "=<b>$x", erring(1))
    page = scored(release)
    files = f"/releases/{release.pk}/bias/files/"
    links = {link.partition('"')[0] for link in page.text.split(f'href="{files}')[1:]}

    replies = {link: page.client.get(files + link) for link in links if not link.endswith("png")}
    report = page.client.get(f"/releases/{release.pk}/bias/report/").text

    assert {"overall.csv", "curves.csv", "curves.svg", "participants.svg", "examples-1.svg"} <= replies.keys()
    assert {reply.status_code for reply in replies.values()} == {200}
    assert rows_of(page, "overall")[0]["method"] == "'=<b>$x"
    assert "<b>$x" not in page.text + report
    assert (report.count("data:image/svg+xml"), "/releases/" in report, "P00" in report) == (3, False, False)


def test_an_admin_who_has_yet_to_answer_an_item_is_shown_nothing(release):
    add_predictions(release, "Fair", erring(1))
    scored(release)
    head = make.make_member(release.study, "admin", "clinician")
    make.assign(head, release.study.recordings.first())

    page = bias_page(release, by=head)

    assert ("yet to answer" in page.text, "Fair" in page.text) == (True, False)
    paths = ("report/", "files/overall.csv", "files/examples-1.png")
    assert {page.client.get(f"/releases/{release.pk}/bias/{path}").status_code for path in paths} == {404}
    page.client.post(f"/releases/{release.pk}/bias/score/")
    assert BiasReport.objects.get().is_current


@pytest.mark.parametrize("case", ["one face", "no groups", "no face found"])
def test_the_least_of_studies_gets_a_report_that_says_what_is_missing(db, case):
    study = simulated_study(1, 1, 1) if case == "one face" else simulated_study(6, 6, 6)
    if case == "no groups":
        study.participants.update(group="")
    add_covariate(study, "Sex", is_number=False, by=None)
    release = freeze_without_media(study)
    for name in ("A", "B", "C"):
        add_predictions(release, name, (lambda part: None) if case == "no face found" else erring(ord(name)))

    page = scored(release)

    assert headlines(page)[0] == "A cannot be tested for bias."
    assert "nan" not in page.text.lower().split()
    assert page.client.get(f"/releases/{release.pk}/bias/report/").status_code == 200


def test_the_pages_queries_do_not_grow_with_the_study(release):
    counts = []
    for one in (freeze_without_media(simulated_study(3, 3, 3)), release):
        add_predictions(one, "Fair", erring(1))
        client = scored(one).client
        add_covariate(one.study, "Age", is_number=True, by=None)
        with CaptureQueriesContext(connection) as queries:
            for page in ("bias", "covariates"):
                assert client.get(f"/studies/{one.study_id}/{page}/").status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]
