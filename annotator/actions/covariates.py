"""Typing in and importing what is known about participants."""

from collections.abc import Mapping
from pathlib import Path
from uuid import UUID

from django.db import transaction

from annotator.actions.audit import record
from annotator.actions.bias import outdate_bias
from annotator.actions.deletions import set_aside
from annotator.actions.locks import lock_study
from annotator.core.errors import BadInput
from annotator.core.wording import counted
from annotator.formats.covariate_sheets import FILING_HEADINGS, category_in, read_covariate_sheet
from annotator.formats.tables import Spellings, column_key, number_in
from annotator.models import Covariate, CovariateValue, Deletion, Participant, Study, User
from annotator.models.covariates import MAX_LENGTH

MAX_COVARIATES = 30
MAX_NAMED = 8
# A covariate, a participant and a visit.
Cell = tuple[UUID, UUID, str]


def _spellings(covariate: Covariate, *, but_for: Participant | None = None) -> Spellings:
    """A category typed as "f" is the study's "F"."""
    spellings = Spellings()
    others = covariate.values.exclude(participant=but_for) if but_for else covariate.values.all()
    for value in others.values_list("value", flat=True).distinct():
        spellings[value]
    return spellings


def _stored_form(covariate: Covariate, typed: str, spellings: Spellings) -> str:
    """Empty for a value that is missing."""
    typed = " ".join(typed.split())
    if len(typed) > MAX_LENGTH or not typed.isprintable():
        raise BadInput(f"{covariate} can have at most {MAX_LENGTH} characters, on one line.")
    if not covariate.is_number:
        return spellings[typed]
    try:
        number = number_in(typed)
    except BadInput as cause:
        raise BadInput(f"{covariate} is “{typed}”, {cause}") from None
    return "" if number is None else f"{number:.12g}"


def _write(study: Study, cells: Mapping[Cell, str]) -> None:
    values = [
        CovariateValue(covariate_id=covariate, participant_id=person, visit=visit, value=value)
        for (covariate, person, visit), value in cells.items()
    ]
    place = ["covariate", "participant", "visit"]
    CovariateValue.objects.bulk_create(
        values, batch_size=500, update_conflicts=True, unique_fields=place, update_fields=["value"]
    )
    CovariateValue.objects.filter(covariate__study=study, value="").delete()
    outdate_bias(study)


@transaction.atomic
def add_covariate(study: Study, name: str, *, is_number: bool, by: User | None) -> Covariate:
    lock_study(study)
    taken = [column_key(one.name) for one in study.covariates.all()]
    if not (column_key(name) and len(name) <= MAX_LENGTH and name.isprintable()):
        raise BadInput(f"“{name[:60]}” cannot name a covariate: use at most {MAX_LENGTH} letters and digits.")
    if column_key(name) in (*taken, *FILING_HEADINGS):
        raise BadInput(f"The study already records “{name}”.")
    if len(taken) >= MAX_COVARIATES:
        raise BadInput(f"A study can have at most {MAX_COVARIATES} covariates.")
    covariate = study.covariates.create(name=name, is_number=is_number)
    record(by, "covariate.added", covariate)
    return covariate


@transaction.atomic
def remove_covariate(covariate: Covariate, *, by: User) -> Deletion:
    deletion = set_aside(covariate, name=covariate.name, by=by)
    outdate_bias(covariate.study)
    return deletion


@transaction.atomic
def switch_kind(covariate: Covariate, *, by: User) -> None:
    """From numbers to categories, as for sex coded 1 and 2, or back."""
    lock_study(covariate.study)
    covariate.is_number = not covariate.is_number
    covariate.save(update_fields=["is_number"])
    cells = {
        (covariate.pk, one.participant_id, one.visit): _stored_form(covariate, one.value, Spellings())
        for one in covariate.values.all()
    }
    _write(covariate.study, cells)
    record(by, "covariate.changed", covariate)


@transaction.atomic
def set_values(participant: Participant, visit: str, typed: Mapping[str, str], *, by: User | None) -> None:
    """`typed` is by the covariate's identifier. An empty value takes the stored one away."""
    study = participant.study
    lock_study(study)
    cells = {
        (one.pk, participant.pk, visit): _stored_form(
            one, typed[str(one.pk)], _spellings(one, but_for=participant)
        )
        for one in study.covariates.all()
        if str(one.pk) in typed
    }
    _write(study, cells)
    record(by, "participant.covariates_changed", participant)


def _named(what: str, names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" * (len(names) > MAX_NAMED)
    return f" {what}: {', '.join(name[:MAX_LENGTH] for name in names[:MAX_NAMED])}{more}." if names else ""


@transaction.atomic
def import_covariates(study: Study, path: Path, *, by: User | None) -> str:
    """All of the sheet or none. An empty cell changes nothing. Returns what was taken, in words."""
    from annotator.actions.importing.targets import code_key

    lock_study(study)
    known = {column_key(one.name): one for one in study.covariates.all()}
    sheet = read_covariate_sheet(path, set(known))
    filed = study.recordings.exclude(visit="").values_list("participant", "visit")
    visits = {(person, code_key(visit)): visit for person, visit in filed}
    exact = {code.casefold(): pk for code, pk in study.participants.values_list("code", "pk")}
    people = {code_key(code): pk for code, pk in exact.items()}
    rows, strangers = [], []
    for code, visit, row in sheet.rows:
        person = exact.get(code.casefold()) or people.get(code_key(code))
        if person and (not visit or (person, code_key(visit)) in visits):
            rows.append((person, visits.get((person, code_key(visit)), ""), row))
        else:
            strangers.append(f"{code} at visit {visit}" if person else code or f"row {row.line}")
    left_out = _named("Not in the study", strangers)
    left_out += _named("Left out, since they may identify people", sheet.identifying)
    cells: dict[Cell, str] = {}
    for column, title in sheet.titles.items() if rows else ():
        covariate = known.get(column) or add_covariate(
            study, title, is_number=sheet.holds_numbers(column), by=by
        )
        spellings = _spellings(covariate)
        for person, visit, row in rows:
            number = row.number(column) if covariate.is_number else None
            typed = category_in(row, column) if number is None else f"{number:.12g}"
            try:
                value = _stored_form(covariate, typed, spellings)
            except BadInput as cause:
                raise row.error(str(cause)) from None
            if value and cells.setdefault((covariate.pk, person, visit), value) != value:
                raise row.error(
                    f"{title} differs from an earlier row of that participant. Add a visit column."
                )
    if not cells:
        raise BadInput(f"{path}: has no covariate of any of the study’s participants.{left_out}")
    _write(study, cells)
    record(by, "covariates.imported", study, values=len(cells))
    return f"Imported {counted(len(cells), 'value')} of {', '.join(sheet.titles.values())}.{left_out}"
