import io

import pytest
from PIL import Image

from annotator.api import media
from tests.support import studies as make
from tests.support.clips import read_number


@pytest.fixture
def video(study):
    rating = make.assign(make.make_member(study, "clinician"), make.add_recording(study))
    client = make.client_for(rating.member)

    def get(byte_range):
        return client.get(
            f"/api/assignments/{rating.pk}/video", headers={"Range": byte_range, "Accept": "video/*"}
        )

    return get, rating.recording.files.proxy.read_bytes()


@pytest.mark.parametrize(
    ("asked", "part"),
    [("100-199", slice(100, 200)), ("100-", slice(100, None)), ("-50", slice(-50, None)), ("0-0", slice(1))],
)
def test_a_range_gives_exactly_those_bytes(video, asked, part):
    get, whole = video

    reply = get(f"bytes={asked}")

    places = range(len(whole))[part]
    assert (reply.status_code, reply.content) == (206, whole[part])
    assert reply["Content-Range"] == f"bytes {places[0]}-{places[-1]}/{len(whole)}"


def test_an_open_range_is_bounded_and_a_range_past_the_end_is_refused(video, monkeypatch):
    get, whole = video
    monkeypatch.setattr(media, "MAX_RANGE_BYTES", 300)

    assert get("bytes=10-").content == whole[10:310]
    assert get(f"bytes={len(whole)}-").status_code == 416
    assert get("frames=1").getvalue() == whole
    assert get("bytes=0-9")["Cache-Control"] == "no-store"


def test_an_annotator_gets_the_key_frame_and_its_neighbours_but_not_the_video(study):
    key_frame = make.add_key_frame(make.add_recording(study, frames=40), 10)
    face = make.assign(make.make_member(study, "annotator"), key_frame)
    client, url = make.client_for(face.member), f"/api/assignments/{face.pk}/"

    shown = [client.get(f"{url}image?offset={offset}").getvalue() for offset in (0, -10, 15)]

    assert [read_number(Image.open(io.BytesIO(picture))) for picture in shown] == [10, 0, 25]
    refused = [
        client.get(url + rest).status_code for rest in ("image?offset=-11", "image?offset=16", "video")
    ]
    assert refused == [404, 400, 404]


def test_behind_nginx_a_file_is_named_and_not_sent_and_only_after_the_access_check(study, settings):
    settings.MEDIA_ACCEL_PREFIX = "/private/"
    rating = make.assign(make.make_member(study, "clinician"), make.add_recording(study))
    url, recording = f"/api/assignments/{rating.pk}/video", rating.recording

    own = make.client_for(rating.member).get(url, headers={"Range": "bytes=0-9"})
    foreign = make.client_for(make.make_member(study, "clinician")).get(url)

    assert (own.status_code, own.content, own["Content-Type"]) == (200, b"", "video/mp4")
    assert own["X-Accel-Redirect"] == f"/private/media/{study.pk}/{recording.sha256}/proxy.mp4"
    assert (foreign.status_code, foreign.has_header("X-Accel-Redirect")) == (404, False)
