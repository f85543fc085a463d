"""The API's example script, against a real server."""

import os
import subprocess
import sys

from tests.support import studies as make
from tests.support.accounts import signed_in, token_of
from tests.support.clips import write_numbered_clip
from tests.support.server import ROOT


def test_the_script_adds_a_video_once_and_names_what_is_refused(server, tmp_path):
    study = make.make_study("Pilot")
    token = token_of(signed_in(make.admin_of(study)))
    write_numbered_clip(tmp_path / "P07_KISS.mp4")
    (tmp_path / "notes.mp4").write_text("not a video")

    def upload(*files, token=token):
        command = [sys.executable, ROOT / "examples" / "upload_videos.py", "Pilot", *files]
        access = {"FACEGOLD_ADDRESS": server.url, "FACEGOLD_TOKEN": token, "no_proxy": "127.0.0.1"}
        return subprocess.run(command, env=os.environ | access, cwd=tmp_path, capture_output=True, text=True)

    first = upload("notes.mp4", "P07_KISS.mp4")
    again = upload("P07_KISS.mp4")

    frames = study.recordings.get().frame_count
    assert (first.returncode, first.stdout) == (1, f"P07_KISS.mp4: R0001, P07, {frames} frames\n")
    assert "notes.mp4 was not added" in first.stderr
    assert "supported format" in first.stderr
    assert again.returncode == 0
    assert again.stdout == "P07_KISS.mp4: already there as P07_KISS.mp4\n"
    assert upload("P07_KISS.mp4", token="wrong").stderr == "The token is wrong, expired or revoked.\n"
