"""The data card: an export's README.txt, and what a release's page shows."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from annotator.core.scale import Scale
from annotator.core.splits import SPLITS, SplitRule
from annotator.core.wording import counted, printable
from annotator.models import Assignment, Member
from annotator.reports.agreement import compute_agreement, prose
from annotator.reports.agreement.table import TERMINAL_COLUMNS, Column, Table, count_column
from annotator.reports.gold import Status
from annotator.reports.release.snapshot import Facts, Kind
from annotator.reports.release.tally import AMOUNTS

Counts = dict[str, Any]

HEADLINE_TABLES = ("landmarks", "ratings", "intervals")
AMOUNT_TITLES = ("Participants", "Recordings", "Faces", "Ratings", "Eyebrow events")
STARTS = dict(Assignment.Start.choices) | {"": "Blank", "review": "Others’ answers, in review"}
CONVENTIONS = (
    "Frames count from 0 in presentation order. Times are real timestamps, in seconds from the first frame.",
    "Points follow the 68-point Multi-PIE scheme and count from 0. Left and right are the participant’s. "
    "Coordinates are pixels of the upright picture, with (0, 0) at the centre of the top-left pixel. "
    "A format with another origin keeps its own: in .pts files that centre is (1, 1).",
    "A point that could not be placed keeps its slot: empty in a table, “nan nan” in a .pts file.",
    "An eyebrow event includes its last frame and ends when that frame ends.",
    "A rating’s total is the sum of its aspects, and is missing when one of them is.",
)


class Section(NamedTuple):
    title: str
    paragraphs: Sequence[str]
    tables: Sequence[Table] = ()


def status_name(status: str) -> str:
    return status.replace("_", " ").capitalize()


def _table(title: str, labels: Sequence[str], counts: Sequence[str], rows: Sequence[Sequence[Any]]) -> Table:
    return Table("", title, "", [*map(Column, labels), *map(count_column, counts)], rows)


def agreement_to_freeze(viewer: Member) -> dict[str, Any]:
    """As text, so that the card stays the same when the study's report changes."""
    from annotator.reports.agreement.layout import study_tables

    figures = compute_agreement(viewer)
    tables = study_tables(figures)
    return {
        "methods": prose.methods(figures),
        "tables": [
            {
                "title": table.title,
                "columns": [column.title for column in table.columns],
                "rows": [
                    [cell.text + (f" ({cell.interval})" if cell.interval else "") for cell in row]
                    for row in table.cells
                ],
                "notes": table.notes,
            }
            for name in HEADLINE_TABLES
            if (table := tables.get(name))
        ],
    }


def held(total: dict[str, int]) -> str:
    """Such as "3,306 gold faces and 522 ratings"."""
    nouns = {"faces": "gold face", "ratings": "rating", "events": "eyebrow event"}
    return prose.listed([counted(total[key], noun) for key, noun in nouns.items() if total[key]]) or "no gold"


def unsettled(tally: Counts) -> str:
    counts = {
        status: sum(own.get(status, 0) for own in tally["statuses"].values())
        for status in (Status.IN_DISPUTE, Status.UNFINISHED)
    }
    found = [
        f"{counted(count, 'item')} {status_name(status).lower()}" for status, count in counts.items() if count
    ]
    return f"It holds {prose.listed(found)}." if found else ""


def _counts(facts: Facts, tally: Counts) -> Section:
    total, flags = tally["total"], tally["flags"]
    shown = [place for place, key in enumerate(AMOUNTS) if total[key]]
    tables = []
    for by, rows in (("group", tally["by"]["group"]), ("task", tally["by"]["task"])):
        cells = [[name or "None given", *(row[place] for place in shown)] for name, *row in rows]
        tables.append(_table(f"By {by}", [by.capitalize()], [AMOUNT_TITLES[place] for place in shown], cells))
    sentences = [
        f"{held(total).capitalize()}, from {counted(total['recordings'], 'recording')} of "
        f"{counted(total['participants'], 'participant')}.",
        unsettled(tally),
    ]
    if facts["reissue_of"]:
        sentences.append(f"It replaces release {facts['reissue_of']}, less the participants who withdrew.")
    if flags["unusable"]:
        sentences.append(f"Marked as unusable, and not counted: {counted(flags['unusable'], 'answer')}.")
    if facts["open_assignments"]:
        sentences.append(f"The study had {counted(facts['open_assignments'], 'open assignment')}.")
    if facts["withheld"]:
        sentences.append(
            f"Left out, since you have yet to answer the same items: {counted(facts['withheld'], 'answer')}."
        )
    return Section("Counts", [" ".join(filter(None, sentences))], tables)


def _splits(facts: Facts, tally: Counts) -> Section:
    rule, by_split = SplitRule(*facts["split_rule"]), {name: row for name, *row in tally["by"]["split"]}
    shown = [place for place, key in enumerate(AMOUNTS) if tally["total"][key]]
    rows = [[name.capitalize(), *(by_split[name][p] for p in shown)] for name in SPLITS if name in by_split]
    paragraphs = [
        f"Participants were drawn within groups with seed {rule.seed}, aiming at {rule.validation_pct}% for "
        f"validation and {rule.test_pct}% for testing. Nobody is in two splits, and whoever was in an "
        "earlier release with this seed and these shares kept their split. Each participant also has a "
        "leave-one-subject-out fold: test on them, and train on the rest of their group."
    ]
    if unfiled := tally["flags"]["unfiled"]:
        paragraphs.append(f"In no split or fold, for want of a participant: {counted(unfiled, 'recording')}.")
    titles = [AMOUNT_TITLES[place] for place in shown]
    return Section("Splits", paragraphs, [_table("By split", ["Split"], titles, rows)] if rows else [])


def _protocol(facts: Facts, tally: Counts) -> Section:
    scale, plan, kinds = Scale.from_json(facts["scale"]), facts["plan"], tally["statuses"]
    used = {name for name, *_ in tally["by"]["task"]}
    paragraphs, tables = [], []
    if tasks := [task for task in facts["tasks"] if task[0] in used]:
        tables.append(_table("Tasks", ["Code", "Task"], ["Repetitions"], tasks))
    if facts["control_group"]:
        paragraphs.append(f"The control group is {facts['control_group']}.")
    for kind, things, prefix in ((Kind.LANDMARKS, "faces", ""), (Kind.INTERVALS, "eyebrow work", "brow_")):
        if plan and kind in kinds:
            paragraphs.append(
                f"The plan gave {plan[prefix + 'double_pct']}% of the {things} to a second annotator "
                f"(start: {STARTS[plan[prefix + 'second_start']].lower()})."
            )
    if Kind.RATING in kinds:
        paragraphs.append(f"Recordings were rated on the {scale.name} scale.")
        if plan:
            paragraphs.append(f"The plan repeated {plan['rating_repeat_pct']}% of the ratings unannounced.")
        anchors = [
            [aspect.name, str(level), anchor]
            for aspect in scale.aspects
            for level, anchor in zip(scale.levels, aspect.anchors, strict=True)
            if anchor
        ]
        tables.append(_table("Rating scale", ["Aspect", "Score", "Meaning"], [], anchors))
    return Section("Protocol", [" ".join(paragraphs)], [table for table in tables if table.rows])


def _gold(facts: Facts, tally: Counts) -> Section:
    rules = facts["dispute_rules"]
    rows = [
        [kind.label, *(tally["statuses"][kind].get(status, 0) for status in Status)]
        for kind in Kind
        if kind in tally["statuses"]
    ]
    text = (
        "Gold is a reviewer’s decision or a pair’s consensus where there is one, and else the first "
        "round’s last submission. For ratings, the first round is every rater’s score. "
        f"An item is in dispute past {rules['nrmse_pct']:g}% nRMSE, "
        f"from {counted(int(rules['unmatched_intervals']), 'unmatched event')}, "
        f"or with scores {rules['score_gap']:g} or more apart. An unfinished item still had work open."
    )
    return Section("Gold", [text], [_table("Items", ["Kind"], [status_name(one) for one in Status], rows)])


def _agreement(facts: Facts, *, everyone_in: bool) -> Section:
    frozen = facts["agreement"]
    if frozen is None:
        return Section("Agreement", ["Only a frozen release carries agreement figures."])
    tables = [
        Table("", one["title"], "", [*map(Column, one["columns"])], one["rows"], one["notes"])
        for one in frozen["tables"]
    ]
    lead = "The figures are of the answers before any review, with 95% intervals in brackets."
    if facts["reissue_of"]:
        lead += " They were measured anew for the reissue, on all the study’s answers at that time."
    if not tables:
        lead = "No item had answers from two people, so agreement is not known."
    # The methods text counts each group, which would describe people who are left out.
    rest = (
        frozen["methods"] if everyone_in else ["They cover the whole release, with what was left out here."]
    )
    return Section("Agreement", [lead, *(rest if tables or everyone_in else ())], tables)


def _provenance(facts: Facts, tally: Counts) -> Section:
    paragraphs = [
        "Every gold answer was submitted by a person, or imported as a person’s. A pre-label, suggestion or "
        "track that nobody submitted is never gold. People appear under codes."
    ]
    if untouched := tally["flags"]["untouched"]:
        paragraphs.append(
            f"Submitted without moving a point, and not decided in review: {counted(untouched, 'face')}."
        )
    origins = [[Kind(kind).label, STARTS[start], *rest] for kind, start, *rest in tally["origins"]]
    kinds = [kind for kind in Kind if kind in tally["statuses"]]
    people = [
        [code, "No" if code in facts["unblinded"] else "Yes", *(counts.get(kind, 0) for kind in kinds)]
        for code, counts in tally["members"]
    ]
    tables = [
        _table(
            "What gold started from",
            ["Kind", "Start", "Engine", "SHA-256 of its weights"],
            ["Answers"],
            origins,
        ),
        _table(
            "Answers by person",
            ["Code", "Groups hidden from them in facegold"],
            [kind.label for kind in kinds],
            people,
        ),
    ]
    return Section("Provenance", paragraphs, tables)


def data_card(facts: Facts, tally: Counts, *, everyone_in: bool = True) -> list[Section]:
    return [
        _counts(facts, tally),
        _gold(facts, tally),
        _agreement(facts, everyone_in=everyone_in),
        _splits(facts, tally),
        _provenance(facts, tally),
        _protocol(facts, tally),
        Section("Conventions", CONVENTIONS),
    ]


def _blocks(section: Section) -> Iterator[str]:
    title = printable(section.title)
    yield f"{title}\n{'=' * len(title)}"
    yield from (textwrap.fill(printable(text), TERMINAL_COLUMNS) for text in section.paragraphs if text)
    yield from (table.as_text() for table in section.tables)


def card_text(sections: Sequence[Section]) -> str:
    return "\n\n".join(block for section in sections for block in _blocks(section)) + "\n"
