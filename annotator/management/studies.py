"""What the commands that work on one study have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from annotator.core.errors import BadInput
from annotator.core.progress import Progress

if TYPE_CHECKING:
    from annotator.models import Release, Study

study_option = click.option("--study", help="A name or an identifier. Leave it out if there is only one.")


def chosen_study(wanted: str | None) -> "Study":
    from annotator.models import Study

    studies = list(Study.objects.filter(is_deleted=False).order_by("created_at"))
    if wanted:
        matches = [study for study in studies if wanted.casefold() in (study.name.casefold(), str(study.pk))]
    else:
        matches = [study for study in studies if not study.synthetic] or studies
    if len(matches) != 1:
        listed = ", ".join(f"“{study.name}” ({study.pk})" for study in matches or studies) or "none"
        problem = "Name one study" if matches or not wanted else f"There is no study “{wanted}”"
        raise BadInput(f"{problem}. The studies are: {listed}.")
    return matches[0]


def chosen_release(study: "Study", wanted: str) -> "Release":
    releases = {release.name.casefold(): release for release in study.releases.all()}
    if wanted.casefold() not in releases:
        listed = ", ".join(f"“{release}”" for release in releases.values()) or "none"
        raise BadInput(f"“{study}” has no release “{wanted}”. Its releases are: {listed}.")
    return releases[wanted.casefold()]


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """On a terminal, once the work has taken a second. Call it with the share that is done."""
    from tqdm import tqdm

    with tqdm(total=1, bar_format=doing + " {l_bar}{bar}", delay=1, leave=False, disable=None) as bar:
        yield lambda share: bar.update(share - bar.n)
