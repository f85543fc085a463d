"""The queue page and an item's history."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.actions.people import set_roles
from annotator.models import AuditEvent
from tests.support import studies as make
from tests.support.review import Desk, answer_item, face


def disputes(study, frames):
    recording = make.add_recording(study)
    people = [make.make_member(study, "annotator", user=make.make_user(name)) for name in ("Ada", "Ben")]
    key_frames = [make.add_key_frame(recording, index) for index in frames]
    return [answer_item(people, one, [face(one, moved=[1, 2]), face(one, 10)]) for one in key_frames]


def test_the_pages_of_all_items_run_on_through_the_recordings(study, monkeypatch):
    monkeypatch.setattr("annotator.pages.forms.ROWS_PER_PAGE", 2)
    for frames in ([5, 1, 3], [], [2, 0]):
        disputes(study, frames)
    client = make.client_for(make.admin_of(study))

    replies = (client.get(f"/studies/{study.pk}/review/", {"show": "all", "page": n}) for n in (1, 2, 3))

    pages = [
        [(one.recording.number, one.key_frame.frame_index) for one in r.context["page"]] for r in replies
    ]
    assert pages == [[(1, 1), (1, 3)], [(1, 5), (3, 0)], [(3, 2)]]


def test_the_history_says_who_did_what_from_which_pre_label_once_the_review_is_over(study):
    [(first, second)] = disputes(study, [4])
    head = make.admin_of(study)
    set_roles(head, ["admin", "reviewer"], by=None)
    desk = Desk(head)
    path = f"/studies/{study.pk}/review/items/{study.review_items.get().pk}/"
    assert not {b"Ada", b"Ben"} & set(desk.client.get(path).content.replace(b">", b" ").split())
    to_first = {"answer": int(first.pk > second.pk), "text": "<i>Chin</i>", "point": 8}
    desk.submit(desk.take(), remarks=[to_first])
    make.submit(first, face(first.key_frame, 1, moved=[8]))
    desk.submit(desk.take(), face(first.key_frame, 10))

    page = desk.client.get(path)

    told = [(one.who.split()[0], one.what, *one.details, *one.marks) for one in page.context["entries"]]
    assert told == [
        ("Ada", "Was given a first answer to make", "From the pre-label of “mesh”, weights 000000000000"),
        ("Ada", "Submitted a first answer", "Moved 2 of the points by hand", "Unaided"),
        ("Ben", "Was given a second answer to make", "From the mean shape"),
        ("Ben", "Submitted a second answer", "Moved 0 of the points by hand", "Unaided"),
        ("Admin", "Sent it back", "To Ada (M02), at point 8: <i>Chin</i>"),
        ("Ada", "Submitted a first answer", "Moved 1 of the points by hand"),
        ("Admin", "Adjudicated", "Took the answer of Ben (M03)", "Gold"),
    ]
    assert b"<i>" not in page.content


def test_the_queue_page_finds_a_recording_and_asks_no_more_of_a_longer_queue(study):
    head = make.admin_of(study)
    set_roles(head, ["admin", "reviewer"], by=None)
    client, counts = make.client_for(head), []
    for frames in ([1], range(6)):
        disputes(study, frames)
        with CaptureQueriesContext(connection) as queries:
            page = client.get(f"/studies/{study.pk}/review/")
        counts.append((len(page.context["rows"]), len(queries)))

    assert counts == [(1, counts[0][1]), (7, counts[0][1])]
    found = client.get(f"/studies/{study.pk}/review/", {"show": "all", "q": "r0002"})
    assert [row["item"].key_frame.frame_index for row in found.context["rows"]] == list(range(6))


def act_on(study, items, **form):
    form |= {"kind": "landmarks", "ticked": [item.pk for item in items]}
    path = f"/studies/{study.pk}/review/"
    admin = make.client_for(make.admin_of(study))
    return admin.post(path + "change/", form, follow=True, headers={"Referer": path}).text


def test_items_that_are_handed_to_a_reviewer_are_theirs_alone_while_they_review(study):
    disputes(study, [1, 2, 3])
    senior, junior = (Desk(make.make_member(study, "reviewer")) for _ in range(2))
    *handed, free = study.review_items.all()

    page = act_on(study, handed, reviewer=senior.member.pk)

    assert page.count(f"For {senior.member.user}") == 2
    assert (len(senior.queue()), [one["id"] for one in junior.queue()]) == (3, [str(free.pk)])
    assert junior.take(item=str(handed[0].pk)) is None
    logged = AuditEvent.objects.filter(action="review.queued")
    assert [event.details["reviewer"] for event in logged] == [senior.member.code] * 2
    set_roles(senior.member, ["clinician"], by=None)
    assert len(junior.queue()) == 3


def test_no_item_is_handed_to_a_reviewer_who_answered_one_of_them(study):
    [(own, _)], _ = disputes(study, [1]), disputes(study, [1])
    set_roles(own.member, ["annotator", "reviewer"], by=None)
    make.make_member(study, "reviewer")

    page = act_on(study, study.review_items.all(), reviewer=own.member.pk)

    assert "1 of the ticked items cannot go to Ada" in page
    assert not study.review_items.exclude(handed_to=None).exists()


def test_a_request_can_be_taken_back_but_not_a_dispute_or_work_that_was_sent_back(study):
    [(first, _)] = disputes(study, [1])
    key_frame = make.add_key_frame(first.recording, 2)
    (alone,) = answer_item([first.member], key_frame, [face(key_frame)])
    desk, (disputed, single) = Desk(make.make_member(study, "reviewer")), study.review_items.order_by("-rank")

    act_on(study, [single])
    assert "1 of the ticked items must be decided" in act_on(study, [disputed, single], unqueue="")
    assert len(desk.queue()) == 2
    act_on(study, [single], unqueue="")
    assert len(desk.queue()) == 1

    act_on(study, [single])
    desk.submit(desk.take(item=str(single.pk)), remarks=[{"answer": 0, "text": "Chin", "point": 8}])
    make.submit(alone, face(key_frame, 1))
    assert "1 of the ticked items must be decided" in act_on(study, [single], unqueue="")


def test_answers_that_the_queue_has_missed_are_taken_in_when_it_is_opened(study):
    disputes(study, [1])
    study.review_items.all().delete()
    desk = Desk(make.make_member(study, "reviewer"))

    assert b"Filling the queue" in desk.client.get(f"/studies/{study.pk}/", follow=True).content
    make.run_jobs()

    assert desk.client.get(f"/studies/{study.pk}/review/status/")["HX-Refresh"] == "true"
    assert len(desk.queue()) == 1
