"""Simulated mistakes, so that the demo's reviewer has disputes to settle."""

import numpy as np

from annotator.core.disagreement import Answer
from annotator.core.geometry import box_diagonal
from annotator.models import Assignment

JAW, MOUTH = slice(0, 17), slice(48, 68)


def with_slip(kind: str, answer: Answer, other: Answer) -> Answer:
    """The answer, changed so that it is in dispute with the other."""
    if kind == Assignment.Kind.INTERVALS:
        return answer | {"intervals": answer["intervals"][:1] + answer["intervals"][2:]}
    if kind == Assignment.Kind.RATING:
        aspect, score = next(iter(other["scores"].items()))
        return answer | {"scores": answer["scores"] | {aspect: score + 2 if score <= 3 else score - 2}}
    points = np.array(answer["points"])
    points[JAW] += 0.12 * (points[JAW] - points.mean(axis=0))
    points[MOUTH, 1] += 0.03 * box_diagonal(points)
    return answer | {"points": points.round(2).tolist()}
