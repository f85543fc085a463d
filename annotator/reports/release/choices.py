"""What an export is asked to hold."""

from dataclasses import dataclass

from django.utils.text import slugify

from annotator.models import Release, Study

DEFAULT_FORMATS = ("pts", "csv")
EXTRAS = ("pictures", "videos", "tracks", "depth")
INTERVAL_FORMATS = {"eaf": "ELAN (EAF)", "textgrid": "Praat TextGrid"}


def format_titles() -> dict[str, str]:
    from annotator.formats.registry import FORMATS

    return {key: one.title for key, one in FORMATS.items()} | INTERVAL_FORMATS


@dataclass
class Choices:
    formats: tuple[str, ...] = DEFAULT_FORMATS
    pictures: bool = True
    videos: bool = False
    tracks: bool = False
    depth: bool = False
    sharing: bool = False

    def __post_init__(self) -> None:
        # The order in which they were named must not change the bytes.
        self.formats = tuple(sorted(set(self.formats)))

    def __str__(self) -> str:
        titles = format_titles()
        media = [name for name in EXTRAS if getattr(self, name)]
        return ", ".join([*(titles[key] for key in self.formats), *media])

    @property
    def use(self) -> str:
        return "for sharing" if self.sharing else "for the study's own use"

    def zip_name(self, study: Study, release: Release | None) -> str:
        title = f"{release.facts['study']} {release.name}" if release else study.name
        stem = slugify(title.replace(".", "-"), allow_unicode=True)[:60] or "study"
        return (
            f"{stem}-{'synthetic-' if study.synthetic else ''}{'sharing' if self.sharing else 'own-use'}.zip"
        )
