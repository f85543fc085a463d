"""Each page at the narrowest width that is promised. A new route joins by itself."""

import pytest
from django.test import Client

from annotator.actions.agreement import ensure_agreement
from annotator.actions.links import invite
from tests.support import studies as make
from tests.support.player import serious_axe_findings
from tests.support.review import Desk, answer_item, events, face
from tests.support.routes import add_leftovers, every_address, route_values
from tests.support.timeline import assign_brows

# A wide table of figures may scroll in a named frame of its own, which the keyboard can reach.
TOO_WIDE = """() => [...document.querySelectorAll("html, body :not([tabindex='0'][aria-label])")]
  .filter((part) => part.scrollWidth > part.clientWidth + 1)
  .filter((part) => part === document.documentElement || getComputedStyle(part).overflowX === "auto")
  .map((part) => `${part.localName}.${part.className} by ${part.scrollWidth - part.clientWidth} px`)"""


def pages_for(client, addresses, seen):
    """An address for each route and template that this client is shown, and nobody was before."""
    for name, path in addresses:
        if name.startswith("api-"):
            continue
        reply = client.get(path)
        templates = [template.name for template in reply.templates]
        if reply.status_code == 200 and "document.html" in templates:
            shown = f"{name} as {templates[0]}"
            if shown not in seen:
                seen.add(shown)
                yield shown, path


@pytest.mark.one_database
def test_no_page_is_wider_than_768_px_or_has_a_serious_axe_finding(visit):
    study = make.make_study("Oro-facial movement in ALS and after a stroke, second cohort")
    recording = make.add_recording(study, file_name="A002_02_NSM_KISS_color_from_the_second_camera.mp4")
    key_frame = make.add_key_frame(recording, 4)
    pair = [make.make_member(study, "annotator", "clinician") for _ in range(2)]
    answer_item(pair, key_frame, [face(key_frame), face(key_frame, 20)])
    answer_item(pair, recording, [events((2, 5)), events((8, 10))])
    answer_item(pair, recording, [make.rating_answer(), make.rating_answer((5, 4, 3, 2, 1))])
    assign_brows(pair[0], make.add_recording(study, participant="P02", group="ALS"))
    admin, reviewer = make.admin_of(study), make.make_member(study, "reviewer")
    add_leftovers(study)
    ensure_agreement(admin)
    values = route_values(key_frame) | {"token": [invite(study, "New", ["clinician"], by=admin.user)]}
    seen, faults = set(), {}

    def look(page, shown, path):
        page.goto(path)
        if path.startswith("/work/"):
            page.wait_for_selector("body[data-assignment]:not([data-assignment=''])")
        if found := page.evaluate(TOO_WIDE) + serious_axe_findings(page):
            faults[shown] = found

    for member in (None, pair[0], admin):
        page = visit(member, viewport={"width": 768, "height": 1024})
        client = make.client_for(member) if member else Client(headers={"host": "localhost"})
        for shown, path in pages_for(client, every_address(values), seen):
            look(page, shown, path)
    page = visit(reviewer, viewport={"width": 768, "height": 1024})
    for kind in ("landmarks", "rating", "intervals"):
        look(page, f"review/{kind}.html", f"/work/{Desk(reviewer).take(kind)['id']}/")

    assert {"join as accounts/join.html", "log as custody/log.html", "work as tools/intervals.html"} <= seen
    assert not faults, "\n".join(f"{shown}: {found}" for shown, found in faults.items())
