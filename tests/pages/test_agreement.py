import csv
import html
import io
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from annotator.actions.agreement import queue_agreement, refresh_agreement
from annotator.models import Job, Participant
from annotator.reports.agreement import compute_agreement
from annotator.reports.agreement.charts import study_charts
from benchmarks.simulated_study import simulated_study
from tests.support.server import wait_for_jobs
from tests.support.studies import (
    add_key_frame,
    add_recording,
    admin_of,
    assign,
    client_for,
    face_points,
    landmark_answer,
    make_member,
    make_study,
    rating_answer,
    run_jobs,
    submit,
)

AWKWARD_GROUP = "=<i>$x^$"


def get(member, route, *arguments):
    return client_for(member).get(reverse(route, args=[member.study_id, *arguments]))


def page_text(member, route="agreement"):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", get(member, route).text)).split())


@pytest.fixture
def admin(db):
    study = simulated_study(15, 45, 200, synthetic=True)
    Participant.objects.filter(group="PS").update(group=AWKWARD_GROUP)
    refresh_agreement(study)
    return admin_of(study)


def double_frame(study, second=None):
    """A frame whose second answer lies 6 px to the right of its first."""
    key_frame = add_key_frame(add_recording(study), 3)
    points = np.array(face_points(key_frame.recording))
    submit(assign(make_member(study, "annotator"), key_frame), landmark_answer(points))
    own = assign(second or make_member(study, "annotator"), key_frame, "second")
    if not second:
        submit(own, landmark_answer(np.add(points, (6, 0))))
    return key_frame, own


def test_every_table_and_chart_downloads_and_says_that_it_is_synthetic(admin):
    client = client_for(admin)
    page = get(admin, "agreement").text
    links = set(re.findall(r'href="([^"]+/files/[^"]+)"', page))
    assert sorted(link[-3:] for link in links) == ["csv"] * 19 + ["png"] * 5 + ["svg"] * 5
    assert "<i>" not in page
    for link in links:
        response = client.get(link)
        assert 'attachment; filename="synthetic-' in response["Content-Disposition"]
        if link.endswith("png"):
            assert Image.open(io.BytesIO(response.content)).width > 1000
        elif link.endswith("svg"):
            assert ElementTree.fromstring(response.content).tag.endswith("svg")
            assert b"Synthetic data" in response.content
        else:
            header, *rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig")))
            assert {len(row) for row in rows} == {len(set(header))}
            assert all(row[-1].startswith("Synthetic data") for row in rows)
            assert not [
                cell for row in (header, *rows) for cell in row if cell.startswith("=") or cell == "nan"
            ]


def test_page_overview_and_csv_show_the_computed_figures(admin):
    figures = compute_agreement(admin)
    mean, kappa = figures["landmarks"]["sets"][0]["mean"], figures["ratings"]["aspects"][0]["kappa_linear"]
    with_interval = "Symmetry 45 15 {value:.2f} ({low:.2f} to {high:.2f})".format(**kappa)
    assert with_interval in page_text(admin)
    for route in ("agreement", "overview"):
        assert f"{mean['value']:.2f}%" in page_text(admin, route)
        assert f"Symmetry {kappa['value']:.2f}" in page_text(admin, route)
    row = next(csv.DictReader(io.StringIO(get(admin, "agreement-file", "ratings", "csv").text)))
    assert [float(row[f"kappa_linear{end}"]) for end in ("", "_low", "_high")] == [
        kappa[part] for part in ("value", "low", "high")
    ]


def test_the_report_stands_alone_and_names_nobody(admin):
    report = get(admin, "agreement-report").text
    sources = re.findall(r'(?:src|href)="([^"]*)"', report)
    assert len(sources) == 5
    assert all(source.startswith("data:image/svg+xml") for source in sources)
    assert "2 raters scored 45 recordings of 15 participants" in report
    assert "These data are synthetic" in report
    for member in admin.study.members.exclude(pk=admin.pk):
        assert member.user.name not in report


def test_charts_drawn_at_once_are_the_same_as_those_drawn_in_turn(admin):
    charts = list(study_charts(compute_agreement(admin)).values())[:3]
    in_turn = [chart.render("svg", synthetic=False) for chart in charts]
    # A further key, which no chart reads, makes each a new drawing.
    fresh = [chart._replace(figures=chart.figures | {"copy": True}) for chart in charts]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda chart: chart.render("svg", synthetic=False), fresh)) == in_turn


@pytest.mark.parametrize(
    ("name", "extension"), [("nothing", "csv"), ("ratings", "pdf"), ("landmarks", "png")]
)
def test_an_unknown_file_is_not_found(study, name, extension):
    refresh_agreement(study)
    assert get(admin_of(study), "agreement-file", name, extension).status_code == 404


def test_small_and_constant_studies_are_explained(study):
    admin, recording = admin_of(study), add_recording(study)
    assert "Measuring agreement" in page_text(admin)
    run_jobs()
    assert "There are no scores yet." in page_text(admin)
    for explanation in ("Agreement needs a second rater.", "Undefined where every score is the same"):
        submit(assign(make_member(study, "clinician"), recording), rating_answer([3] * 5))
        run_jobs()
        for route in ("agreement", "agreement-report"):
            text = page_text(admin, route)
            assert explanation in text
            assert not re.search(r"\b(nan|NaN|None)\b", text)


def test_a_failed_job_is_not_passed_off_as_current(admin):
    queue_agreement(admin.study)
    assert "New answers are being added" in page_text(admin)
    assert get(admin, "agreement-status").status_code == 204
    admin.study.jobs.update(state=Job.State.FAILED)
    assert "could not be measured" in page_text(admin)


def test_an_overlay_waits_for_ones_own_answer_and_then_ends_its_independence(study):
    admin = admin_of(study)
    key_frame, own = double_frame(study, second=admin)
    run_jobs()
    assert "omit 1 frame that you still have to answer" in page_text(admin)
    for route in ("agreement-frame", "agreement-still"):
        assert get(admin, route, key_frame.pk).status_code == 404

    unaided = submit(own)
    assert get(admin, "agreement-frame", key_frame.pk).status_code == 200
    submit(own)
    own.refresh_from_db()
    assert own.unaided == unaided != own.submission
    assert get(admin_of(make_study()), "agreement-frame", key_frame.pk).status_code == 404


def test_the_worst_frame_is_one_click_from_both_answers_on_its_picture(visit):
    study = make_study()
    key_frame, _ = double_frame(study)
    wait_for_jobs()
    page = visit(admin_of(study), reverse("agreement", args=[study.pk]))
    with page.expect_response("**/still") as still:
        page.get_by_role("link", name="R0001 frame 3").click()
    assert still.value.body() == key_frame.recording.files.still(3).read_bytes()

    left_px = "path => path.getBBox().x"
    first, second = page.locator("g.answer-1 .dots"), page.locator("g.answer-2 .dots")
    leftmost = min(x for x, _ in face_points(key_frame.recording))
    assert [first.evaluate(left_px), second.evaluate(left_px)] == pytest.approx(
        [leftmost, leftmost + 6], abs=0.01
    )
    page.get_by_role("checkbox").last.uncheck()
    expect(second).to_be_hidden()
    expect(first).to_be_visible()


def test_the_page_shows_its_figures_when_the_first_job_ends(visit):
    study = simulated_study(6, 12, 40)
    page = visit(admin_of(study), reverse("agreement", args=[study.pk]))
    expect(page.get_by_role("heading", name="Do raters give the same scores?")).to_be_visible()
    page.wait_for_function("() => document.images[0].naturalWidth > 0")
