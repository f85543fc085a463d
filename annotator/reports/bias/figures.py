"""From a release and the stored predictions to every figure, as data that JSON can hold."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from annotator.access.releases import Shareable
from annotator.core import bias
from annotator.core.bias import Sample
from annotator.core.bootstrap import numbered
from annotator.core.errors import BadInput
from annotator.core.figures import Figures
from annotator.core.geometry import Floats, Mask, face_error, nrmse_pct, point_errors_pct
from annotator.core.landmark_summary import mean_row
from annotator.core.paired import with_holm
from annotator.core.rating_summary import resampling_unit
from annotator.core.scale import TOTAL, Scale
from annotator.core.scheme import MIRROR
from annotator.models import BiasReport, PreLabel, Release
from annotator.reports.bias.faces import GoldFace, GoldRecording
from annotator.reports.bias.methods import Method, Origin, methods_of, predicted_points
from annotator.reports.covariates import at_visit, values_of
from annotator.reports.engines import study_engines
from annotator.vision.recording_files import RecordingFiles
from annotator.vision.track import read_track

MAX_EXAMPLE_GROUPS = 3
EXAMPLE_QUANTILES = {"typical": 0.5, "hard": 0.9}


class Scored(NamedTuple):
    method: Method
    points: Floats
    tried: Mask
    errors: Floats


class Frames:
    """A release's gold as arrays with a row for each face."""

    def __init__(self, release: Release, recordings: list[GoldRecording]) -> None:
        self.release, self.recordings = release, recordings
        self.faces = [face for one in recordings for face in one.faces]
        self.row_of = {face.key_frame: row for row, face in enumerate(self.faces)}
        self.gold = np.array([face.points for face in self.faces])
        none = np.full(self.gold.shape[1:], np.nan)
        self.independent = np.array([none if f.independent is None else f.independent for f in self.faces])
        parts = [one.part for one in recordings]
        recording = np.repeat(np.arange(len(parts)), [len(one.faces) for one in recordings])
        people, person = numbered([resampling_unit(part["id"], part["participant"]) for part in parts])
        group_of = {number: part["group"] for number, part in zip(person.tolist(), parts, strict=True)}
        groups = [group_of[number] for number in range(len(people))]
        self.sample = Sample(person[recording], recording, groups, release.facts["control_group"])
        self.mirrored = self.spread([part["mirrored"] for part in parts])
        aspects = {one.key: one.name for one in Scale.from_json(release.facts["scale"]).aspects}
        self.scores = {
            name: self.spread([one.scores.get(key, np.nan) for one in recordings])
            for key, name in (aspects | ({TOTAL: "Total"} if len(aspects) > 1 else {})).items()
        }
        self.covariates = dict(self._covariates())

    def spread(self, of_recordings: list[Any]) -> Any:
        return np.array(of_recordings)[self.sample.recording]

    def _covariates(self) -> Iterator[tuple[str, Any]]:
        """Each frame's value: numbers with NaN, or text with "", where there is none."""
        study = self.release.study
        values = values_of(study.participants.all())
        known = [
            at_visit(values, UUID(one.part["participant_id"]), one.part["visit"])
            if one.part["participant_id"]
            else {}
            for one in self.recordings
        ]
        for covariate in study.covariates.all():
            cells = [own.get(covariate.pk, "") for own in known]
            yield (
                covariate.name,
                self.spread([float(c or "nan") for c in cells] if covariate.is_number else cells),
            )

    def score(self, method: Method) -> Scored:
        points, tried = predicted_points(method, self.row_of)
        if method.origin == Origin.LTGO:
            tried &= self.sample.group_of_frame != method.trained_on
            points[~tried] = np.nan
        return Scored(method, points, tried, nrmse_pct(points, self.gold))


def _is_missed(face: GoldFace, found: tuple[float, ...] | None) -> bool:
    """A box whose centre lies outside the true one is round someone else."""
    x1, y1, x2, y2 = face.box
    return not (found and x1 <= (found[0] + found[2]) / 2 <= x2 and y1 <= (found[1] + found[3]) / 2 <= y2)


def _finder(frames: Frames) -> Figures:
    """With the true box nobody has to find the face. The track shows how that goes without it."""
    missed, tried = [], []
    for part, faces, _ in frames.recordings:
        path = RecordingFiles(frames.release.study.folder / part["sha256"]).track
        track = read_track(path) if path.exists() else None
        tried += [track is not None] * len(faces)
        missed += [_is_missed(face, track.box(face.frame_index) if track else None) for face in faces]
    return bias.failures(np.array(missed), np.array(tried), frames.sample)


def _flattery(scored: Scored, frames: Frames, family: Callable[[str], str]) -> Figures:
    method, sample = scored.method, frames.sample
    own = family(method.engine)
    prompted = np.array([own in map(family, face.started_from) for face in frames.faces])
    independent = nrmse_pct(scored.points, frames.independent)
    same_frames = np.where(np.isnan(independent), np.nan, scored.errors)
    return {
        "own_pre_labels": int((prompted & scored.tried).sum()),
        "independent": bias.summary(independent, sample),
        "gold_on_those": mean_row("", same_frames, sample.participant),
    }


def _method(scored: Scored, frames: Frames, family: Callable[[str], str]) -> Figures:
    method, points, tried, errors = scored
    sample = frames.sample
    point_errors = point_errors_pct(points, frames.gold)
    # Parts are named by the participant's sides.
    point_errors[frames.mirrored] = point_errors[frames.mirrored][:, list(MIRROR)]
    no_face = tried & np.isnan(face_error(point_errors))
    covariates = [
        {"covariate": name}
        | (bias.by_number if values.dtype == float else bias.by_category)(errors, values, sample)
        for name, values in frames.covariates.items()
    ]
    return {
        **bias.summary(errors, sample),
        **bias.curve(errors, tried, sample),
        **_flattery(scored, frames, family),
        "name": method.name,
        "origin": method.origin,
        "weights_sha256": method.weights,
        "not_tried": int((~tried).sum()),
        "no_face": int(no_face.sum()),
        "failures": bias.failures(no_face | (errors > bias.ASTRAY_PCT), tried, sample),
        "parts": bias.by_part(point_errors, sample),
        "severity": bias.by_severity(errors, frames.scores, sample),
        "covariates": with_holm(covariates),
    }


def _tuning(after: Scored, before: Scored | None, frames: Frames) -> Figures:
    gain = (before.errors if before else np.nan) - after.errors
    return {
        "name": after.method.name,
        "origin": after.method.origin,
        "before": bias.summary(gain + after.errors, frames.sample),
        "after": bias.summary(after.errors, frames.sample),
        "gain": bias.summary(gain, frames.sample, bias.ANY_VALUE),
        "severity": bias.by_severity(after.errors, frames.scores, frames.sample),
    }


def _examples(rows: list[Scored], frames: Frames) -> Figures:
    """Chosen by rule from the first method's errors, among those who consent to pictures if any do."""
    sample, errors = frames.sample, rows[0].errors
    answered = ~np.isnan(sum(row.errors for row in rows))
    consents = frames.spread([Shareable.under(one.part["consent"]) for one in frames.recordings])
    shown = []
    for group in sample.group_names[:MAX_EXAMPLE_GROUPS] or [""]:
        own = answered & ((sample.group_of_frame == group) | (not group))
        allowed = own & (consents >= Shareable.PICTURES)
        candidates = np.flatnonzero(allowed if allowed.any() else own)
        for word, quantile in EXAMPLE_QUANTILES.items() if len(candidates) else ():
            at = int(candidates[np.abs(errors[candidates] - np.quantile(errors[own], quantile)).argmin()])
            face, part = frames.faces[at], frames.recordings[sample.recording[at]].part
            shown.append(
                {
                    "title": f"{group} {word}".strip(),
                    "key_frame": str(face.key_frame),
                    "recording": part["id"],
                    "box": face.box,
                    "gold": face.points[~np.isnan(face.points[:, 0])].round(2).tolist(),
                    "points": [row.points[at].round(2).tolist() for row in rows],
                    "errors": [float(row.errors[at]) for row in rows],
                }
            )
    return {"methods": [row.method.name for row in rows], "faces": shown}


def bias_figures(report: BiasReport, recordings: list[GoldRecording]) -> Figures:
    release = report.release
    if not recordings:
        raise BadInput(f"“{release}” has no usable gold face to score engines on.")
    frames = Frames(release, recordings)
    bases = {one.key: one.tuning.base for one in study_engines(report.study) if one.tuning}
    everything = [frames.score(method) for method in methods_of(report)]
    scored = [one for one in everything if one.tried.any()]
    compared = [one for one in scored if one.method.origin != Origin.LTGO]
    # ΔE needs the very weights that fine-tuning started from.
    engines = {one.method.weights: one for one in scored if one.method.origin == Origin.ENGINE}
    tuned = [
        (one, engines.get(one.method.weights))
        for one in scored
        if one.method.origin in (Origin.LOSO, Origin.LTGO)
    ]
    answering = [one for one in compared if not np.isnan(one.errors).all()]
    pairs = [[before, after] for after, before in tuned if before and after.method.origin == Origin.LOSO]
    best = sorted(answering, key=lambda one: float(np.nanmean(one.errors)))[:2]
    examples = [_examples(rows, frames) for rows in pairs or [best] if rows]
    return {
        "synthetic": report.study.synthetic,
        "release": release.name,
        "frames": len(frames.faces),
        "participants": len(frames.sample.groups),
        "groups": {name: Counter(frames.sample.groups)[name] for name in frames.sample.group_names},
        "without_group": frames.sample.groups.count(""),
        "points_left_out": int(np.isnan(frames.gold[..., 0]).sum()),
        "unknown_start": sum(
            f.has_unknown_start or PreLabel.IMPORTED in f.started_from for f in frames.faces
        ),
        "finder": _finder(frames),
        "methods": [_method(one, frames, lambda key: bases.get(key, key)) for one in compared],
        "unscored": [one.method.name for one in everything if not one.tried.any()],
        "between": bias.between_methods({one.method.name: one.errors for one in answering}, frames.sample),
        "tunings": [_tuning(after, before, frames) for after, before in tuned],
        "examples": [one for one in examples if one["faces"]],
    }
