"""Eyebrow work, and working the timeline tool as a person would."""

import pytest
from django.db import transaction
from playwright.sync_api import expect

from annotator.actions.brows import add_suggestions
from annotator.actions.locks import lock_study
from annotator.core.intervals import Interval
from annotator.models import Assignment, BrowSuggestions
from annotator.reports.brow_gold import answer_of
from tests.support.studies import submit


def assign_brows(member, recording, round="first", start=None):
    return Assignment.objects.create(
        study=member.study,
        member=member,
        kind="intervals",
        round=round,
        recording=recording,
        position=member.assignments.count() + 1,
        start=start or ("suggestions" if round == "first" else "blank"),
    )


@transaction.atomic
def suggest(recording, segments):
    """As if from a file, so that no job replaces them."""
    lock_study(recording.study)
    return add_suggestions(recording, segments, BrowSuggestions.FROM_FILE)


def submit_brows(assignment, *intervals):
    """Each interval is (start_frame, end_frame, label) with an optional side."""
    submit(assignment, answer_of([Interval(*one) for one in intervals], assignment.recording.frame_count))
    return assignment


class TimelinePage:
    def __init__(self, page):
        self.page = page

    def shows(self, assignment):
        self.assignment = assignment
        self.page.wait_for_selector(f'body[data-assignment="{assignment.pk}"] #player[data-frame="0"]')
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @property
    def events(self):
        return [tuple(one.values()) for one in self.page.evaluate("facegold.editor.events")]

    def stored(self):
        """The answer that the server has, once it has everything."""
        self.page.wait_for_selector('#save-state[data-state="saved"]')
        return Assignment.objects.get(pk=self.assignment.pk).latest.answer

    def stored_events(self):
        return [tuple(vars(Interval(**one)).values()) for one in self.stored()["intervals"]]

    def place(self, frame, row="events", down=0.25):
        """Where on the page this frame lies; 10.5 is the middle of frame 10."""
        box = self.page.locator(f".{row}-row canvas").bounding_box()
        left, right = self.page.evaluate(
            "frame => [frame, frame + 1].map(edge => facegold.timeline.view.xOf(edge))", int(frame)
        )
        return box["x"] + left + frame % 1 * (right - left), box["y"] + down * box["height"]

    def go_to(self, frame):
        self.page.mouse.click(*self.place(frame + 0.5, "ruler"))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()

    def expect_text(self, element_id, text):
        expect(self.page.locator(f"#{element_id}")).to_contain_text(text)


@pytest.fixture
def mark(visit):
    """`mark(assignment)` opens it as its owner."""
    return lambda one, **options: TimelinePage(visit(one.member, f"/work/{one.pk}/", **options)).shows(one)
