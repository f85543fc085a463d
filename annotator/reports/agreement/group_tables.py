"""Tables that compare groups. Each subject has a "name", and a "comparison" from compare_groups."""

from collections.abc import Iterator
from typing import Any

from annotator.core.figures import Figures
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column, decimal, p_text

READING = (
    "Mean ± SD over participants, each of whom counts once. Stars mark a difference from the control "
    "group after Holm’s correction: * p < 0.05, ** p < 0.01, *** p < 0.001."
)


def stars_for(p: float | None) -> str:
    return "" if p is None else "*" * sum(p < level for level in (0.05, 0.01, 0.001))


def stars(group: Figures) -> str:
    return stars_for((group["against_control"] or {}).get("p_holm"))


def group_names(subjects: list[Figures]) -> list[str]:
    return list(dict.fromkeys(row["group"] for one in subjects for row in one["comparison"]["groups"]))


def mean_and_sd(mean: float, sd: float | None) -> str:
    return decimal(mean) + ("" if sd is None else f" ± {decimal(sd)}")


def group_cell(subject: Figures, group: str) -> str:
    for row in subject["comparison"]["groups"]:
        if row["group"] == group:
            return f"{mean_and_sd(row['mean']['value'], row['sd'])}{stars(row)} (n = {row['participants']})"
    return ""


def kruskal_wallis_text(comparison: Figures) -> str:
    test = comparison["kruskal_wallis"]
    return f"H({test['df']}) = {decimal(test['h'])}, {p_text(test['p'])}" if test else "not tested"


def across_groups(name: str, heading: Column, subjects: list[Figures]) -> Table:
    tests = [(one["name"], one["comparison"]["kruskal_wallis"]) for one in subjects]
    return Table(
        name,
        "Tests across all groups",
        "Kruskal–Wallis on participants’ means. ε² is the share of the variation in rank that lies between "
        "groups.",
        [
            heading,
            PARTICIPANTS,
            Column("H", "number"),
            count_column("df"),
            Column("p", "p"),
            Column("ε²", "number", csv_name="epsilon_squared"),
        ],
        [
            [subject, *(test[key] for key in ("n", "h", "df", "p", "epsilon_squared"))]
            for subject, test in tests
            if test
        ],
    )


def against_control(name: str, heading: Column, subjects: list[Figures]) -> Table:
    def rows() -> Iterator[list[Any]]:
        for one in subjects:
            for row in one["comparison"]["groups"]:
                tested = [(row["against_control"] or {}).get(key) for key in ("p", "p_holm", "delta")]
                yield [one["name"], row["group"], row["participants"], row["mean"], row["sd"], *tested]

    return Table(
        name,
        "Each group against the control group",
        "Two-sided rank-sum tests on participants’ means. Cliff’s δ is 1 when everyone in the group lies "
        "above every control, and 0 when neither side tends to be higher.",
        [
            heading,
            Column("Group"),
            PARTICIPANTS,
            Column("Mean", "estimate"),
            Column("SD", "number"),
            Column("p", "p"),
            Column("p, Holm", "p"),
            Column("Cliff’s δ", "estimate", csv_name="cliffs_delta"),
        ],
        list(rows()) if any(one["comparison"]["kruskal_wallis"] for one in subjects) else [],
    )
