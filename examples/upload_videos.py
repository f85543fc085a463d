"""Add videos to a study through the API, and wait until facegold has read each.

    python upload_videos.py "STUDY NAME" FILE...

It needs `requests`, the server's address in FACEGOLD_ADDRESS and an admin's token in FACEGOLD_TOKEN.
After an interruption, the same command goes on where it stopped.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from typing import Any

import requests

PIECE_BYTES = 8 * 1024**2


class Refused(Exception):
    """The server's own words for what went wrong."""


def call(method: str, route: str, **options: Any) -> Any:
    reply = requests.request(
        method,
        f"{os.environ['FACEGOLD_ADDRESS'].rstrip('/')}/api/{route}",
        headers={"Authorization": f"Bearer {os.environ['FACEGOLD_TOKEN']}"},
        timeout=300,
        **options,
    )
    if reply.ok:
        return reply.json()
    is_json = reply.headers.get("Content-Type") == "application/json"
    raise Refused((is_json and reply.json().get("detail")) or f"{reply.status_code} {reply.reason}")


def find_study(name: str) -> str:
    found = [
        study for study in call("GET", "studies/") if study["name"] == name and "admin" in study["roles"]
    ]
    if len(found) != 1:
        raise Refused(f"You are an admin of {len(found)} studies named {name}.")
    return found[0]["id"]


def send(study_id: str, path: Path) -> str:
    """Gives the identifier of the finished upload."""
    facts = path.stat()
    offer = {"name": path.name, "size_bytes": facts.st_size, "modified": str(facts.st_mtime_ns)}
    (upload,) = call("POST", f"studies/{study_id}/uploads/", json={"files": [offer]})
    with path.open("rb") as file:
        offset = file.seek(upload["received_bytes"])
        while piece := file.read(PIECE_BYTES):
            call("PUT", f"uploads/{upload['id']}/", params={"offset": offset}, data=piece)
            offset += len(piece)
    return upload["id"]


def add_recording(study_id: str, path: Path) -> str:
    added = call("POST", f"studies/{study_id}/recordings/", json={"upload": send(study_id, path)})
    if "duplicate_of" in added:
        return f"already there as {added['duplicate_of']}"
    while (job := call("GET", f"jobs/{added['job']}/"))["state"] in ("queued", "running"):
        time.sleep(0.5)
    if job["state"] != "done":
        raise Refused(job["message"])
    recording = call("GET", f"recordings/{job['recording']}/")
    who = recording["participant"] or "no participant yet"
    return f"{recording['code']}, {who}, {recording['frame_count']} frames"


def main() -> None:
    parser = argparse.ArgumentParser(description="Add videos to a facegold study.")
    parser.add_argument("study", help="its name")
    parser.add_argument("files", nargs="+", type=Path)
    arguments = parser.parse_args()
    if not (os.environ.get("FACEGOLD_ADDRESS") and os.environ.get("FACEGOLD_TOKEN")):
        parser.error("set FACEGOLD_ADDRESS and FACEGOLD_TOKEN")
    try:
        study_id = find_study(arguments.study)
    except (Refused, OSError) as error:
        sys.exit(str(error))
    failed = False
    for path in arguments.files:
        try:
            print(f"{path.name}: {add_recording(study_id, path)}")
        except (Refused, OSError) as error:
            print(f"{path.name} was not added: {error}", file=sys.stderr)
            failed = True
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
