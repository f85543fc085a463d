import pytest
from playwright.sync_api import expect

from annotator.actions import tuning as actions
from annotator.actions.jobs import JobStopped, queue_job
from annotator.actions.withdrawals import withdraw_participant
from annotator.models import Job, Prediction, PreLabel
from tests.support import studies as make
from tests.support.server import wait_for_jobs, wait_until
from tests.support.tuning import shifted_study

LONG = {"timeout": 180_000}


@pytest.fixture
def shifted(transactional_db, shared):
    return shifted_study(shared / "data/faces/check", faces=12, participants=4)


def leftovers(study):
    return [path for pattern in ("*/features/*/", "tuned/*/steps") for path in study.folder.glob(pattern)]


@pytest.mark.one_database
def test_an_admin_sees_the_time_starts_outlasts_a_crash_and_adopts_the_result(server, visit, shifted):
    page = visit(make.admin_of(shifted), f"/studies/{shifted.pk}/tuning/")
    page.get_by_label("Epochs").fill("12")
    page.get_by_role("button", name="Estimate the time").click()
    expect(page.get_by_text("It will take about")).to_be_visible(**LONG)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("img", name="The loss of each epoch")).to_be_visible(**LONG)

    server.kill()
    server.start()

    expect(page.get_by_text("On participants who were held out")).to_be_visible(**LONG)
    assert [len(losses) for _, losses in shifted.tunings.get().losses] == [12, 12]
    page.get_by_role("button", name="Use it in this study").click()
    expect(page.get_by_text("In use")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the weights").click()
    assert download.value.path().read_bytes() == shifted.tunings.get().weights_path.read_bytes()
    wait_for_jobs()
    assert PreLabel.objects.filter(engine="tuned-1").count() >= 10
    assert leftovers(shifted) == []


def test_ingest_goes_on_during_a_run_and_cancelling_leaves_nothing(server, visit, shifted):
    admin = make.admin_of(shifted)
    tuning = actions.create_tuning(shifted, shifted.assignments.all(), "slim", "loso", 1000, by=admin.user)
    actions.mark_started(tuning, by=admin.user)
    actions.queue_tuning(tuning, by=admin.user)
    page = visit(admin, f"/studies/{shifted.pk}/tuning/")
    expect(page.get_by_role("img", name="The loss of each epoch")).to_be_visible(**LONG)
    tracking = queue_job(Job.Kind.TRACK, shifted, shifted.recordings.first())
    wait_until(lambda: Job.objects.get(pk=tracking.pk).state == "done")
    assert shifted.jobs.get(kind=Job.Kind.FINE_TUNE).state == "running"

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Cancel").click()

    expect(page.get_by_role("heading", name="A new fine-tuning")).to_be_visible()
    wait_until(lambda: not leftovers(shifted))
    assert actions.create_tuning(shifted, shifted.assignments.all(), "slim", "loso", 1, by=None).number == 2


def test_the_command_gives_the_bias_report_points_from_models_that_never_saw_the_group(facegold, shifted):
    printed = facegold("train", "study", "--test", "ltgo", "--epochs", 1).stdout

    assert "3 models, 12 faces, 1 epoch: about" in printed
    assert "Gain (ΔE)" in printed
    pairs = Prediction.objects.values_list(
        "prediction_set__trained_on", "key_frame__recording__participant__group"
    )
    assert sorted(pairs) == [("HC", "PS")] * 6 + [("PS", "HC")] * 6
    facegold("release", "freeze", "v1")
    assert "Table VII" in facegold("bias", "slim").stdout


def test_a_withdrawal_stops_a_run_and_erases_what_it_cached(shifted):
    admin = make.admin_of(shifted)
    tuning = actions.create_tuning(shifted, shifted.assignments.all(), "slim", "hold_out", 3, by=None)
    actions.mark_started(tuning, by=None)

    def withdraw_midway(share):
        if share > 0.1 and (participant := shifted.participants.filter(code="P01").first()):
            assert leftovers(shifted)
            withdraw_participant(participant, by=admin)

    with pytest.raises((JobStopped, FileNotFoundError)):
        actions.advance_tuning(tuning, withdraw_midway)

    assert leftovers(shifted) == []
    assert "cannot go on" in make.client_for(admin).get(f"/studies/{shifted.pk}/tuning/").text


def test_too_little_gold_is_refused_with_the_count(study):
    reply = make.client_for(make.admin_of(study)).post(
        f"/studies/{study.pk}/tuning/", {"base": "slim", "protocol": "loso"}
    )
    assert "needs 10 gold faces, and this study has 0" in reply.text
    assert "none have been submitted" in reply.client.get(reply.request["PATH_INFO"]).text
