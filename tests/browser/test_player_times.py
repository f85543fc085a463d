from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scripts import script_page

FRAMES_FOUND = """async (times) => {
  const { frameAt, seekTime } = await import("/static/js/shared/player-times.js");
  const starts = times.slice(0, -1);
  return {
    sought: starts.map((_, frame) => frameAt(times, seekTime(times, frame))),
    rounded: starts.map((start) => frameAt(times, Math.floor(start * 1000) / 1000)),
    outside: [frameAt(times, -1), frameAt(times, times.at(-1) + 1)],
  };
}"""


@pytest.fixture(scope="module")
def scripts(browser):
    page = script_page(browser)
    yield page
    page.close()


@given(durations_s=st.lists(st.floats(1 / 240, 2), min_size=1, max_size=40))
def test_every_frame_is_found_again_from_its_time_even_in_whole_milliseconds(scripts, durations_s):
    frames = list(range(len(durations_s)))

    found = scripts.evaluate(FRAMES_FOUND, list(accumulate(durations_s, initial=0)))

    assert found == {"sought": frames, "rounded": frames, "outside": [0, frames[-1]]}
