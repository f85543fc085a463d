"""An ordinal rating scale: aspects that share one run of whole-number levels."""

from dataclasses import asdict, dataclass
from typing import Any, Self

TOTAL = "total"


@dataclass(frozen=True)
class Aspect:
    key: str
    name: str
    anchors: tuple[str, ...]  # What each level means, in the order of the levels.


@dataclass(frozen=True)
class Scale:
    name: str
    levels: tuple[int, ...]
    aspects: tuple[Aspect, ...]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        aspects = tuple(Aspect(a["key"], a["name"], tuple(a["anchors"])) for a in stored["aspects"])
        return cls(stored["name"], tuple(stored["levels"]), aspects)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def total(self, scores: dict[str, int | None]) -> int | None:
        """The sum of the aspects, which is missing when one of them is."""
        given = [score for aspect in self.aspects if (score := scores.get(aspect.key)) is not None]
        return sum(given) if len(given) == len(self.aspects) else None


HOUSE_BRACKMANN = Scale(
    "House–Brackmann",
    (1, 2, 3, 4, 5, 6),
    (
        Aspect(
            "grade",
            "Facial nerve grade",
            (
                "Normal",
                "Mild dysfunction",
                "Moderate dysfunction",
                "Moderately severe dysfunction",
                "Severe dysfunction",
                "Total paralysis",
            ),
        ),
    ),
)
