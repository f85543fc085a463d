"""Which engines there are, and loading one. Light to import."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from annotator.core.checksums import sha256_of
from annotator.core.errors import BadInput, MissingLibrary
from annotator.vision import weights
from annotator.vision.weights import MissingWeights, supply_hint

if TYPE_CHECKING:
    from annotator.vision.engines.interface import Engine
    from annotator.vision.engines.mesh import MeshEngine

__all__ = [
    "DOWNLOADED",
    "ENGINES",
    "Choice",
    "MissingWeights",
    "add_weights",
    "base_of",
    "best_at_hand",
    "fetch_weights",
    "is_installed",
    "load_best_engine",
    "load_engine",
    "load_mesh",
    "load_tuned",
    "supply_hint",
]


class About(NamedTuple):
    title: str
    description: str


# Best first.
ENGINES = {
    "fan": About("FAN", "The Face Alignment Network, the usual choice in studies of clinical faces."),
    "slim": About("Slim", "facegold's own small network, which is built in and fine-tunes without a GPU."),
    "mesh": About("Face Mesh", "MediaPipe's quick face model, which also follows the face through videos."),
    "ert": About("ERT", "dlib's regression trees, for comparison."),
}
DOWNLOADED = ("fan", "mesh")

DEBIAN_PACKAGES = {
    "libGL": "libgl1",
    "libglib": "libglib2.0-0",
    "libgthread": "libglib2.0-0",
    "libxcb": "libxcb1",
}


@dataclass(frozen=True)
class Choice:
    name: str
    reason: str


def is_installed(name: str) -> bool:
    return name in ENGINES and bool(weights.installed_files(name))


def best_at_hand() -> Choice:
    """The best engine that needs no download, and why it is that one."""
    if is_installed("fan"):
        return Choice("fan", "FAN's weights are in place.")
    return Choice(
        "slim", "FAN's weights are not on this computer, so the built-in engine is the best at hand."
    )


def fetch_weights(name: str, *, insist: bool = True) -> None:
    """Download whatever is missing or damaged. Raises MissingWeights."""
    files = weights.installed_files(_known(name))
    if name not in DOWNLOADED and not files:
        raise weights.missing(name, "facegold does not download them")
    if not files or not all(map(weights.is_intact, files)):
        weights.fetch(name, insist=insist)


def load_engine(name: str) -> "Engine":
    """The engine, loaded once a process, with its weights fetched on first use. Raises MissingWeights."""
    if not is_installed(name):
        fetch_weights(name, insist=False)
    # Weights that are added while a worker runs take effect at its next job.
    return _load(name, tuple((file, file.stat().st_mtime_ns) for file in weights.installed_files(name)))


def load_tuned(base: str, file: Path, *, name: str) -> "Engine":
    """An engine on weights that came from training or fine-tuning `base`."""
    return _load_tuned(base, file, file.stat().st_mtime_ns, name)


def base_of(file: Path) -> str | None:
    """The engine whose weights a file of this name holds."""
    name = file.name.lower()
    return "slim" if name.endswith(".onnx") else "fan" if name.endswith(weights.FAN_SUFFIXES) else None


def load_mesh() -> "MeshEngine":
    return cast("MeshEngine", load_engine("mesh"))


def load_best_engine() -> "Engine":
    """FAN if its weights are here or can be fetched, and else the built-in engine."""
    try:
        return load_engine("fan")
    except MissingWeights:
        if is_installed("fan"):
            raise  # Damaged weights must not quietly change the engine.
        return load_engine("slim")


def add_weights(source: Path) -> tuple[str, list[Path]]:
    """Check a file that was brought by hand and copy it in. Returns its engine and the files made."""
    if not source.is_file():
        raise BadInput(f"{source}: {'not a file' if source.exists() else 'no such file'}")
    if source.suffix == ".whl":
        return "mesh", weights.install_mesh_wheel(source)
    if source.name in weights.MESH_SHA256:
        return "mesh", [weights.install_file(source, source.name)]
    with _naming_system_libraries():
        from annotator.vision.engines.fan_torch import read_network
    read_network(source)
    name = source.name if weights.promised_sha256(source.name) else f"fan-{sha256_of(source)[:10]}.pth"
    return "fan", [weights.install_file(source, name)]


def _known(name: str) -> str:
    if name not in ENGINES:
        raise BadInput(f"There is no engine “{name}”; choose {' or '.join(ENGINES)}.")
    return name


@lru_cache(maxsize=len(ENGINES))
def _load(name: str, dated_files: tuple[tuple[Path, int], ...]) -> "Engine":
    files = [file for file, _ in dated_files]
    for file in files:
        if not weights.is_intact(file):
            raise weights.missing(name, f"{file.name} is damaged")
    try:
        return _built(name, files[0])
    except MissingLibrary:
        raise
    except BadInput as error:
        raise weights.missing(name, f"{error}; delete it from {files[0].parent}") from error


@lru_cache(maxsize=2)
def _load_tuned(base: str, file: Path, _modified_ns: int, name: str) -> "Engine":
    engine = _built(base, file)
    engine.name = name
    return engine


def _built(name: str, file: Path) -> "Engine":
    with _naming_system_libraries():
        if name == "mesh":
            from annotator.vision.engines.mesh import MeshEngine

            return MeshEngine(file.parent)
        if name == "ert":
            from annotator.vision.engines.ert import ErtEngine

            return ErtEngine(file)
        from annotator.vision.engines.fan import FanEngine
        from annotator.vision.engines.slim import SlimEngine

        return (FanEngine if name == "fan" else SlimEngine)(file, finder=load_mesh)


@contextmanager
def _naming_system_libraries() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        library = re.match(r"(lib[A-Za-z]+)\S*(?=: cannot open shared object)", str(error))
        if library is None:
            raise
        package = DEBIAN_PACKAGES.get(library[1])
        remedy = f" On Debian or Ubuntu, run “sudo apt install {package}”." if package else ""
        raise MissingLibrary(f"This computer lacks the system library {library[0]}.{remedy}") from error
