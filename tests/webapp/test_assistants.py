"""The embedded server's heavy work, in processes beside it."""

import os
import re
import signal
from pathlib import Path

import pytest

from annotator.core.aside import aside
from annotator.core.errors import BadInput
from annotator.vision.track import read_track
from tests.support import studies as make
from tests.support.deployment import script_client
from tests.support.server import wait_until
from tests.support.services import children_of
from webapp.assistants import Assistants


def test_an_assistant_passes_a_refusal_on_and_is_replaced_when_it_has_gone(tmp_path):
    (damaged := tmp_path / "track.npy").write_text("no track")

    with Assistants() as assistants:
        first = aside(os.getpid)
        aside(print, "Not a reply")
        with pytest.raises(BadInput, match="is damaged"):
            aside(read_track, damaged)
        assert os.getpid() != first == aside(os.getpid)

        os.kill(first, signal.SIGKILL)
        wait_until(lambda: assistants.idle[0].process.poll())
        second = aside(os.getpid)
        assistants.dismiss(idle_for_s=0)

        assert second != first
        assert second not in children_of(os.getpid())


@pytest.mark.one_database
def test_the_web_process_sends_a_frame_without_loading_a_decoder(server):
    recording = make.add_recording(make.make_study())
    session = make.client_for(make.admin_of(recording.study)).cookies["facegold_session"].value

    reply = script_client().get(
        f"{server.url}/api/recordings/{recording.pk}/frames/1", cookies={"facegold_session": session}
    )

    assert reply.content.startswith(b"\xff\xd8")
    assert not re.search("/(cv2|av)/", Path(f"/proc/{server.process.pid}/maps").read_text())
