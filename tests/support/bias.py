"""Releases and predictions for the bias report. Plain functions, so that benchmarks can call them too."""

import csv
import io
from unittest.mock import patch

import numpy as np

from annotator.actions.releases import freeze_release
from annotator.core.geometry import box_diagonal
from annotator.models import Prediction
from annotator.reports.bias.faces import gold_recordings
from tests.support import studies as make


def freeze_without_media(study, name="v1"):
    """A simulated study has no files to take the checksums of."""
    with (
        patch("annotator.reports.release.media.checksums_to_freeze", return_value={}),
        patch("annotator.reports.release.card.agreement_to_freeze", return_value=None),
    ):
        return freeze_release(study, name, by=None)


def shifted(gold, error_pct):
    """Points whose nRMSE is exactly that."""
    return np.nan_to_num(gold) + np.array([0.6, 0.8]) * error_pct / 100 * box_diagonal(gold)


def add_predictions(release, name, error_pct, origin="imported", **fields):
    """`error_pct(part)` is asked for each face, and may be None for a face that was not found."""
    stored = release.study.prediction_sets.create(name=name, origin=origin, **fields)
    Prediction.objects.bulk_create(
        (
            Prediction(
                prediction_set=stored,
                key_frame_id=face.key_frame,
                points=None
                if (error := error_pct(part)) is None
                else shifted(face.points, error).round(3).tolist(),
            )
            for part, faces, _ in gold_recordings(release)
            for face in faces
        ),
        batch_size=500,
    )
    return stored


def erring(seed, worse=None):
    """Errors that are alike within a participant, and larger by the factors given for groups."""
    rng, ease = np.random.default_rng(seed), {}

    def error_pct(part):
        own = ease.setdefault(part["participant"], rng.normal(0, 0.2))
        return 1.5 * np.exp(own + rng.normal(0, 0.25)) * (worse or {}).get(part["group"], 1)

    return error_pct


def bias_page(release, by=None):
    client = make.client_for(by or make.admin_of(release.study))
    return client.get(f"/studies/{release.study_id}/bias/?release={release.pk}")


def scored(release, *engines):
    """The page as it is once the job has run."""
    make.client_for(make.admin_of(release.study)).post(
        f"/releases/{release.pk}/bias/score/", {"engines": engines}
    )
    make.run_jobs()
    page = bias_page(release)
    assert page.context["job"].state == "done", page.context["job"].message
    return page


def headlines(page):
    return [finding.headline for finding in page.context["findings"]]


def rows_of(page, table):
    reply = page.client.get(f"/releases/{page.context['release'].pk}/bias/files/{table}.csv")
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))
