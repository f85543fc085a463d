"""A clinician's list, open in the browser."""

from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, expect

from annotator.models import Assignment
from tests.support.studies import add_recording, assign, make_member, make_study


@dataclass
class Rater:
    page: Page
    assignments: list[Assignment]

    def expect_shown(self, number):
        expect(self.page.locator("body")).to_have_attribute(
            "data-assignment", str(self.assignments[number].pk)
        )

    def saved(self, number):
        """The assignment, once the server has everything."""
        expect(self.page.locator("#save-state")).to_have_attribute("data-state", "saved")
        return Assignment.objects.get(pk=self.assignments[number].pk)

    def chosen(self):
        """For each aspect, the first word of its checked radio button's label."""
        return self.page.get_by_role("radiogroup").evaluate_all(
            "all => all.map(group => group.querySelector(':checked')?.labels[0].textContent.split(' ')[0])"
        )

    def press_enter(self):
        """As a separate press, not the second half of a double one."""
        expect(self.page.locator("#submit")).to_be_enabled()
        self.page.keyboard.press("Enter")


def make_list(count=2, study=None, round="first"):
    study = study or make_study()
    clinician = make_member(study, "clinician")
    return [assign(clinician, add_recording(study), round) for _ in range(count)]


@pytest.fixture
def rate(visit):
    """`rate(assignments, **context_options)` opens the first of them; by default, of two new ones."""

    def open_list(assignments=None, **options):
        assignments = assignments or make_list()
        rater = Rater(visit(assignments[0].member, f"/work/{assignments[0].pk}/", **options), assignments)
        rater.expect_shown(0)
        return rater

    return open_list
