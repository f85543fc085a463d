"""The tables about each method's error. The numerals are those of Bandini et al."""

from annotator.core.bias import ASTRAY_PCT, CLOSE_PCT
from annotator.core.figures import Figures
from annotator.core.landmark_summary import CURVE_PCT
from annotator.reports.agreement import group_tables
from annotator.reports.agreement.group_tables import group_cell, kruskal_wallis_text
from annotator.reports.agreement.landmark_tables import FRAMES, MEAN, SD
from annotator.reports.agreement.table import (
    PARTICIPANTS,
    Column,
    Table,
    count_column,
    decimal,
    p_text,
)

METHOD = Column("Method")
P, P_HOLM = Column("p", "p"), Column("p, Holm", "p")
FINDER = "facegold’s face finder, with no box"


def group_columns(figures: Figures) -> list[Column]:
    return [Column(group, csv_name=group) for group in figures["groups"]]


def friedman_text(test: Figures | None, unit: str) -> str:
    if not test:
        return ""
    return (
        f"Friedman’s test on {test['n']:,} {unit}: χ²({test['df']}) = {decimal(test['chi2'])}, "
        f"{p_text(test['p'])}, Kendall’s W = {decimal(test['kendalls_w'])}."
    )


def overall(figures: Figures) -> Table:
    return Table(
        "overall",
        "Overall error (Table III)",
        "nRMSE is the mean distance from the gold’s points, in per cent of the face’s diagonal. The mean is "
        f"over frames in which the method gave a face. A frame without one is not under {CLOSE_PCT}%.",
        [
            METHOD,
            FRAMES,
            PARTICIPANTS,
            MEAN,
            SD,
            Column(f"% of frames under {CLOSE_PCT}%", "estimate", 1, f"under_{CLOSE_PCT}_pct"),
            count_column("No face"),
            count_column("Not scored"),
        ],
        [
            [
                one[key]
                for key in ("name", "n", "participants", "mean", "sd", "close_pct", "no_face", "not_tried")
            ]
            for one in figures["methods"]
        ],
        [
            friedman_text(
                figures["between"]["friedman"], "participants, in frames that every method answered"
            ),
            "A method is not scored on people whom it learned from, or for whom it has no predictions, so "
            "these means are of different frames. The table of pairs compares like with like."
            * any(one["not_tried"] for one in figures["methods"]),
        ],
    )


def pairs(figures: Figures) -> Table:
    return Table(
        "pairs",
        "Each method against each other",
        "Wilcoxon’s signed-rank test on participants’ means, in the frames that both answered. The "
        "difference is below 0 where the first is better.",
        [Column("First"), Column("Second"), PARTICIPANTS, Column("Difference", "estimate"), P, P_HOLM],
        [
            [one[key] for key in ("first", "second", "n", "difference", "p", "p_holm")]
            for one in figures["between"]["pairs"]
        ],
    )


def curves(figures: Figures) -> Table:
    methods = figures["methods"]
    return Table(
        "curves",
        "Cumulative curves",
        "",
        [
            Column("nRMSE, %", "number"),
            *(Column(one["name"], "number", csv_name=one["name"]) for one in methods),
        ],
        list(zip(CURVE_PCT.tolist(), *(one["curve"] for one in methods), strict=True)),
    )


def _test_text(comparison: Figures) -> str:
    if comparison["kruskal_wallis"] and comparison["kruskal_wallis"]["df"] == 1:
        return f"rank-sum, {p_text(comparison['p'])}"
    return kruskal_wallis_text(comparison)


def in_groups(name: str, title: str, explanation: str, subjects: list[Figures], figures: Figures) -> Table:
    return Table(
        name,
        title,
        f"{explanation} {group_tables.READING}".strip(),
        [METHOD, *group_columns(figures), Column("Test")],
        [
            [
                one["name"],
                *(group_cell(one, group) for group in figures["groups"]),
                _test_text(one["comparison"]),
            ]
            for one in subjects
            if one["comparison"]["groups"]
        ],
        [one["comparison"]["why"] for one in subjects if one["comparison"]["p"] is None],
    )


def failures(figures: Figures) -> Table:
    def cell(failed: int, tried: int) -> str:
        return f"{failed:,} of {tried:,} ({decimal(100 * failed / tried, 1)}%)" if tried else ""

    rows = [*((one["name"], one["failures"]) for one in figures["methods"]), (FINDER, figures["finder"])]
    return Table(
        "failures",
        "Failures",
        f"A method fails where it gives no face, or one that is over {ASTRAY_PCT}% off. That is rare when it "
        "is handed the true box, so the last row counts frames in which facegold’s own track has no face or "
        "another one. The test is on each participant’s share of failed frames.",
        [METHOD, Column("All frames"), *group_columns(figures), P],
        [
            [
                name,
                cell(one["failed"], one["tried"]),
                *(cell(*own) for own in one["groups"].values()),
                one["p"],
            ]
            for name, one in rows
            if one["tried"]
        ],
        ["No recording has a track, so face finding is not measured." * (not figures["finder"]["tried"])],
    )


def independent(figures: Figures) -> Table:
    return Table(
        "independent",
        "Against answers that no engine prompted",
        "People leave a pre-label’s small errors in place, so gold that was corrected from an engine’s "
        "pre-labels flatters that engine and its fine-tuned versions. The last two columns are of the same "
        "frames: those that someone annotated from the mean shape.",
        [
            METHOD,
            count_column("Gold from its own pre-labels", "frames_from_own_pre_labels"),
            Column("nRMSE, all gold", "estimate"),
            count_column("Independent frames"),
            Column("Against their gold", "estimate"),
            Column("Against the independent answer", "estimate"),
        ],
        [
            [
                *(one["name"], one["own_pre_labels"], one["mean"], own["n"]),
                *((one["gold_on_those"]["mean"], own["mean"]) if own["n"] else (None, None)),
            ]
            for one in figures["methods"]
            for own in [one["independent"]]
        ],
    )


def parts(figures: Figures) -> Table:
    methods = figures["methods"]
    return Table(
        "parts",
        "Error by part of the face",
        "Mean nRMSE of those points alone, over the whole face’s diagonal. Sides are the participant’s.",
        [Column("Part"), *(Column(one["name"], "estimate", csv_name=one["name"]) for one in methods)],
        [
            [row[0]["name"], *(own["mean"] for own in row)]
            for row in zip(*(m["parts"] for m in methods), strict=True)
        ],
    )


def parts_by_group(figures: Figures) -> Table:
    groups = figures["groups"]
    return Table(
        "parts-by-group",
        "Each part by group",
        "Means over participants, and the test across groups with Holm’s correction over the parts.",
        [METHOD, Column("Part"), *(Column(group, "number", csv_name=group) for group in groups), P, P_HOLM],
        [
            [one["name"], part["name"], *map(part["groups"].get, groups), part["p"], part["p_holm"]]
            for one in figures["methods"]
            for part in one["parts"]
            if part["groups"]
        ],
    )


def by_frame(subjects: list[Figures], figures: Figures) -> Table:
    def cell(row: Figures) -> str:
        mean = group_tables.mean_and_sd(row["mean"], row["sd"])
        return f"{mean}{group_tables.stars_for(row['p'])} ({row['n']:,})"

    return Table(
        "papers-form",
        "The paper’s form of Tables IV, VI and VII: every frame counts as a person",
        "Mean ± SD over frames, with their number in brackets, and stars for uncorrected rank-sum tests "
        "against the control group.",
        [METHOD, *group_columns(figures), Column("Kruskal–Wallis")],
        [
            [
                one["name"],
                *(cells.get(group, "") for group in figures["groups"]),
                kruskal_wallis_text(one["by_frame"]),
            ]
            for one in subjects
            if (cells := {row["group"]: cell(row) for row in one["by_frame"]["groups"]})
        ],
        [friedman_text(figures["between"]["friedman_by_frame"], "frames")],
    )
