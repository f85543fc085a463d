"""The example script, in an environment of its own that is made once and kept."""

import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import numpy as np
import pytest

from annotator.core.checksums import sha256_of
from annotator.core.geometry import nrmse_pct
from annotator.formats.pts import read_pts
from annotator.formats.registry import read_annotations
from annotator.vision.engines.interface import box_around
from annotator.vision.mean_shape import mean_shape_in

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "menpo"
TRAINED_ON, TESTED_ON = 30, 5


@pytest.fixture
def python(shared):
    pins = EXAMPLE / "requirements.txt"
    folder = Path(sys.prefix) / f"facegold-test-menpo-{sha256_of(pins)[:8]}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        venv.create(folder, symlinks=True)
        install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "-qr", pins]
        if (pip := subprocess.run(install, capture_output=True, text=True)).returncode:
            pytest.skip(f"needs pip to install Menpo: {pip.stderr.strip()[-200:]}")
        ready.touch()
    return python


def test_each_method_beats_the_mean_shape_and_facegold_reads_what_it_wrote(python, shared, tmp_path):
    faces = sorted((shared / "data" / "faces" / "fit").glob("*.pts"))
    for name, chosen in (("train", faces[:TRAINED_ON]), ("test/frames", faces[-TESTED_ON:])):
        (tmp_path / name).mkdir(parents=True)
        for file in (*chosen, *(one.with_suffix(".jpg") for one in chosen)):
            (tmp_path / name / file.name).symlink_to(file)
    script = [python, EXAMPLE / "train_and_predict.py", "train"]

    done = subprocess.run([*script, "test", "--out", "out"], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    truth = np.array([read_pts(file) for file in faces[-TESTED_ON:]])
    unfitted = np.median(nrmse_pct([mean_shape_in(box_around(face)) for face in truth], truth))
    for method in ("aam", "clm", "sdm"):
        zipfile.ZipFile(tmp_path / "out" / f"{method}.zip").extractall(tmp_path / method)
        found = sorted(read_annotations(tmp_path / method), key=lambda face: face.picture)
        errors = nrmse_pct([face.points for face in found], truth)
        assert np.median(errors) < unfitted
        printed = done.stdout.partition(f"{method.upper()}: mean nRMSE ")[2].partition("%")[0]
        assert errors.mean() == pytest.approx(float(printed), abs=0.002)
