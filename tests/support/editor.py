"""Works the landmark editor as a person would."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.studies import add_key_frame, add_recording, assign, make_member, make_study


def make_work(count=3, *, round="first", **pre_label):
    """A new annotator's assignments on frames 2, 5, 8 and so on of one numbered clip."""
    study = make_study()
    member, recording = make_member(study, "annotator"), add_recording(study)
    return [
        assign(member, add_key_frame(recording, 2 + 3 * index, **pre_label), round) for index in range(count)
    ]


def stored(assignment):
    """The latest answer that the server has applied."""
    assignment.refresh_from_db()
    return assignment.latest and assignment.latest.answer


def changed(before, after):
    """The numbers of the points that differ."""
    return np.flatnonzero((np.asarray(before) != np.asarray(after)).any(axis=1)).tolist()


class EditorPage:
    def __init__(self, page):
        self.page = page

    def open(self, assignment):
        self.page.goto(f"/work/{assignment.pk}/")
        return self.shows(assignment)

    def shows(self, assignment):
        self.page.wait_for_selector(f'body[data-assignment="{assignment.pk}"]')
        return self

    @property
    def answer(self):
        return self.page.evaluate("facegold.answer()")

    @property
    def points(self):
        return np.array(self.answer["points"])

    @property
    def selection(self):
        return self.page.evaluate("facegold.selection()")

    @property
    def zoom(self):
        return self.page.evaluate("facegold.zoom()")

    def place(self, point):
        return np.array(self.page.evaluate("index => facegold.screenPoint(index)", point))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def submit(self):
        """Presses Enter as a separate press, not the second half of a double one."""
        expect(self.page.locator("[data-command=submit]")).to_be_enabled()
        self.press("Enter")

    def stroke(self, *places, release=True):
        first, *rest = (np.asarray(place, float).tolist() for place in places)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for place in rest:
            self.page.mouse.move(*place)
        if release:
            self.page.mouse.up()

    def drag(self, point, dx, dy, release=True):
        start = self.place(point)
        self.stroke(start, start + np.array([dx, dy]), release=release)

    def click(self, point):
        self.stroke(self.place(point))

    def pixel(self, canvas, place):
        """RGBA of the canvas "frame" or "overlay" at a place on the page, once it has been drawn."""
        return self.page.evaluate(
            """async ([id, x, y]) => {
              await new Promise(requestAnimationFrame);
              const canvas = document.getElementById(id), { left, top } = canvas.getBoundingClientRect();
              const at = [x - left, y - top].map((length) => length * devicePixelRatio);
              return [...canvas.getContext("2d").getImageData(...at, 1, 1).data];
            }""",
            [canvas, *map(float, place)],
        )

    def expect_state(self, state):
        self.page.wait_for_selector(f'#save-state[data-state="{state}"]')

    def expect_situation(self, text):
        expect(self.page.locator("#situation")).to_contain_text(text)

    def saved(self):
        self.expect_state("saved")


@pytest.fixture
def edit(visit):
    """`edit(assignment, **context_options)` opens it as its owner, in a browser profile of its own."""
    return lambda assignment, **options: EditorPage(visit(assignment.member, **options)).open(assignment)
