"""What the agreement page and the downloadable report show, and in which order."""

from typing import Any

from annotator.core import published
from annotator.core.figures import Figures
from annotator.reports.agreement import prose
from annotator.reports.agreement.charts import study_charts
from annotator.reports.agreement.interval_layout import study_interval_tables
from annotator.reports.agreement.landmark_tables import BREAKDOWNS, landmark_tables, set_title
from annotator.reports.agreement.rating_tables import rating_tables
from annotator.reports.agreement.table import Table
from annotator.reports.chart import shown_charts

SHADES = 4
RATING_DETAILS = ("ratings-pairs", "ratings-lean", "ratings-repeats", "ratings-coefficients")
GROUP_DETAILS = ("ratings-against-control", "ratings-kruskal-wallis")


def study_tables(figures: Figures) -> dict[str, Table]:
    return (
        rating_tables(figures["ratings"])
        | landmark_tables(figures["landmarks"])
        | study_interval_tables(figures["intervals"])
    )


def _cross_table(aspect: Figures) -> Figures:
    levels = range(aspect["scale"][0], aspect["scale"][1] + 1)
    most = max(map(max, aspect["table"]))
    rows = [
        (
            level,
            [
                {"count": count, "shade": -(-SHADES * count // most), "agrees": level == other}
                for other, count in zip(levels, counts, strict=True)
            ],
        )
        for level, counts in zip(levels, aspect["table"], strict=True)
    ]
    raters = aspect["pairs"][0]["raters"] if len(aspect["pairs"]) == 1 else None
    return {"name": aspect["name"], "levels": levels, "rows": rows, "raters": raters}


def _kappa_headline(aspect: Figures) -> Figures:
    kappa = aspect["kappa_linear"]
    words = [prose.kappa_word(kappa[part]) for part in ("low", "high") if kappa[part] is not None]
    # The words span the interval, so that a small study claims no more than it shows.
    return {**aspect, "verdict": " to ".join(dict.fromkeys(words))}


def report_context(figures: Figures, *, embed_charts: bool = False) -> dict[str, Any]:
    tables = study_tables(figures)
    charts = shown_charts(study_charts(figures), embed=embed_charts, synthetic=figures["synthetic"])

    def those(*names: str) -> list[Table]:
        return [tables[name] for name in names if name in tables]

    def landmark_set(one: Figures) -> Figures:
        prefix = f"landmarks-{one['key']}"
        return {
            **one,
            "title": set_title(one),
            "prefix": prefix,
            "charts": {
                subject: charts[f"{prefix}-{subject}"] for subject in ("curve", "points", "breakdown")
            },
            "tables": those(*(f"{prefix}-{subject}" for subject in (*BREAKDOWNS, "forms"))),
        }

    ratings, landmarks = figures["ratings"], figures["landmarks"]
    sets = [landmark_set(one) for one in landmarks["sets"]]
    return {
        "figures": figures,
        "withheld": prose.withheld(figures),
        "unblinded": prose.unblinded(figures),
        "methods": prose.methods(figures),
        "for_the_authors": prose.FOR_THE_AUTHORS,
        "landmarks": {
            "headline": sets[0] if sets and not sets[0]["is_repeat"] else None,
            "published_pct": published.RATERS_NRMSE_PCT,
            "overall": tables.get("landmarks"),
            "sets": sets,
            "effort": tables.get("landmarks-effort"),
            "left_out": prose.left_out(landmarks, "frame"),
            "unfiled": landmarks["sample"]["unfiled_recordings"],
        },
        "ratings": {
            "headline": [_kappa_headline(aspect) for aspect in ratings["aspects"] if aspect["n"]],
            "why": ratings["aspects"][0]["why"],
            "overall": tables.get("ratings"),
            "chart": charts.get("ratings"),
            "cross_tables": [_cross_table(aspect) for aspect in ratings["aspects"] if aspect["table"]],
            "cross_tables_csv": tables.get("ratings-cross-tables"),
            "details": those(*RATING_DETAILS),
            "left_out": prose.left_out(ratings, "recording"),
            "unfiled": ratings["sample"]["unfiled_recordings"],
        },
        "intervals": {
            "tables": list(study_interval_tables(figures["intervals"]).values()),
            "left_out": prose.left_out(figures["intervals"], "answer"),
            "unfiled": figures["intervals"]["sample"]["unfiled_recordings"],
        },
        "groups": {
            "overall": tables.get("ratings-by-group"),
            "chart": charts.get("ratings-by-group"),
            "details": those(*GROUP_DETAILS),
        },
    }
