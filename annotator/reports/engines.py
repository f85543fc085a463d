"""A study's engines: those of the catalog and its own fine-tuned ones. Light to import."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from annotator.core.errors import BadInput
from annotator.models import Study, Tuning
from annotator.vision.engines import catalog

if TYPE_CHECKING:
    from annotator.vision.engines.interface import Engine


@dataclass(frozen=True)
class StudyEngine:
    key: str
    title: str
    description: str
    tuning: Tuning | None = None
    learned_from: frozenset[UUID] = frozenset()
    """The participants whose gold it has seen, and on whom it must not be scored."""

    @property
    def is_installed(self) -> bool:
        return self.tuning.weights_path.exists() if self.tuning else catalog.is_installed(self.key)

    @property
    def saw_withdrawn(self) -> bool:
        return bool(self.tuning and self.tuning.saw_withdrawn)

    @property
    def supply_hint(self) -> str:
        if self.tuning:
            return f"The weights of “{self.title}” are gone from the data folder. Fine-tune it again."
        return catalog.supply_hint(self.key)


def catalog_engines() -> list[StudyEngine]:
    return [StudyEngine(key, about.title, about.description) for key, about in catalog.ENGINES.items()]


def _tuned(tuning: Tuning) -> StudyEngine:
    seen = frozenset(participant.pk for participant in tuning.participants.all())
    description = f"Fine-tuned on the gold of {len(seen)} of this study’s participants."
    return StudyEngine(tuning.key, tuning.title, description, tuning, seen)


def study_engines(study: Study) -> list[StudyEngine]:
    """The catalog's, best first, and then the fine-tuned ones that are ready, newest first."""
    tunings = study.tunings.filter(is_ready=True).defer("revisions", "losses")
    return [*catalog_engines(), *map(_tuned, tunings.prefetch_related("participants"))]


def study_engine(study: Study, key: str | None = None) -> StudyEngine:
    """The engine of that key, or else the one that the study uses."""
    key = key or study.engine
    engines = catalog_engines() if key in catalog.ENGINES else study_engines(study)
    if found := next((engine for engine in engines if engine.key == key), None):
        return found
    raise BadInput(f"This study has no engine “{key}”; choose {', '.join(one.key for one in engines)}.")


def load_study_engine(study: Study, key: str | None = None) -> "Engine":
    """As study_engine, loaded. Its `name` is its key. Raises MissingWeights."""
    engine = study_engine(study, key)
    if not engine.tuning:
        return catalog.load_engine(engine.key)
    if not engine.is_installed:
        raise catalog.MissingWeights(engine.supply_hint)
    return catalog.load_tuned(engine.tuning.base, engine.tuning.weights_path, name=engine.key)
