"""Label Studio under the same load, as pip installs it: its own server, on SQLite.

A save is its draft of 68 key points, and a submission its annotation. All clients use one account, and it
has no video to ingest meanwhile.
"""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from secrets import token_hex

from benchmarks.figure import Figure
from benchmarks.load_clients import ANNOTATORS, FACES_EACH, Line, Refused, saving
from tests.support.server import wait_until
from tests.support.services import Service, free_port

NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
LABELS = "".join(f'<Label value="p{number}"/>' for number in range(68))
LAYOUT = (
    '<View><Image name="face" value="$image"/>'
    f'<KeyPointLabels name="points" toName="face">{LABELS}</KeyPointLabels></View>'
)
POINTS = [
    {
        "id": f"p{number}",
        "type": "keypointlabels",
        "from_name": "points",
        "to_name": "face",
        "value": {"x": number + 0.125, "y": number + 0.375, "width": 0.2, "keypointlabels": [f"p{number}"]},
    }
    for number in range(68)
]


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


def _answers(line: Line) -> bool:
    try:
        line.send("GET", "/api/projects/")
    except Refused as refusal:
        if refusal.__cause__ is None:
            raise  # It answers, and not as expected.
        return False
    return True


def label_studio(executable: str, paced_s: float, unpaced_s: float) -> Iterator[Figure]:
    port, token = free_port(), token_hex(20)
    headers = {"Authorization": f"Token {token}"}
    with tempfile.TemporaryDirectory() as folder:
        command = [
            *(executable, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port),
            *("--data-dir", folder, "--username", "load@example.org", "--password", token_hex(8)),
            *("--user-token", token, "--enable-legacy-api-token"),
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": folder} | NO_CALLS_HOME
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with Service(command, env=environment, cwd=folder, start_new_session=True, **silent) as peer:
            admin = Line(port, headers)
            wait_until(lambda: not peer.is_running or _answers(admin), 900)
            project = admin.send("POST", "/api/projects/", {"title": "Load", "label_config": LAYOUT})["id"]
            faces = [{"image": f"/{number}.png"} for number in range(ANNOTATORS * FACES_EACH)]
            tasks = admin.send("POST", f"/api/projects/{project}/import?return_task_ids=true", faces)[
                "task_ids"
            ]
            savers = [PeerAnnotator(Line(port, headers), tasks[n::ANNOTATORS]) for n in range(ANNOTATORS)]
            # Alone, each kind of request must work, or the failures below would be this script's.
            for submit in (False, False, True):
                savers[0].save(FACES_EACH - 1, submit=submit)
            yield from saving(savers, paced_s, "Label Studio", paced=True, targets=False)
            yield from saving(savers, unpaced_s, "Label Studio", paced=False, targets=False)
