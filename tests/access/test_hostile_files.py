"""A file that names another file or an address gets neither opened. Both are the test's own."""

import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import av
import cv2
import numpy as np
import openpyxl
import pytest

from annotator.core.errors import BadInput
from annotator.formats.cvat import read_cvat
from annotator.formats.dlib_xml import read_dlib
from annotator.formats.eaf import read_eaf
from annotator.formats.tables import read_table
from annotator.models import Job
from annotator.vision.depth import sources
from tests.support import studies as make
from tests.support.clips import write_numbered_clip
from tests.support.uploads import upload_recording

LISTS = {
    "playlist": "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n",
    "concat": "ffconcat version 1.0\nfile '{}'\n",
}


@pytest.fixture
def listener(monkeypatch):
    """A server on loopback that notes what it is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def log_request(self, *_):
            server.asked.append(self.path)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", LISTS)
def test_an_upload_that_lists_a_file_or_an_address_is_refused(study, tmp_path, listener, kind):
    client, disguised = make.client_for(make.admin_of(study)), tmp_path / "clip.mp4"
    for target in (write_numbered_clip(tmp_path / "private.ts"), f"{listener.url}/private.ts"):
        disguised.write_text(LISTS[kind].format(target))
        assert upload_recording(client, study, disguised).status_code == 202
        make.run_jobs()

    assert ["not a video or photo" in job.message for job in Job.objects.filter(state="refused")] == [
        True
    ] * 2
    assert (study.recordings.count(), listener.asked) == (0, [])

    unguarded = {"safe": "0", "protocol_whitelist": "file,http,tcp"}
    with suppress(av.FFmpegError):
        av.open(disguised, format={"playlist": "hls"}.get(kind, kind), container_options=unguarded)
    assert "/private.ts" in listener.asked


@pytest.fixture
def doctypes(tmp_path, listener):
    (tmp_path / "private.txt").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    yield [
        f'<!DOCTYPE x [<!ENTITY e9 SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>',
        f'<!DOCTYPE x [<!ENTITY % outer SYSTEM "{listener.url}/entities"> %outer;]>',
        f'<!DOCTYPE x SYSTEM "{listener.url}/dtd">',
        f'<!--{" " * 9000}--><!DOCTYPE x [<!ENTITY e0 "ha">{laughs}]>',
    ]
    assert listener.asked == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("read", "root"), [(read_eaf, "ANNOTATION_DOCUMENT"), (read_cvat, "annotations"), (read_dlib, "dataset")]
)
def test_an_annotation_file_loads_no_entity(tmp_path, doctypes, read, root, encoding):
    for doctype in doctypes:
        (tmp_path / "a.xml").write_text(f'{doctype}<{root} name="&e9;">&e9;</{root}>', encoding)

        with pytest.raises(BadInput, match="has a DOCTYPE"):
            list(read(tmp_path / "a.xml"))


@pytest.mark.parametrize("part", ["xl/workbook.xml", "xl/styles.xml", "xl/worksheets/sheet1.xml"])
def test_a_workbook_loads_no_entity(tmp_path, doctypes, part):
    workbook = openpyxl.Workbook()
    for row in (["item"], ["first"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "sound.xlsx")
    with zipfile.ZipFile(tmp_path / "sound.xlsx") as sound:
        parts = {name: sound.read(name) for name in sound.namelist()}

    def saved_with(doctype):
        with zipfile.ZipFile(tmp_path / "a.xlsx", "w") as changed:
            for name, content in (parts | {"xl/media/logo.png": b"\x89PNG", "xl/empty": b""}).items():
                changed.writestr(name, doctype.encode() + content if name == part else content)
        return tmp_path / "a.xlsx"

    assert len(read_table(saved_with(""), ["item"]).rows) == 1
    for doctype in doctypes:
        with pytest.raises(BadInput, match="has a DOCTYPE"):
            read_table(saved_with(doctype), ["item"])


def test_an_oversized_depth_picture_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    cv2.imwrite(str(tmp_path / "0.png"), np.zeros((2000, 2000), np.uint16))
    monkeypatch.delattr(cv2, "imdecode")

    with pytest.raises(BadInput, match="64 × 48"):
        sources._depth_picture(tmp_path / "0.png", (64, 48))
