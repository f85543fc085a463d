"""The eyebrow part of a study's report: its tables, and what limits their figures."""

from collections.abc import Iterator
from dataclasses import replace

from annotator.core.figures import Figures
from annotator.core.wording import counted
from annotator.reports.agreement import interval_tables
from annotator.reports.agreement.table import Table

SHARED = "Two people who start from the same suggestions agree even if neither looks."
CORRECTED = (
    "Gold that was made from suggestions keeps their edges and can miss what they miss, which flatters them."
)
REFITTED = (
    "A recording that the weights were refitted on is measured with the suggestions that its annotator saw."
)


def caveats(intervals: Figures) -> list[str]:
    """What limits the figures for suggestions against gold."""
    unwatched, skipped = (
        counted(intervals[key], "recording") for key in ("unwatched", "without_suggestions")
    )
    applies = {
        CORRECTED: any(one["corrected"] for one in intervals["suggestions"]),
        REFITTED: intervals["refitted"],
        f"Submitted without being watched to the end: {unwatched}.": intervals["unwatched"],
        f"Left out, for want of suggestions to measure: {skipped}.": intervals["without_suggestions"],
    }
    return [sentence for sentence, holds in applies.items() if holds]


def _tables(intervals: Figures) -> Iterator[Table]:
    people = {f"Two people, {one['name']}": one for one in intervals["people"]}
    suggestions = {f"From {one['name']}": one for one in intervals["suggestions"]}
    shared = any(one["shares_suggestions"] for one in people.values())
    remarks = ["A is the first round and B the second.", SHARED * shared]
    yield replace(interval_tables.between_people(people), remarks=remarks)
    yield replace(interval_tables.strict(suggestions), remarks=caveats(intervals))
    for one in suggestions.values():
        table = interval_tables.classes(one)
        yield replace(table, name=f"{table.name}-{one['key']}", title=f"By class: {one['name']}")
    edges = interval_tables.edges(people | suggestions)
    yield replace(edges, remarks=["Against suggestions, the gold is the second answer."] * bool(suggestions))


def study_interval_tables(intervals: Figures) -> dict[str, Table]:
    """Those that have rows, by name."""
    return {table.name: table for table in _tables(intervals) if table.rows}
