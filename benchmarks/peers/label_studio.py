"""Label Studio as pip installs it: its own server, on SQLite. LABEL_STUDIO names the program."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from secrets import token_hex
from typing import TypeVar

from benchmarks.figure import Peer
from benchmarks.load_clients import Line, Refused
from tests.support.server import wait_until
from tests.support.services import Service, free_port

Result = TypeVar("Result")

PROGRAM = os.environ.get("LABEL_STUDIO")
USER = "peer@example.org"
NO_CALLS_HOME = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
# Its first start migrates a database, and its imports and exports answer only when they are done.
PATIENCE_S = 900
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
        "original_width": 640,
        "original_height": 480,
        "value": {"x": number + 0.125, "y": number + 0.375, "width": 0.2, "keypointlabels": [f"p{number}"]},
    }
    for number in range(68)
]


class LabelStudio(Service):  # type: ignore[misc]
    def __init__(self, folder: str) -> None:
        self.port, self.password, self.token = free_port(), token_hex(8), token_hex(20)
        command = [
            *(PROGRAM, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", self.port),
            *("--data-dir", folder, "--username", USER, "--password", self.password),
            *("--user-token", self.token, "--enable-legacy-api-token"),
        ]
        environment = {"PATH": os.environ["PATH"], "HOME": folder} | NO_CALLS_HOME
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        super().__init__(command, env=environment, cwd=folder, start_new_session=True, **silent)
        self.admin = self.line()
        self.admin.connection.timeout = PATIENCE_S

    def line(self) -> Line:
        return Line(self.port, {"Authorization": f"Token {self.token}"})

    def _is_serving(self) -> bool:
        try:
            self.admin.send("GET", "/api/projects/")
        except Refused as refusal:
            if refusal.__cause__ is None:
                raise  # It answers, and not as expected.
            return False
        return True

    def start(self) -> "LabelStudio":
        super().start()
        wait_until(lambda: not self.is_running or self._is_serving(), PATIENCE_S)
        return self

    def new_project(self, layout: str) -> int:
        return self.admin.send("POST", "/api/projects/", {"title": "Peer", "label_config": layout})["id"]

    def add_tasks(self, project: int, tasks: object) -> list[int]:
        added = self.admin.send("POST", f"/api/projects/{project}/import?return_task_ids=true", tasks)
        return added["task_ids"]


def if_installed(measure: Callable[[LabelStudio], Result]) -> Result | None:
    """The peer runs only meanwhile, so it takes nothing from facegold's own timings."""
    if not PROGRAM:
        return None
    with tempfile.TemporaryDirectory() as folder, LabelStudio(folder) as running:
        return measure(running)


def beside(value: float | None) -> Peer | None:
    return None if value is None else Peer("Label Studio", float(value))
