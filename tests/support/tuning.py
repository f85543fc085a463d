"""A study whose pictures differ from any that the engines have seen, with gold to fine-tune on."""

import tempfile
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from fitting.faces import labelled_faces
from tests.support import studies as make


def thermal_like(pixels):
    """Grey and soft, with the brightest skin turning dark, as no photograph has it."""
    grey = cv2.equalizeHist(cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (0, 0), 1))
    return np.dstack([(255 - 1.7 * np.abs(grey - 140.0)).astype(np.uint8)] * 3)


def shifted_study(folder, faces, participants):
    """Neighbouring photographs often show one person, so each participant gets a run of them."""
    study = make.make_study(engine="slim")
    annotator = make.make_member(study, "annotator")
    with tempfile.TemporaryDirectory() as scratch:
        for at, (pixels, truth) in enumerate(islice(labelled_faces(folder), faces)):
            photo, person = Path(scratch) / f"{at}.png", at * participants // faces
            Image.fromarray(thermal_like(pixels)).save(photo, compress_level=1)
            recording = make.add_recording(
                study, photo, participant=f"P{person:02}", group=("HC", "PS")[person % 2]
            )
            make.submit(make.assign(annotator, make.add_key_frame(recording)), make.landmark_answer(truth))
    study.jobs.all().delete()
    return study
