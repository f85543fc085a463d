"""A chart, as SVG or PNG. matplotlib is imported only when one is drawn."""

import json
from base64 import b64encode
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

from annotator.core.figures import Figures
from annotator.core.wording import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure


Draw = Callable[["Figure", Any], None]

BLUE, GOLD, GREY = "#17597d", "#b8860b", "#5c6066"
PNG_DPI = 200
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#e6e6e2",
    "legend.frameon": False,
    "text.parse_math": False,  # A group may be called "$x".
    "svg.hashsalt": "facegold",  # The same figures give the same file.
}
# matplotlib's settings and font cache belong to the process, and requests come on many threads.
_drawing = Lock()


class Chart(NamedTuple):
    name: str
    title: str
    explanation: str
    size_in: tuple[float, float]
    draw: Draw
    figures: Any
    shows_faces: bool = False

    @property
    def size_px(self) -> tuple[int, int]:
        return round(self.size_in[0] * 100), round(self.size_in[1] * 100)

    def render(self, extension: str, *, synthetic: bool) -> bytes:
        # A face must not outlast its participant’s withdrawal, even in memory.
        picture = _picture.__wrapped__ if self.shows_faces else _picture
        return picture(self.draw, self.size_in, json.dumps(self.figures), extension, synthetic)


# Browsers may not keep these pictures, and most visits ask for ones that have not changed.
@lru_cache(maxsize=32)
def _picture(
    draw: Draw, size_in: tuple[float, float], figures_json: str, extension: str, synthetic: bool
) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    picture = BytesIO()
    with _drawing, matplotlib.rc_context(STYLE):
        figure = Figure(figsize=size_in, layout="constrained")
        draw(figure, json.loads(figures_json))
        if synthetic:
            figure.suptitle("Synthetic data", x=0.99, ha="right", color="#7d5200", size=9, weight="bold")
        figure.savefig(picture, format=extension, dpi=PNG_DPI, metadata={"Date": None})
    return picture.getvalue()


def short_label(text: str) -> str:
    return printable(text if len(text) <= 22 else text[:21] + "…")


def shown_charts(charts: dict[str, Chart], *, embed: bool, synthetic: bool) -> dict[str, Figures]:
    """As the chart template takes them. In a report that stands alone, each carries its picture."""
    shown: dict[str, Figures] = {name: {"chart": chart} for name, chart in charts.items()}
    for name, chart in charts.items() if embed else ():
        svg = chart.render("svg", synthetic=synthetic)
        shown[name]["source"] = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
    return shown
