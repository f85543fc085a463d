"""The chart of error against faces corrected."""

from typing import TYPE_CHECKING, Any

from annotator.reports.chart import BLUE, GREY, Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _draw(figure: "Figure", curve: list[list[float]]) -> None:
    axes = figure.subplots()
    faces, errors = zip(*curve, strict=True)
    axes.axhline(errors[0], color=GREY, linestyle="--", linewidth=1, label="The engine alone")
    axes.plot(faces, errors, "o-", color=BLUE, markersize=4, label="With the correction", clip_on=False)
    axes.set(xlim=(0, None), ylim=(0, 1.1 * max(*errors, 0.1)))
    axes.set(xlabel="Corrected faces that it learned from", ylabel="Error, % of the face’s diagonal")
    axes.locator_params(axis="x", integer=True)
    axes.grid(True, axis="y")
    axes.legend(loc="lower left")


def learning_curve(figures: dict[str, Any]) -> Chart:
    explanation = "Measured on participants whom the correction had not seen."
    return Chart(
        "learning", "Error against faces corrected", explanation, (5.4, 3.2), _draw, figures["curve"]
    )
