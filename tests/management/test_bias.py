"""Real engines and imported files, scored against a release of real pictures."""

import io
import json
import zipfile

import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from annotator.actions.bias import refresh_bias
from annotator.actions.covariates import import_covariates
from annotator.actions.withdrawals import withdraw_participant
from annotator.core.geometry import box_diagonal
from annotator.core.scheme import MIRROR
from annotator.formats.pts import pts_text
from annotator.models import BiasReport, CovariateValue, Prediction
from annotator.vision.engines import catalog
from tests.support import studies as make
from tests.support.bias import add_predictions, bias_page, headlines, rows_of, scored, shifted
from tests.support.engines import PORTRAIT_BOX, portrait
from tests.support.exports import freeze

GROUPS = ("HC", "HC", "PS", "PS")


@pytest.fixture
def truth(models_folder):
    return catalog.load_engine("mesh").locate([portrait()], [PORTRAIT_BOX])[0].points.round(3)


@pytest.fixture
def photos(study, truth, tmp_path):
    """P0 to P3 have a photo each, whose gold is the mesh's pre-label as it came."""
    annotator = make.make_member(study, "annotator")
    for number, group in enumerate(GROUPS):
        picture = portrait()[..., ::-1].copy()
        picture[0, 0] = number
        cv2.imwrite(path := tmp_path / f"face{number}.png", picture)
        recording = make.add_recording(study, path, participant=f"P{number}", group=group)
        key_frame = make.add_key_frame(recording, points=truth)
        work = make.assign(annotator, key_frame, pre_label=key_frame.pre_labels.last())
        make.submit(work, make.landmark_answer(truth))
    return list(study.recordings.all())


def zipped(faces):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, face in faces.items():
            archive.writestr(name, face if isinstance(face, str) else pts_text(face))
    return content.getvalue()


def upload(release, faces, name="SDM"):
    """What the page says."""
    client, page = make.client_for(make.admin_of(release.study)), f"/studies/{release.study_id}/bias/"
    form = {"name": name, "file": SimpleUploadedFile("sdm.zip", zipped(faces))}
    reply = client.post(
        f"/releases/{release.pk}/bias/predictions/", form, follow=True, headers={"referer": page}
    )
    make.run_jobs()
    return " ".join(map(str, reply.context["messages"]))


def test_an_engine_is_flattered_by_its_own_pre_labels_and_the_report_says_by_how_much(study, photos, truth):
    second = make.make_member(study, "annotator")
    for recording, carried in zip(photos, (False, False, True), strict=False):
        answer = make.landmark_answer(shifted(truth, 1.5), carried=carried)
        make.submit(make.assign(second, recording.key_frames.get(), "second"), answer)
    release = freeze(study)
    add_predictions(release, "Other", lambda part: 1)

    page = scored(release, "mesh")

    mesh, other = rows_of(page, "independent")
    assert [one for one in headlines(page) if "flatters" in one] == ["The gold flatters Face Mesh."]
    assert (mesh["frames_from_own_pre_labels"], other["frames_from_own_pre_labels"]) == ("4", "0")
    assert mesh["independent_frames"] == "2"
    assert float(mesh["against_their_gold"]) < 0.5
    assert float(mesh["against_the_independent_answer"]) == pytest.approx(1.5, abs=0.3)
    assert rows_of(page, "failures")[-1]["all_frames"] == "0 of 4 (0.0%)"


def test_fine_tuned_models_are_scored_only_on_people_they_never_saw(study, photos):
    release = freeze(study)
    mesh = {"engine": "mesh", "weights_sha256": catalog.load_engine("mesh").weights_sha256}
    add_predictions(release, "old run", lambda part: 9, "loso", **mesh)
    add_predictions(release, "new run", lambda part: {"HC": 1, "PS": 2}[part["group"]], "loso", **mesh)
    add_predictions(release, "on HC", lambda part: 3, "ltgo", trained_on="HC", **mesh)

    page = scored(release)

    before, after, gain = rows_of(page, "loso")
    assert (after["HC"], after["PS"]) == ("1.00 ± 0.00 (n = 2)", "2.00 ± 0.00 (n = 2)")
    before, gain = (float(row["PS"].split()[0].replace("−", "-")) for row in (before, gain))
    assert gain == pytest.approx(before - 2, abs=0.011)
    assert [(row["HC"], row["PS"][:4]) for row in rows_of(page, "ltgo")][1] == ("", "3.00")
    study.prediction_sets.filter(origin="loso").update(weights_sha256="other")
    assert "Face Mesh fine-tuned (LOSO) has no ΔE." in headlines(scored(release))


def test_an_adopted_model_is_not_run_on_those_it_learned_from(study, photos):
    tuning = study.tunings.create(number=1, base="slim", protocol="hold_out", epochs=1, is_ready=True)
    tuning.folder.mkdir(parents=True)
    tuning.weights_path.write_bytes(catalog.weights.installed_files("slim")[0].read_bytes())
    tuning.participants.set(study.participants.filter(code__in=["P0", "P2", "P3"]))

    page = scored(freeze(study), "slim", tuning.key)

    assert [(row["n"], row["not_scored"]) for row in rows_of(page, "overall")] == [("4", "0"), ("1", "3")]
    own = Prediction.objects.filter(prediction_set__engine=tuning.key)
    assert list(own.values_list("key_frame__recording__participant__code", flat=True)) == ["P1"]


def test_sides_are_the_participants_and_points_that_nobody_could_place_do_not_count(study, photos, truth):
    study.recordings.update(mirrored=True)
    for work in study.assignments.all():
        make.submit(work, make.landmark_answer(truth, unplaceable=[30]))
    release, guess = freeze(study), truth.copy()
    guess[30] += 50
    guess[36:42, 0] += 0.02 * box_diagonal(truth)

    # One file has the picture's numbering, and one the participant's, as an export does.
    upload(release, {"frames/R0001_000000.pts": guess, "face1.pts": guess[list(MIRROR)]})

    errors = {row["part"]: float(row["SDM"]) for row in rows_of(bias_page(release), "parts")}
    assert errors == pytest.approx(dict.fromkeys(errors, 0) | {"Left eye": 2}, abs=1e-3)


def test_a_missing_prediction_is_a_failure_unless_that_person_has_none(study, photos, truth):
    study.recordings.filter(pk=photos[1].pk).update(participant=photos[0].participant)
    release = freeze(study)

    said = upload(release, {"R0001_000000.pts": shifted(truth, 2), "R0099_000000.pts": truth})

    (row,) = rows_of(bias_page(release), "overall")
    assert (row["n"], row["no_face"], row["not_scored"], row["under_3_pct"]) == ("1", "1", "2", "50.0")
    assert "Counted as failures, having no prediction: 1." in said
    assert "of no recording of the study: 1." in said


def test_bad_predictions_are_refused_whole_with_their_cause(study, photos, truth):
    release, partial = freeze(study), truth.copy()
    partial[0] = np.nan
    causes = {
        "sdm/face1.pts: not a whole .pts file": {"face0.pts": truth, "face1.pts": "version: 1"},
        "lacks some points": {"face0.pts": partial},
        "not in shares of the picture": {"face0.pts": truth / 256},
        "Import one method at a time": {"aam/face0.pts": truth, "clm/face0.pts": truth + 1},
        "No face in the files is of a gold frame": {"stranger.pts": truth},
    }

    for cause, faces in causes.items():
        assert cause in upload(release, faces)
    assert "one of facegold’s engines" in upload(release, {"face0.pts": truth}, name="face mesh")
    assert not study.prediction_sets.exists()


def test_a_chart_shows_a_face_only_while_its_owner_consents(study, photos):
    study.participants.filter(group="PS").update(consent="pictures")
    release = freeze(study)
    client = scored(release, "mesh").client

    def pictures():
        return client.get(f"/releases/{release.pk}/bias/files/examples-1.svg").text.count("<image")

    assert pictures() == 2
    study.participants.update(consent="annotations")
    assert pictures() == 0


def test_nothing_of_a_withdrawn_participant_stays_even_if_a_job_was_running(study, photos, tmp_path):
    (tmp_path / "ages.csv").write_text("participant,age\nP0,61\nP1,62\n")
    import_covariates(study, tmp_path / "ages.csv", by=None)
    release, leaver = freeze(study), photos[1].participant
    scored(release, "mesh")
    BiasReport.objects.update(version=9)
    Prediction.objects.all().delete()

    refresh_bias(release, lambda _: withdraw_participant(leaver, by=make.admin_of(study)))

    assert not BiasReport.objects.exists()
    assert list(CovariateValue.objects.values_list("value", flat=True)) == ["61"]
    assert "blocked" in bias_page(release).text
    assert rows_of(scored(freeze(study, "v2"), "mesh"), "overall")[0]["participants"] == "3"


def test_the_command_scores_imports_and_writes_the_report(facegold, study, photos, truth, tmp_path):
    freeze(study)
    (tmp_path / "sdm.zip").write_bytes(zipped({f"face{n}.pts": shifted(truth, 2) for n in range(4)}))

    printed = facegold("bias", "mesh", "--predictions", "SDM", "sdm.zip", "--out", "out").stdout
    figures = json.loads(facegold("bias", "--json").stdout)

    assert "Face Mesh comes closest." in printed
    assert "(Table IV)" in printed
    assert {"bias-report.html", "groups.csv", "curves.svg"} <= {
        one.name for one in (tmp_path / "out").iterdir()
    }
    assert [one["name"] for one in figures["methods"]] == ["Face Mesh", "SDM"]
    assert figures["methods"][1]["mean"]["value"] == pytest.approx(2, abs=1e-3)


def test_an_admin_types_an_age_scores_an_engine_and_reads_the_findings(visit, study, photos):
    freeze(study)
    page = visit(make.admin_of(study), f"/studies/{study.pk}/covariates/")
    page.get_by_label("Name").fill("Age")
    page.get_by_role("button", name="Add").click()
    page.get_by_label("Age of P0").wait_for()
    page.wait_for_load_state()
    page.get_by_label("Age of P0").fill("61")
    page.keyboard.press("Tab")
    expect(page.locator("output").first).to_have_text("Saved")

    page.get_by_role("link", name="bias report").click()
    for box in page.locator("[name=engines]:checked:not([value=mesh])").element_handles():
        box.uncheck()
    page.get_by_role("button", name="Score", exact=True).click()
    page.get_by_role("button", name="Stop").or_(page.locator("#findings")).wait_for()
    make.run_jobs()

    expect(page.get_by_text("The gold may flatter Face Mesh.")).to_be_visible()
    expect(page.locator("#covariates")).to_contain_text("Age")
