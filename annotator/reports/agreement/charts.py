"""The charts of the agreement report."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator.core import published
from annotator.core.figures import Figures
from annotator.core.scheme import CONTOURS
from annotator.core.wording import counted
from annotator.reports.agreement.group_tables import group_names, stars
from annotator.reports.agreement.landmark_tables import BREAKDOWNS
from annotator.reports.chart import BLUE, GOLD, GREY, Chart, short_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def _parts(estimates: Sequence[Figures]) -> Any:
    """Values, lower and upper bounds as three arrays, with NaN for what is missing."""
    return np.array([[one["value"], one["low"], one["high"]] for one in estimates], dtype=np.float64).T


def _forest(axes: "Axes", places: Any, estimates: Sequence[Figures], colour: str, label: str = "") -> None:
    value, low, high = _parts(estimates)
    axes.hlines(places, low, high, color=colour, linewidth=1.4)
    axes.plot(value, places, "o", color=colour, markersize=5, label=label, clip_on=False)
    axes.grid(True, axis="x")


def _curve(figure: "Figure", one: Figures) -> None:
    axes = figure.subplots()
    limits = [row["limit_pct"] for row in one["curve"]]
    value, low, high = _parts([row["under_pct"] for row in one["curve"]])
    axes.fill_between(
        limits, low, high, where=(value > 0) & (value < 100), color=BLUE, alpha=0.15, linewidth=0
    )
    axes.plot(limits, value, color=BLUE, label=f"This study, {counted(one['n'], 'frame')}")
    for limit, share in published.RATERS_UNDER_PCT.items():
        axes.plot([limit, limit, 0], [0, share, share], ":", color=GOLD, linewidth=1)
    axes.plot(
        *zip(*published.RATERS_UNDER_PCT.items(), strict=True), "D", color=GOLD, label="NeuroFace raters"
    )
    mean = published.RATERS_NRMSE_PCT
    axes.axvline(mean, color=GOLD, linestyle="--", linewidth=1, label=f"Their mean, {mean}%")
    axes.set(xlim=(0, np.clip(np.ceil(one["max"]), 6, limits[-1])), ylim=(0, 102))
    axes.set(xlabel="nRMSE, %", ylabel="Frames under that error, %")
    axes.legend(
        loc="best" if one["median"] > 3 else "lower right", frameon=True, edgecolor="none", framealpha=0.9
    )


def _face(figure: "Figure", one: Figures) -> None:
    from annotator.vision.mean_shape import mean_shape_in

    axes = figure.subplots()
    shape = mean_shape_in((0, 0, 1, 1))
    for contour in CONTOURS:
        axes.plot(*shape[list(contour)].T, color="#c4c4be", linewidth=1, zorder=1)
    errors = _parts([row["mean"] for row in one["points"]])[0]
    top = max(np.nanmax(errors), 0.1)
    known = ~np.isnan(errors)
    x, y = shape[known].T
    dots = axes.scatter(
        x, y, c=errors[known], s=15 + 70 * errors[known] / top, cmap="YlOrRd", vmin=0, vmax=top
    )
    dots.set(edgecolor=GREY, linewidth=0.4)
    axes.text(0, 1.08, "Participant’s right", color=GREY)
    axes.text(1, 1.08, "left", color=GREY, ha="right")
    axes.set(aspect="equal", xlim=(-0.05, 1.05), ylim=(1.1, -0.05))
    axes.set_axis_off()
    figure.colorbar(dots, label="Mean distance, % of the diagonal", shrink=0.8)


def _breakdown_rows(one: Figures) -> list[tuple[str, Figures | None]]:
    rows: list[tuple[str, Figures | None]] = []
    for subject, heading in BREAKDOWNS.items():
        if one[subject]:
            rows += [
                (heading, None),
                *((f"{short_label(row['name'])} ({row['n']})", row) for row in one[subject][:40]),
            ]
    return rows


def _breakdown(figure: "Figure", one: Figures) -> None:
    axes = figure.subplots()
    rows = _breakdown_rows(one)
    means = {place: row["mean"] for place, (_, row) in enumerate(rows) if row}
    _forest(axes, list(means), list(means.values()), BLUE)
    axes.axvline(one["mean"]["value"], color=GREY, linestyle="--", linewidth=1)
    axes.set_yticks(range(len(rows)), [label for label, _ in rows])
    for tick, (_, row) in zip(axes.get_yticklabels(), rows, strict=True):
        tick.set_fontweight("normal" if row else "bold")
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(0, None), ylim=(len(rows) - 0.4, -0.6), xlabel="Mean nRMSE, %")


def _kappa(figure: "Figure", ratings: Figures) -> None:
    axes = figure.subplots()
    aspects = ratings["aspects"]
    places = np.arange(len(aspects))
    _forest(axes, places - 0.15, [aspect["kappa_linear"] for aspect in aspects], BLUE, "Linear")
    _forest(axes, places + 0.15, [aspect["kappa_quadratic"] for aspect in aspects], "#6fb1d6", "Quadratic")
    if ratings["is_neuroface"]:
        theirs = [published.RATERS_KAPPA.get(aspect["key"], np.nan) for aspect in aspects]
        axes.plot(theirs, places, "D", color=GOLD, markersize=5, label="NeuroFace (weights not stated)")
    axes.set_yticks(places, [f"{short_label(aspect['name'])} ({aspect['n']})" for aspect in aspects])
    axes.set(xlim=(min(0, axes.get_xlim()[0]), 1), ylim=(len(aspects) - 0.5, -0.5), xlabel="Weighted κ")
    figure.legend(loc="outside lower center", ncols=3)


def dots_by_group(figure: "Figure", aspects: list[Figures]) -> None:
    """A panel for each subject, which has a "name", a "comparison" and the ends of its "scale"."""
    columns = min(3, len(aspects))
    for place, aspect in enumerate(aspects, start=1):
        axes = figure.add_subplot(
            -(-len(aspects) // columns), columns, place, title=short_label(aspect["name"])
        )
        rows = aspect["comparison"]["groups"]
        for x, row in enumerate(rows):
            # Golden-ratio steps spread the dots evenly without chance.
            beside = (np.arange(len(row["means"])) * 0.618 + 0.5) % 1 - 0.5
            axes.plot(
                x + 0.4 * beside, row["means"], "o", color=BLUE, alpha=0.5, markersize=3.5, clip_on=False
            )
            axes.hlines(row["mean"]["value"], x - 0.3, x + 0.3, color="black", linewidth=1.5)
        labels = [short_label(row["group"]) + stars(row) for row in rows]
        axes.set_xticks(range(len(rows)), labels, rotation=45 if len("".join(labels)) > 24 else 0)
        axes.set(ylim=aspect["scale"], xlim=(-0.6, max(len(rows), 1) - 0.4))


def _groups(figure: "Figure", aspects: list[Figures]) -> None:
    dots_by_group(figure, aspects)
    figure.supylabel("Participant’s mean score", size=9)


def study_charts(figures: Figures) -> dict[str, Chart]:
    """The charts that these figures allow, by name."""
    charts = []
    for one in figures["landmarks"]["sets"]:
        prefix = f"landmarks-{one['key']}"
        charts += [
            Chart(
                f"{prefix}-curve",
                "How many frames are close",
                "The sooner the line rises, the better. Its band is the 95% interval at each point.",
                (5.4, 3.9),
                _curve,
                one,
            ),
            Chart(
                f"{prefix}-points",
                "Where the answers differ",
                "Darker and larger points are further apart.",
                (5.4, 3.9),
                _face,
                one,
            ),
            Chart(
                f"{prefix}-breakdown",
                "Which work differs most",
                "Means with 95% intervals, and frames in brackets. The dashed line is the mean of all.",
                (5.4, 0.9 + 0.19 * len(_breakdown_rows(one))),
                _breakdown,
                one,
            ),
        ]
    ratings = figures["ratings"]
    aspects = ratings["aspects"]
    if any(aspect["kappa_linear"]["value"] is not None for aspect in aspects):
        explanation = "With 95% intervals, and recordings in brackets."
        size_in = (5.4, 1.4 + 0.42 * len(aspects))
        charts.append(Chart("ratings", "Weighted κ by aspect", explanation, size_in, _kappa, ratings))
    if group_names(aspects):
        explanation = "A dot is a participant and a line the group’s mean."
        size_in = (7.5, 0.4 + 2.0 * -(-len(aspects) // 3))
        charts.append(
            Chart("ratings-by-group", "Participants’ scores", explanation, size_in, _groups, aspects)
        )
    return {chart.name: chart for chart in charts}
