"""The rating page on other screens, with other ways in, and with other scales."""

import re

import pytest
from playwright.sync_api import expect

from annotator.core.scale import Aspect, Scale
from tests.support.player import serious_axe_findings
from tests.support.rating import make_list
from tests.support.studies import make_study, rating_answer

pytestmark = pytest.mark.one_database

# What a browser's own bars leave of each screen.
LAPTOP = {"viewport": {"width": 1366, "height": 650}}
TABLET = {"viewport": {"width": 768, "height": 950}, "has_touch": True, "is_mobile": True}


def radio(page, aspect, label):
    return page.get_by_role("radiogroup", name=aspect).get_by_role("radio", name=re.compile(f"^{label}"))


def scrolling(page):
    """The elements that have more in them than they show."""
    return page.locator("html, #tool, #aspects").evaluate_all(
        """all => all
          .filter(one => one.scrollHeight > one.clientHeight + 1 || one.scrollWidth > one.clientWidth + 1)
          .map(one => one.id || one.tagName)"""
    )


def study_with(levels, aspects):
    study = make_study()
    study.scale_definition = Scale("Ours", tuple(levels), tuple(aspects)).to_json()
    study.save()
    return study


def test_on_a_tablet_everything_is_in_view_and_works_by_touch(rate):
    rater = rate(**TABLET)
    page = rater.page
    assert scrolling(page) == []
    assert page.locator("#player-pane").bounding_box()["height"] > 350

    for aspect, level in [("Fatigue", 5), ("Symmetry", 1), ("Range of motion", 2), ("Speed", 3)]:
        assert radio(page, aspect, level).bounding_box()["height"] >= 42
        radio(page, aspect, level).tap()
    radio(page, "Variability", "Cannot rate").tap()
    page.keyboard.type("One repetition")
    page.get_by_role("button", name="Submit and next").tap()

    rater.expect_shown(1)
    scores = {"symmetry": 1, "rom": 2, "speed": 3, "fatigue": 5}
    assert rater.saved(0).submission.answer == rating_answer(
        scores, cannot_rate={"variability": "One repetition"}
    )


def test_on_a_laptop_nothing_scrolls_and_an_arrow_after_a_click_leaves_the_score_alone(rate):
    rater = rate(**LAPTOP)
    page = rater.page
    assert scrolling(page) == []

    radio(page, "Symmetry", 2).click()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("4")

    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    assert rater.chosen() == ["2", "4", None, None, None]


def test_the_radio_groups_work_as_a_screen_reader_expects(rate):
    rater = rate()
    page = rater.page
    expect(page.get_by_role("radiogroup", name="Symmetry")).to_be_focused()

    for key in ["Tab", "Space", "ArrowDown"]:
        page.keyboard.press(key)

    expect(page.get_by_role("radio", name="2 Slight asymmetry")).to_be_focused()
    expect(page.get_by_role("radio", name="2 Slight asymmetry")).to_be_checked()
    for key in ["Tab", "Space", "Tab", "3"]:
        page.keyboard.press(key)
    assert rater.chosen() == ["2", "1", "3", None, None]
    expect(page.locator("[aria-live]")).to_have_text("Speed: 3, Mild slowing")
    page.keyboard.type("xHidden\n\n")
    assert serious_axe_findings(page) == []
    page.keyboard.type("uDark\n")
    assert serious_axe_findings(page) == []


@pytest.mark.parametrize(
    ("levels", "count", "anchor", "keys"),
    [
        (range(10), 12, "Grade", "012345678909"),
        (range(2), 1, "<i>Present</i>", "0"),
        (
            range(1, 7),
            1,
            "Obvious but not disfiguring difference between the two sides; eye closes with effort",
            "6",
        ),
    ],
    ids=["largest", "smallest", "long anchors"],
)
def test_any_scale_keeps_the_aspect_in_hand_and_the_submit_button_in_view(rate, levels, count, anchor, keys):
    aspects = [Aspect(f"a{number}", f"Aspect {number}", (anchor,) * len(levels)) for number in range(count)]
    rater = rate(make_list(1, study_with(levels, aspects)), **LAPTOP)
    page = rater.page

    page.keyboard.type(keys)

    expect(page.get_by_role("radiogroup").last).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_role("radio", name=f"{levels[-1]} {anchor}")).to_have_count(count)
    expect(page.locator("#submit")).to_be_in_viewport(ratio=1)
    assert scrolling(page) == (["aspects"] if count > 1 else [])
    expect(page.locator("#total")).to_have_text(f"Total {sum(map(int, keys))} of {levels[-1] * count}")
    page.keyboard.press("Enter")
    expect(page.locator("#finished")).to_be_visible()
    assert rater.saved(0).submission.answer["scores"] == {f"a{n}": int(key) for n, key in enumerate(keys)}
