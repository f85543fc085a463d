"""The tables about landmarks."""

from collections.abc import Iterator
from typing import Any

from annotator.core.figures import Figures
from annotator.core.scheme import PARTS
from annotator.reports.agreement.table import PARTICIPANTS, Column, Table, count_column

FRAMES = count_column("Frames", "n")
MEAN = Column("Mean nRMSE, %", "estimate", csv_name="mean_nrmse_pct")
SD = Column("SD", "number", csv_name="sd_nrmse_pct")
BREAKDOWNS = {"parts": "Part of the face", "groups": "Group", "tasks": "Task", "annotators": "Annotator"}
PART_OF_POINT = {point: part.name for part in PARTS for point in part.points}


def set_title(figures: Figures) -> str:
    return f"{'One annotator twice' if figures['is_repeat'] else 'Two annotators'}, {figures['name']}"


def _mean_cells(row: Figures) -> list[Any]:
    return [row["n"], row["participants"], row["mean"], row["sd"]]


def overall(sets: dict[str, Figures]) -> Table:
    """A row for each set of frames, under its title."""
    return Table(
        "landmarks",
        "Distance between two answers",
        "nRMSE is the mean distance between the two answers’ points, in per cent of the face’s diagonal. "
        "Lower is better. Ways of starting are kept apart, because a shared start makes answers look alike.",
        [
            Column("Compared"),
            FRAMES,
            PARTICIPANTS,
            MEAN,
            SD,
            Column("% of frames under 2%", "estimate", 1, "under_2_pct"),
            Column("% of frames under 5%", "estimate", 1, "under_5_pct"),
            count_column("Points left out"),
        ],
        [
            [title, *_mean_cells(one), one["under_2_pct"], one["under_5_pct"], one["points_left_out"]]
            for title, one in sets.items()
        ],
    )


def effort(rows: list[Figures]) -> Table:
    return Table(
        "landmarks-effort",
        "Care taken",
        "All frames, whether or not a second person did them. A short time with no points moved suggests "
        "that pre-labels were accepted without a look.",
        [
            Column("Annotator"),
            Column("Started from"),
            FRAMES,
            Column("Median time, s", "number", 1, "median_active_s"),
            Column("Median points moved", "number", 1),
            Column("No point moved, %", "number", 0, "untouched_pct"),
        ],
        [
            [
                row[key]
                for key in ("annotator", "start", "n", "median_active_s", "median_moved", "untouched_pct")
            ]
            for row in rows
        ],
    )


def set_tables(figures: Figures, prefix: str) -> dict[str, Table]:
    """The tables about one set of frames that have rows, by subject."""
    means = [FRAMES, PARTICIPANTS, MEAN, SD]
    tables = {
        subject: Table(
            f"{prefix}-{subject}",
            f"By {label.lower()}",
            "A frame counts for each person who annotated it." if subject == "annotators" else "",
            [Column(label), *means],
            [[row["name"], *_mean_cells(row)] for row in figures[subject]],
        )
        for subject, label in BREAKDOWNS.items()
    }
    tables["forms"] = Table(
        f"{prefix}-forms",
        "Other forms of the error",
        "For comparison with papers that define it differently.",
        [
            Column("Form"),
            FRAMES,
            PARTICIPANTS,
            Column("Mean, %", "estimate", csv_name="mean_pct"),
            Column("SD", "number"),
        ],
        [[row["name"], *_mean_cells(row)] for row in figures["forms"]],
    )
    tables["points"] = Table(
        f"{prefix}-points",
        "By point",
        "Points count from 0.",
        [count_column("Point"), Column("Part"), *means],
        [[point, PART_OF_POINT[point], *_mean_cells(row)] for point, row in enumerate(figures["points"])],
    )
    tables["curve"] = Table(
        f"{prefix}-curve",
        "Cumulative curve",
        "",
        [
            Column("Limit", "number", csv_name="nrmse_pct"),
            FRAMES,
            Column("Under", "estimate", 1, "frames_under_pct"),
        ],
        [[row["limit_pct"], figures["n"], row["under_pct"]] for row in figures["curve"]],
    )
    tables["worst"] = Table(
        f"{prefix}-worst",
        "Frames with the most disagreement",
        "",
        [
            Column("Frame"),
            Column("Task"),
            Column("Annotators"),
            Column("nRMSE, %", "number", csv_name="nrmse_pct"),
        ],
        [
            [row["name"], row["task"], " and ".join(row["annotators"]), row["nrmse_pct"]]
            for row in figures["worst"]
        ],
    )
    return {subject: table for subject, table in tables.items() if table.rows}


def landmark_tables(landmarks: Figures) -> dict[str, Table]:
    """A study's tables that have rows, by name."""
    tables = [overall({set_title(one): one for one in landmarks["sets"]}), effort(landmarks["effort"])]
    for one in landmarks["sets"]:
        tables += set_tables(one, f"landmarks-{one['key']}").values()
    return {table.name: table for table in tables if table.rows}


def as_text(figures: Figures) -> Iterator[str]:
    """The tables about two folders, for a terminal."""
    tables = set_tables(figures, "")
    yield overall({"A and B": figures}).as_text()
    yield from (tables[subject].as_text() for subject in (*BREAKDOWNS, "forms", "worst") if subject in tables)
    yield "Brackets hold 95% intervals."
