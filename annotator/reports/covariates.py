"""Covariates as rows: one for a participant, and one for each of their visits."""

from collections import defaultdict
from uuid import UUID

from django.db.models import QuerySet

from annotator.models import CovariateValue, Participant, Study

# By participant and visit, and then by covariate.
Values = dict[tuple[UUID, str], dict[UUID, str]]


def values_of(participants: QuerySet[Participant] | list[Participant]) -> Values:
    values: Values = defaultdict(dict)
    rows = CovariateValue.objects.filter(participant__in=participants)
    for participant, visit, covariate, value in rows.values_list(
        "participant", "visit", "covariate", "value"
    ):
        values[participant, visit][covariate] = value
    return values


def at_visit(values: Values, participant: UUID, visit: str) -> dict[UUID, str]:
    return values.get((participant, ""), {}) | values.get((participant, visit), {})


def covariate_sheet(study: Study) -> tuple[list[str], list[list[str | float]]]:
    """A header and rows, in the layout that is imported. A participant without values has an empty row."""
    covariates, values = list(study.covariates.all()), values_of(study.participants.all())
    codes = dict(study.participants.values_list("pk", "code"))
    rows: list[list[str | float]] = []
    for pk, visit in sorted({*values, *((pk, "") for pk in codes)}, key=lambda key: (codes[key[0]], key[1])):
        cells = [(values[pk, visit].get(one.pk, ""), one.is_number) for one in covariates]
        rows.append([codes[pk], visit, *(float(cell) if cell and number else cell for cell, number in cells)])
    return ["participant", "visit", *(one.name for one in covariates)], rows
