"""What the commands that work through many files share."""

import filecmp
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from annotator.core.errors import BadInput
from annotator.formats.folders import files_under
from annotator.vision.atomic import replacing

Item = TypeVar("Item")

LOG_EVERY_S = 5


def gather(paths: tuple[Path, ...], suffixes: set[str], kind: str) -> tuple[list[Path], list[str]]:
    files: dict[Path, Path] = {}
    problems: list[str] = []
    for path in paths:
        inside = files_under(path, problems.append) if path.is_dir() else []
        found = [path] if path.is_file() else sorted(one for one in inside if one.suffix.lower() in suffixes)
        if not found:
            problems.append(
                f"{path}: holds no {kind}" if path.exists() else f"{path}: no such file or folder"
            )
        for file in found:
            files.setdefault(file.parent.resolve() / file.name, file)
    return list(files.values()), problems


def output_stems(files: list[Path]) -> dict[Path, str]:
    """The file's own stem, or STEM-2 and so on. Some disks ignore case, so it tells no two names apart."""
    reserved = {file.stem.casefold() for file in files}
    uses: Counter[str] = Counter()
    stems = {}
    for file in files:
        key, stem = file.stem.casefold(), file.stem
        uses[key] += 1
        if uses[key] > 1:
            while f"{key}-{uses[key]}" in reserved:
                uses[key] += 1
            stem = f"{file.stem}-{uses[key]}"
        stems[file] = stem
    return stems


@contextmanager
def result_file(source: Path, target: Path, *, was_edited: bool = False) -> Iterator[Path]:
    """Replaces an earlier result, but not what lies beside the source: people keep their own labels there."""
    with replacing(target) as partial:
        yield partial
        may_be_work = target.exists() and (was_edited or target.parent.samefile(source.parent))
        if may_be_work and not filecmp.cmp(partial, target, shallow=False):
            raise BadInput(
                f"its result would replace {target}, which may be someone’s work; choose another --out"
            )


def with_progress(items: Iterable[Item], task: str, total: int | None, unit: str) -> Iterator[Item]:
    """A bar on a terminal, and a line now and then in a log."""
    if sys.stderr.isatty():
        yield from tqdm(items, task, total, unit=unit, delay=0.5, leave=False)
        return
    told_at = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - told_at > LOG_EVERY_S:
            told_at = time.monotonic()
            tell(f"{task}: {done} of {total or 'an unknown number'}")
        yield item


def tell(line: str) -> None:
    tqdm.write(line, sys.stderr)


@contextmanager
def progress_lines(task: str) -> Iterator[Callable[[float, Sequence[float]], None]]:
    """As with_progress, for training. Call it with the share that is done and the losses so far."""
    options = {} if sys.stderr.isatty() else {"mininterval": 6 * LOG_EVERY_S, "maxinterval": 6 * LOG_EVERY_S}
    layout = "{desc}: {percentage:.0f}%, {remaining} to go{postfix}" + ("" if sys.stderr.isatty() else "\n")
    with tqdm(desc=task, total=1, bar_format=layout, delay=0.5, leave=False, smoothing=0, **options) as bar:

        def show(share: float, losses: Sequence[float]) -> None:
            bar.set_postfix_str(f"loss {losses[-1]:.3f}" if losses else "", refresh=False)
            bar.update(min(share, 0.999) - bar.n)

        yield show
