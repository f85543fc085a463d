"""The shared player, on the key-frame picker's page unless a test needs it to play by itself."""

import random
from itertools import accumulate

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.clips import read_number
from tests.support.player import expect_frame, on_screen, wait_for_video
from tests.support.studies import add_recording, admin_of, assign, make_member, make_study

pytestmark = pytest.mark.one_database

UNEVEN_STEPS_S = random.Random(1).choices([1 / 120, 1 / 60, 1 / 30, 0.05, 0.4], k=99)
CLIPS = {
    "10 fps": {"frames": 100, "fps": 10},
    "25 fps with sound": {"frames": 100, "fps": 25, "sound": True},
    "29.97 fps": {"frames": 100, "fps": 29.97},
    "30 then 24 fps from 0.1 s, after the sound": {
        "times_s": list(accumulate([1 / 30] * 50 + [1 / 24] * 49, initial=0.1)),
        "sound": True,
    },
    "uneven": {"times_s": list(accumulate(UNEVEN_STEPS_S, initial=0))},
}

# Screenshots would take too long for every frame, so this reads the numbered picture from the video itself.
NUMBER_IN_VIDEO = """(video) => {
  const context = new OffscreenCanvas(80, 40).getContext("2d", { willReadFrequently: true });
  context.drawImage(video, 0, 0, 80, 40);
  const bit = (k) => context.getImageData((k % 8) * 10 + 5, (k >> 3) * 10 + 5, 1, 1).data[1] > 127;
  return [...Array(16).keys()].reduce((number, k) => number + (bit(k) << k), 0);
}"""
STEP_THROUGH = f"""async (steps) => {{
  const player = document.getElementById("player");
  const seen = [];
  for (let step = 0; step < steps; step++) {{
    const before = player.dataset.frame;
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{ key: "ArrowRight", bubbles: true }}));
    for (const end = Date.now() + 10000; player.dataset.frame === before; ) {{
      if (Date.now() > end) return seen;
      await new Promise((resolve) => setTimeout(resolve));
    }}
    seen.push([Number(player.dataset.frame), ({NUMBER_IN_VIDEO})(document.querySelector("video"))]);
  }}
  return seen;
}}"""


@pytest.fixture
def open_player(visit):
    def open_clip(**clip):
        study = make_study()
        recording = add_recording(study, **clip)
        page = visit(admin_of(study), f"/recordings/{recording.pk}/")
        expect(page.get_by_role("heading", name="No key frames")).to_be_visible()
        expect(page.locator("#player")).to_have_attribute("data-frame", "0")
        return page, recording

    return open_clip


@pytest.mark.parametrize("clip", CLIPS.values(), ids=CLIPS)
def test_each_step_shows_names_and_stores_the_next_frame(open_player, clip):
    page, recording = open_player(**clip)
    page.keyboard.press("ArrowLeft")
    expect_frame(page, 0)
    page.keyboard.press("k")

    assert page.evaluate(STEP_THROUGH, 99) == [[frame, frame] for frame in range(1, 100)]

    page.keyboard.press("ArrowRight")
    expect_frame(page, 99)
    page.keyboard.press("k")
    page.keyboard.press("ArrowLeft")
    expect_frame(page, 98)
    page.keyboard.press("k")
    expect(page.get_by_role("heading", name="3 key frames")).to_be_visible()
    assert [key_frame.frame_index for key_frame in recording.key_frames.all()] == [0, 98, 99]


def test_jumps_land_on_their_frame_in_a_video_with_b_frames_and_one_key_frame(open_player):
    page, _ = open_player(
        frames=260, options={"preset": "veryfast", "bf": "3", "g": "300", "sc_threshold": "0"}
    )

    for frame in (250, 3, 249):
        page.get_by_role("slider", name="Position").fill(str(frame))
        expect_frame(page, frame)
    page.get_by_role("slider", name="Position").blur()
    for key, frame in [("End", 259), ("Shift+ArrowLeft", 249), ("Home", 0)]:
        page.keyboard.press(key)
        expect_frame(page, frame)


def test_presses_that_outrun_the_decoder_all_count(open_player):
    page, _ = open_player(frames=60)

    page.evaluate("""() => {
      for (let press = 0; press < 37; press++) {
        document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
      }
    }""")

    expect_frame(page, 37)


def test_a_pause_rests_on_the_frame_that_it_names_and_steps_go_on_from_there(open_player):
    page, _ = open_player(frames=300, fps=50, sound=True)
    page.keyboard.press("Space")
    page.wait_for_function("() => document.getElementById('player').dataset.frame > 5")

    page.keyboard.press("Space")

    named = int(page.get_by_role("slider", name="Position").input_value())
    wait_for_video(page, "video.paused && !video.seeking")
    expect_frame(page, named)
    page.keyboard.press("ArrowLeft")
    expect_frame(page, max(named - 1, 0))


def test_it_loops_until_told_not_to_and_then_stops_on_the_last_frame(open_player):
    page, _ = open_player(frames=8)
    page.evaluate("""() => {
      window.seeks = 0;
      document.querySelector("video").addEventListener("seeked", () => seeks++);
    }""")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("() => seeks >= 2")

    page.get_by_role("button", name="Loop").click()

    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect_frame(page, 7)
    for key, condition in [("s", "video.playbackRate === 0.5"), ("s", "video.playbackRate === 0.25")]:
        page.keyboard.press(key)
        wait_for_video(page, condition)
    page.keyboard.press("Space")
    page.wait_for_function("() => document.getElementById('player').dataset.frame < 7")


def test_the_mirror_image_is_the_same_frame_flipped(open_player):
    page, _ = open_player(frames=30, size=(320, 480))
    page.keyboard.press("m")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowRight")
    expect_frame(page, 11)

    filmed = np.asarray(on_screen(page, "#player-pane"), float)
    mirrored = np.asarray(on_screen(page, "#player-mirror"), float)

    assert np.abs(mirrored[:, ::-1] - filmed).mean() < 3
    assert np.abs(mirrored - filmed).mean() > 20


def test_zoom_fills_the_pane_with_the_face(visit):
    study = make_study()
    recording = add_recording(study)
    recording.face_box = [140, 100, 180, 140]
    recording.save()
    page = visit(admin_of(study), f"/recordings/{recording.pk}/")
    expect_frame(page, 0)

    page.keyboard.press("z")

    pane, picture = (page.locator(f"#player-{name}").bounding_box() for name in ("pane", "picture"))
    scale = picture["width"] / 320
    assert picture["height"] / 240 == pytest.approx(scale, rel=0.001)
    assert picture["x"] + 160 * scale == pytest.approx(pane["x"] + pane["width"] / 2, abs=1)
    assert pane["y"] < picture["y"] + 100 * scale < picture["y"] + 140 * scale < pane["y"] + pane["height"]
    assert 40 * scale > 0.6 * pane["height"]


def test_a_rotated_video_with_wide_pixels_is_upright_and_undistorted(open_player):
    page, _ = open_player(rotation=90, pixel_aspect=2)
    page.keyboard.press("End")
    expect_frame(page, 11)

    picture = np.asarray(on_screen(page))
    rows, columns = np.nonzero(picture[len(picture) // 2 + 10 :].min(axis=2) > 200)

    assert read_number(picture) == 11
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), rel=0.04)


def test_a_video_that_cannot_be_loaded_says_so_and_recovers(visit):
    study = make_study()
    recording = add_recording(study)
    page = visit(admin_of(study))
    page.route("**/video", lambda route: route.abort())
    page.goto(f"/recordings/{recording.pk}/")
    expect(page.get_by_role("alert").filter(has_text="The video could not be loaded")).to_be_visible()
    expect(page.get_by_role("button", name="Add this frame")).to_be_disabled()

    page.unroute("**/video")
    page.get_by_role("button", name="Try again").click()

    page.keyboard.press("End")
    expect_frame(page, 11)


def test_refused_sound_plays_silently_until_the_first_key(visit):
    study = make_study()
    clinician = make_member(study, "clinician")
    assignment = assign(clinician, add_recording(study, sound=True))
    page = visit(clinician)
    # Anything that Playwright evaluates counts as a gesture, so the page itself says when it was refused.
    page.add_init_script(
        """addEventListener("playing", ({ target }) => console.log(`muted: ${target.muted}`), true)"""
    )

    with page.expect_console_message(lambda message: message.text.startswith("muted")) as first_play:
        page.goto(f"/work/{assignment.pk}/")

    assert first_play.value.text == "muted: true"
    expect(page.get_by_text("holding the sound back")).to_be_visible()
    page.keyboard.press("3")
    wait_for_video(page, "!video.muted && !video.paused && video.webkitAudioDecodedByteCount > 0")
    expect(page.get_by_text("holding the sound back")).to_be_hidden()
    page.keyboard.press("a")
    wait_for_video(page, "video.muted")
