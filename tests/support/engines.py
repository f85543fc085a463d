"""Weights for tests and benchmarks, kept apart from the user's own."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from annotator.vision.atomic import replacing
from annotator.vision.engines import catalog

CACHE = Path(sys.prefix) / "facegold-test-models"
# Read before any test changes the environment.
OWN_FOLDER = os.environ.get("FACEGOLD_MODELS")
OWN_OFFLINE = os.environ.get("FACEGOLD_OFFLINE", "")


@contextmanager
def using_models(folder, offline="1"):
    """Point this process and its children at a models folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACEGOLD_MODELS", str(folder))
        patch.setenv("FACEGOLD_OFFLINE", offline)
        yield folder


def mesh_folder():
    """A folder with the mesh's files alone, fetched once and kept. Raises MissingWeights."""
    folder = CACHE / "mesh"
    with using_models(folder, offline=OWN_OFFLINE):
        if OWN_FOLDER and not catalog.is_installed("mesh"):
            for file in Path(OWN_FOLDER).glob("face_*.tflite"):
                catalog.add_weights(file)
        catalog.fetch_weights("mesh", insist=False)
    return folder


def fan_folder(shared):
    """A folder with the mesh's files and the stand-in for FAN's weights."""
    folder = CACHE / "fan"
    folder.mkdir(parents=True, exist_ok=True)
    for source in (*mesh_folder().glob("*.tflite"), shared / "models" / "fan-standin.pth"):
        if not (folder / source.name).exists():
            with replacing(folder / source.name) as partial:
                shutil.copyfile(source, partial)
    return folder


@pytest.fixture(scope="session")
def models_folder():
    """The mesh's files. FACEGOLD_MODELS names this folder during each test that asks for it."""
    try:
        return mesh_folder()
    except catalog.MissingWeights as error:
        pytest.skip(f"needs the mesh's weights: {error}")


@pytest.fixture(scope="session")
def fan_models_folder(shared, models_folder):
    """As models_folder, with the stand-in FAN too."""
    return fan_folder(shared)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Set the folder before any of a test's fixtures run, so that no test depends on those before it."""
    if "fan_models_folder" in item.fixturenames:
        os.environ["FACEGOLD_MODELS"] = str(CACHE / "fan")
    elif "models_folder" in item.fixturenames:
        os.environ["FACEGOLD_MODELS"] = str(CACHE / "mesh")
    else:
        os.environ["FACEGOLD_MODELS"] = str(Path(os.environ["FACEGOLD_DATA"]) / "no-models")
    os.environ["FACEGOLD_OFFLINE"] = "1"


def reference_fan(weights_file, compile=False):
    """face-alignment's own pipeline on a weights file, for given boxes, without downloading."""
    import face_alignment

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(face_alignment.api, "load_file_from_url", lambda url: str(weights_file))
        return face_alignment.FaceAlignment(
            face_alignment.LandmarksType.TWO_D, device="cpu", face_detector="folder", compile=compile
        )


def heatmap_cell_px(box):
    x1, y1, x2, y2 = box
    return (x2 - x1 + y2 - y1) * 200 / 195 / 64


def portrait():
    """scikit-image's astronaut, 256 × 256, with her face at about PORTRAIT_BOX."""
    from skimage.data import astronaut

    return astronaut()[:256, 96:352].copy()


PORTRAIT_BOX = (83.0, 85.0, 176.0, 176.0)
