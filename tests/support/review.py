"""Work that is ready for review, and a reviewer who goes through the API."""

import uuid

import numpy as np

from annotator.reports.gold import gold_of
from tests.support import studies as make


def face(key_frame, shift_px=0.0, **fields):
    return make.landmark_answer(
        np.add(make.face_points(key_frame.recording), [shift_px, 0]).round(3), **fields
    )


def events(*spans):
    """Each span is (first, last), or (first, last, label, side)."""
    names = ("start_frame", "end_frame", "label", "side")
    intervals = [{"label": "raise", "side": "both"} | dict(zip(names, span, strict=False)) for span in spans]
    return {"intervals": intervals, "rejected": [], "watched": [], "no_events": not spans, "unusable": ""}


def answer_item(people, item, answers):
    """One submitted assignment for each person. The answers say which kind of work it is."""
    work = []
    for place, (person, answer) in enumerate(zip(people, answers, strict=False)):
        round_name = "second" if place and "scores" not in answer else "first"
        brows = {"kind": "intervals", "start": "blank"} if "intervals" in answer else {}
        work.append(make.assign(person, item, round_name, **brows))
        make.submit(work[-1], answer)
    return work


def gold(study, answered):
    """What is gold for the item of this assignment."""
    item = (answered.kind, answered.recording_id, answered.key_frame_id)
    return next(one for one in gold_of(study, study.assignments.all()) if one.item == item)


class Desk:
    def __init__(self, member):
        self.member, self.client = member, make.client_for(member)
        self.root = f"/api/studies/{member.study_id}/reviews/"

    def post(self, path, **body):
        return self.client.post(path, body, content_type="application/json")

    def queue(self, kind="landmarks"):
        return self.client.get(self.root, {"kind": kind}).json()["results"]

    def open(self, assignment_id):
        return self.client.get(f"/api/assignments/{assignment_id}/").json()

    def take(self, kind="landmarks", **which):
        taken = self.post(self.root, kind=kind, **which).json()["assignment"]
        return taken and self.open(taken)

    def submit(self, work, answer=None, **more):
        body = {"key": str(uuid.uuid4()), "based_on": work["revision"], "submit": True}
        answer = (answer or work["review"]["start"]) | more
        return self.post(f"/api/assignments/{work['id']}/revisions/", answer=answer, **body)
