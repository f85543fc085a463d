"""What a report compares: engines, imported predictions, and held-out predictions from fine-tuning."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple
from uuid import UUID

import numpy as np

from annotator.core.geometry import Floats, Mask
from annotator.core.scheme import POINT_COUNT
from annotator.models import BiasReport, Prediction, PredictionSet
from annotator.reports.engines import StudyEngine, study_engines

Origin = PredictionSet.Origin


class Method(NamedTuple):
    name: str
    origin: str
    engine: str
    trained_on: str
    sets: list[PredictionSet]  # Oldest first.

    @property
    def weights(self) -> str:
        return self.sets[-1].weights_sha256


def engines_to_score(report: BiasReport) -> list[StudyEngine]:
    """Those that were chosen, and each that a fine-tuning started from, since ΔE needs its error."""
    held_out = report.study.prediction_sets.filter(origin__in=PredictionSet.HELD_OUT)
    starts = set(held_out.values_list("engine", flat=True))
    return [
        engine
        for engine in study_engines(report.study)
        if engine.key in report.engines or (engine.key in starts and engine.is_installed)
    ]


def methods_of(report: BiasReport) -> list[Method]:
    titles = {engine.key: engine.title for engine in study_engines(report.study)}
    own = {one.engine: one for one in report.release.prediction_sets.all()}
    methods = [
        Method(engine.title, Origin.ENGINE, engine.key, "", [own[engine.key]])
        for engine in engines_to_score(report)
        if engine.key in own
    ]
    runs = defaultdict(list)
    for one in report.study.prediction_sets.exclude(origin=Origin.ENGINE).order_by("created_at"):
        if one.origin == Origin.IMPORTED:
            methods.append(Method(one.name, one.origin, "", "", [one]))
        else:
            runs[one.origin, one.engine, one.trained_on if one.origin == Origin.LTGO else ""].append(one)
    for (origin, engine, group), sets in sorted(runs.items()):
        how = f"on {group}" if origin == Origin.LTGO else "(LOSO)"
        methods.append(Method(f"{titles.get(engine, engine)} fine-tuned {how}", origin, engine, group, sets))
    return methods


def predicted_points(method: Method, row_of: Mapping[UUID, int]) -> tuple[Floats, Mask]:
    """(frames, 68, 2), with NaN where there is no face, and which frames were tried. The newest counts."""
    points, tried = np.full((len(row_of), POINT_COUNT, 2), np.nan), np.zeros(len(row_of), bool)
    for one in method.sets:
        stored = Prediction.objects.filter(prediction_set=one).values_list("key_frame", "points")
        for key_frame, found in stored.iterator():
            if (row := row_of.get(key_frame)) is not None:
                points[row], tried[row] = np.nan if found is None else found, True
    return points, tried
