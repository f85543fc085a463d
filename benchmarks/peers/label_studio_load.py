"""Label Studio under the load of benchmarks/load.py.

A save is its draft of 68 key points, and a submission its annotation. All clients use one account, and it
has no video to ingest meanwhile.
"""

from benchmarks.load_clients import ANNOTATORS, FACES_EACH, Line
from benchmarks.peers.label_studio import LAYOUT, POINTS, LabelStudio


class PeerAnnotator:
    def __init__(self, line: Line, tasks: list[int]) -> None:
        self.line, self.tasks = line, tasks
        self.drafts: dict[int, int] = {}

    def save(self, face: int, *, submit: bool) -> None:
        task, body = f"/api/tasks/{self.tasks[face]}", {"result": POINTS, "lead_time": 1}
        if submit:
            self.line.send("POST", f"{task}/annotations/", body | {"draft_id": self.drafts.pop(face, 0)})
        elif face in self.drafts:
            self.line.send("PATCH", f"/api/drafts/{self.drafts[face]}/", body)
        else:
            self.drafts[face] = self.line.send("POST", f"{task}/drafts", body)["id"]


def peer_annotators(peer: LabelStudio) -> list[PeerAnnotator]:
    faces = [{"image": f"/{number}.png"} for number in range(ANNOTATORS * FACES_EACH)]
    tasks = peer.add_tasks(peer.new_project(LAYOUT), faces)
    savers = [PeerAnnotator(peer.line(), tasks[n::ANNOTATORS]) for n in range(ANNOTATORS)]
    # Alone, each kind of request must work, or the failures under load would be this script's.
    for submit in (False, False, True):
        savers[0].save(FACES_EACH - 1, submit=submit)
    return savers
