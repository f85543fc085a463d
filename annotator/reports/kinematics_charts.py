"""The charts of kinematics: a panel for each measure."""

from collections import defaultdict
from statistics import fmean
from typing import TYPE_CHECKING, Any

from annotator.core.wording import printable
from annotator.reports.chart import Chart
from annotator.reports.kinematics import MEASURES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ACROSS = 3
MARKERS = "osD^vP*Xh"


def _size_in(panels: int) -> tuple[float, float]:
    return 10.5, 0.5 + 2.4 * -(-panels // ACROSS)


def _panels(figure: "Figure", count: int) -> list["Axes"]:
    return [figure.add_subplot(-(-count // ACROSS), ACROSS, place + 1) for place in range(count)]


def _style(place: int, name: str) -> dict[str, Any]:
    # matplotlib leaves a label that starts with an underscore out of the legend.
    return {
        "color": f"C{place % 10}",
        "marker": MARKERS[place % len(MARKERS)],
        "label": f" {printable(name)[:22]}",
    }


def _legend(figure: "Figure") -> None:
    handles = {
        name: line
        for axes in figure.axes
        for line, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=9)


def _present(rows: list[dict[str, Any]]) -> list[Any]:
    return [one for one in MEASURES if any(row[one.key] is not None for row in rows)]


def _visits(figure: "Figure", figures: dict[str, Any]) -> None:
    rows = figures["rows"]
    visits, tasks = (list(dict.fromkeys(row[key] for row in rows)) for key in ("visit", "task"))
    for axes, measure in zip(_panels(figure, len(_present(rows))), _present(rows), strict=True):
        for place, task in enumerate(tasks):
            values = defaultdict(list)
            for row in rows:
                if row["task"] == task and row[measure.key] is not None:
                    values[visits.index(row["visit"])].append(row[measure.key])
            if values:
                axes.plot(list(values), list(map(fmean, values.values())), **_style(place, task))
        axes.axhline(0, color="#bbb", linewidth=0.8, zorder=0)
        axes.set_xticks(range(len(visits)), [printable(visit)[:12] for visit in visits])
        axes.set(
            title=f"{measure.name}, {measure.unit.format(figures['unit'])}",
            xlabel="Visit",
            xlim=(-0.5, len(visits) - 0.5),
        )
    _legend(figure)


def _scores(figure: "Figure", figures: dict[str, Any]) -> None:
    panels = figures["panels"]
    groups = sorted({group for panel in panels for *_, group in panel["points"]})
    for axes, panel in zip(_panels(figure, len(panels)), panels, strict=True):
        for place, group in enumerate(groups):
            if own := [point[:2] for point in panel["points"] if point[2] == group]:
                axes.plot(
                    *zip(*own, strict=True), linestyle="", alpha=0.8, **_style(place, group or "No group")
                )
        axes.axhline(0, color="#bbb", linewidth=0.8, zorder=0)
        axes.set_xlim(panel["ends"][0] - 0.3, panel["ends"][1] + 0.3)
        axes.set(
            title=f"{panel['name']}, {panel['unit']}", xlabel=f"Mean score: {printable(panel['aspect'])[:30]}"
        )
    _legend(figure)


def visit_chart(figures: dict[str, Any]) -> Chart:
    size_in = _size_in(len(_present(figures["rows"])))
    return Chart("kinematics", "Kinematics by visit", "A line is a task.", size_in, _visits, figures)


def score_chart(figures: dict[str, Any]) -> Chart:
    size_in = _size_in(len(figures["panels"]))
    return Chart(
        "kinematics", "Kinematics against the scores", "A dot is a participant.", size_in, _scores, figures
    )
