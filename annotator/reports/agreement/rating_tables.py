"""The tables about ratings."""

from collections.abc import Iterator
from typing import Any

from annotator.core.figures import Figures
from annotator.reports.agreement import group_tables
from annotator.reports.agreement.group_tables import group_cell, group_names, kruskal_wallis_text
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column

ASPECT = Column("Aspect")
ITEMS = count_column("n")
PAIR_COLUMNS = (
    Column("Linear κ", "estimate", csv_name="kappa_linear"),
    Column("Quadratic κ", "estimate", csv_name="kappa_quadratic"),
    Column("Same score, %", "estimate", 1, "exact_pct"),
    Column("Within one, %", "estimate", 1, "within_one_pct"),
)
FURTHER_COLUMNS = (
    Column("Krippendorff’s ordinal α", "estimate", csv_name="alpha_ordinal"),
    Column("ICC(A,1)", "estimate", csv_name="icc_a1"),
    Column("ICC(A,k)", "estimate", csv_name="icc_ak"),
    Column("ICC(C,1)", "estimate", csv_name="icc_c1"),
    Column("Unweighted κ", "estimate", csv_name="kappa_unweighted"),
    Column("Gwet’s AC2", "estimate", csv_name="ac2_quadratic"),
)


def _pair_cells(figures: Figures) -> list[Any]:
    return [figures["n"], figures["participants"], *(figures[column.csv_name] for column in PAIR_COLUMNS)]


def overall(aspects: list[Figures]) -> Table:
    return Table(
        "ratings",
        "Agreement between raters",
        "κ is 1 when raters always agree and 0 when they agree no more than by chance. Linear κ counts a "
        "disagreement by its size; quadratic κ weighs large ones more. n is the number of recordings that "
        "two or more raters scored.",
        [ASPECT, ITEMS, PARTICIPANTS, *PAIR_COLUMNS],
        [[aspect["name"], *_pair_cells(aspect)] for aspect in aspects],
    )


def further(aspects: list[Figures]) -> Table:
    return Table(
        "ratings-coefficients",
        "Other coefficients",
        "ICC(A,1), or ICC(2,1), is the reliability of one rater’s score and ICC(A,k) that of the raters’ "
        "mean. ICC(C,1), or ICC(3,1), forgives a steady lean. AC2, with quadratic weights, stays high when "
        "nearly all scores are the same, so read it beside κ.",
        [ASPECT, ITEMS, *FURTHER_COLUMNS],
        [[a["name"], a["n"], *(a[column.csv_name] for column in FURTHER_COLUMNS)] for a in aspects if a["n"]],
    )


def pairs(aspects: list[Figures]) -> Table:
    return Table(
        "ratings-pairs",
        "Each pair of raters",
        "Each row uses only the recordings that both raters scored.",
        [ASPECT, Column("Raters"), ITEMS, PARTICIPANTS, *PAIR_COLUMNS],
        [
            [a["name"], " and ".join(pair["raters"]), *_pair_cells(pair)]
            for a in aspects
            for pair in a["pairs"]
        ],
    )


def leans(aspects: list[Figures]) -> Table:
    return Table(
        "ratings-lean",
        "Each rater’s lean",
        "A rater’s score less the others’ mean for the same recording, on average. Above 0, they score "
        "higher than their colleagues. If the interval includes 0, the lean may be chance.",
        [ASPECT, Column("Rater"), ITEMS, PARTICIPANTS, Column("Lean", "estimate")],
        [[a["name"], r["rater"], r["n"], r["participants"], r["lean"]] for a in aspects for r in a["leans"]],
    )


def repeats(aspects: list[Figures]) -> Table:
    return Table(
        "ratings-repeats",
        "Agreement with oneself",
        "A rater’s first score against their score when the recording came back unannounced.",
        [ASPECT, Column("Rater"), ITEMS, PARTICIPANTS, *PAIR_COLUMNS],
        [
            [a["name"], row["rater"] or "All raters", *_pair_cells(row)]
            for a in aspects
            for row in a["repeats"]
        ],
    )


def cross_tables(aspects: list[Figures]) -> Table:
    """Every pair's counts in one long table, for download."""
    return Table(
        "ratings-cross-tables",
        "Score against score",
        "",
        [
            ASPECT,
            Column("Rater A"),
            Column("Rater B"),
            count_column("Score A"),
            count_column("Score B"),
            ITEMS,
        ],
        [
            [aspect["name"], *pair["raters"], score_a, score_b, count]
            for aspect in aspects
            for pair in aspect["pairs"]
            for score_a, counts in enumerate(pair["table"] or (), start=aspect["scale"][0])
            for score_b, count in enumerate(counts, start=aspect["scale"][0])
        ],
    )


def by_group(aspects: list[Figures]) -> Table:
    """Table II of Bandini et al., turned so that aspects are rows as everywhere else."""
    groups = group_names(aspects)
    return Table(
        "ratings-by-group",
        "Scores by group",
        group_tables.READING,
        [
            ASPECT,
            *(Column(group, csv_name=group) for group in groups),
            Column("Kruskal–Wallis"),
            PAIR_COLUMNS[0],
        ],
        [
            [
                a["name"],
                *(group_cell(a, group) for group in groups),
                kruskal_wallis_text(a["comparison"]),
                a["kappa_linear"],
            ]
            for a in aspects
            if groups
        ],
        [aspect["comparison"]["why"] for aspect in aspects],
    )


def group_tests(aspects: list[Figures]) -> Table:
    return group_tables.across_groups("ratings-kruskal-wallis", ASPECT, aspects)


def against_control(aspects: list[Figures]) -> Table:
    return group_tables.against_control("ratings-against-control", ASPECT, aspects)


def rating_tables(ratings: Figures) -> dict[str, Table]:
    """Those that have rows, by name."""
    makers = (overall, further, pairs, leans, repeats, cross_tables, by_group, group_tests, against_control)
    tables = [make(ratings["aspects"]) for make in makers] if ratings["items"] else []
    return {table.name: table for table in tables if table.rows}


def _cross_table(aspect: Figures) -> Table:
    levels = [str(level) for level in range(aspect["scale"][0], aspect["scale"][1] + 1)]
    one, other = aspect["pairs"][0]["raters"] if len(aspect["pairs"]) == 1 else ("one of a pair", "the other")
    rows = [[level, *counts] for level, counts in zip(levels, aspect["table"], strict=True)]
    title = f"{aspect['name']}: {one} in rows, {other} in columns"
    return Table("", title, "", [Column(""), *map(count_column, levels)], rows)


def as_text(ratings: Figures) -> Iterator[str]:
    """The tables for a terminal."""
    aspects = ratings["aspects"]
    tables = [
        overall(aspects),
        further(aspects),
        *(_cross_table(aspect) for aspect in aspects if aspect["table"]),
    ]
    if len(ratings["raters"]) > 2:
        tables.append(pairs(aspects))
    tables += [make(aspects) for make in (leans, repeats, by_group, against_control)]
    yield from (table.as_text() for table in tables if table.rows)
    yield "Brackets hold 95% intervals."
