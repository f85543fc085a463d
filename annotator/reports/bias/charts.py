"""The paper's Figures 2 and 3, and participants' errors by group."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from annotator.core.figures import Figures
from annotator.core.landmark_summary import CURVE_PCT
from annotator.core.wording import printable
from annotator.reports.agreement.charts import dots_by_group
from annotator.reports.chart import BLUE, GOLD, GREY, Chart, short_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


# Told apart without colour vision, and by their dashes in print.
COLOURS = (BLUE, GOLD, "#009e73", "#d55e00", "#cc79a7", "#56b4e9", GREY)
DASHES = ("-", "--", "-.", ":")
BEFORE_AND_AFTER = ("#ff5a3c", "#2fd6a0")
MARGIN = 0.12


def _curves(figure: "Figure", methods: list[Figures]) -> None:
    axes = figure.subplots()
    lines = [
        axes.plot(CURVE_PCT, one["curve"], dashes, color=colour)[0]
        for one, colour, dashes in zip(methods, cycle(COLOURS), cycle(DASHES))
    ]
    all_close = max(
        CURVE_PCT[np.argmax(np.array(one["curve"]) >= 0.99 * one["curve"][-1])] for one in methods
    )
    axes.set(xlim=(0, np.clip(np.ceil(all_close), 4, CURVE_PCT[-1])), ylim=(0, 102))
    axes.set(xlabel="nRMSE, %", ylabel="Frames under that error, %")
    axes.grid(True)
    figure.legend(lines, [printable(one["name"]) for one in methods], loc="outside right upper")


def _groups(figure: "Figure", panels: list[Figures]) -> None:
    dots_by_group(figure, panels)
    for axes, panel in zip(figure.axes, panels, strict=True):
        axes.set_title(printable(panel["name"][:40]), loc="left")
    figure.supylabel("Participant’s mean nRMSE, %", size=9)


def _face(axes: "Axes", face: Figures) -> None:
    from PIL import Image

    x1, y1, x2, y2 = face["box"]
    half = (0.5 + MARGIN) * max(x2 - x1, y2 - y1)
    left, top, side = round((x1 + x2) / 2 - half), round((y1 + y2) / 2 - half), round(2 * half)
    edges = (left - 0.5, left + side - 0.5, top + side - 0.5, top - 0.5)
    if face["still"]:
        # Cut out, or an SVG would carry the whole room.
        with Image.open(face["still"]) as still:
            axes.imshow(still.crop((left, top, left + side, top + side)), extent=edges)
    else:
        why = "No consent: do not publish" if face["still"] is None else "No consent to pictures"
        axes.text(0.5, 0.015, why, color="white", size=7, ha="center", transform=axes.transAxes)
    axes.plot(*np.transpose(face["gold"]), "o", color="white", markersize=1.8)
    axes.set(xlim=edges[:2], ylim=edges[2:], aspect="equal", facecolor="#3a3a3a", xticks=[], yticks=[])


def _examples(figure: "Figure", examples: Figures) -> None:
    methods, faces = examples["methods"], examples["faces"]
    grid = figure.subplots(
        len(methods) + 1, len(faces), squeeze=False, height_ratios=[2] * len(methods) + [1]
    )
    highest = max(max(face["errors"]) for face in faces)
    for column, face in zip(grid.T, faces, strict=True):
        column[0].set_title(short_label(face["title"]))
        for axes, points, colour in zip(column, face["points"], BEFORE_AND_AFTER, strict=False):
            _face(axes, face)
            axes.plot(*np.transpose(points), "o", color=colour, markersize=1.8)
        bars = column[-1].bar(range(len(methods)), face["errors"], 0.6, color=BEFORE_AND_AFTER)
        column[-1].bar_label(bars, fmt="%.2f")
        column[-1].set(xticks=[], yticks=[], xlim=(-0.7, len(methods) - 0.3), ylim=(0, 1.3 * highest + 0.01))
        column[-1].spines["left"].set_visible(False)
    for axes, name in zip(grid[:, 0], [*methods, "nRMSE, %"], strict=True):
        axes.set_ylabel(textwrap.fill(printable(name), 24), size=8)


def bias_charts(figures: Figures, stills: Mapping[str, str]) -> dict[str, Chart]:
    """By name. `stills` has each key frame that may be shared: its path, or "" for points alone."""
    charts = []
    if methods := figures["methods"]:
        explanation = "The sooner a line rises, the better. One that stops short of 100% has failures."
        lines = [{key: one[key] for key in ("name", "curve")} for one in methods]
        charts.append(
            Chart("curves", "How many frames are close (Figure 2)", explanation, (8.0, 3.8), _curves, lines)
        )
    if means := [row["means"][-1] for one in methods for row in one["comparison"]["groups"]]:
        panels = [
            {"name": one["name"], "comparison": one["comparison"], "scale": (0, 1.1 * max(means) + 0.01)}
            for one in methods
        ]
        explanation = "A dot is a participant and a line the group’s mean."
        size_in = (3.0 * min(3, len(panels)) + 0.5, 0.4 + 2.2 * -(-len(panels) // 3))
        charts.append(
            Chart("participants", "Each participant’s error", explanation, size_in, _groups, panels)
        )
    for number, examples in enumerate(figures["examples"], 1):
        faces = [face | {"still": stills.get(face["key_frame"])} for face in examples["faces"]]
        charts.append(
            Chart(
                f"examples-{number}",
                f"{' and '.join(examples['methods'])} on the same faces (Figure 3)",
                "White is the gold. A typical face is near its group’s median error in the top row, and a "
                "hard one near the 90th percentile. A picture is shown only with consent to share pictures.",
                (0.5 + 1.75 * len(faces), 1.3 + 1.75 * len(examples["methods"])),
                _examples,
                examples | {"faces": faces},
                shows_faces=True,
            )
        )
    return {chart.name: chart for chart in charts}
