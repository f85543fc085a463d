"""Every GET that a study's members can make, from the URL resolver. Django must be set up first."""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.db import connection
from django.test import Client

from annotator.models import Assignment, Deletion, KeyFrame, Member, Study
from annotator.models.people import ROLES
from tests.support.routes import addresses_of, named_routes
from tests.support.studies import client_for

# The query strings that make a route do other work than its plain address does.
QUERIES = {
    "recordings": ["", "?q=P00", "?needs=check", "?page=999"],
    "recording-news": ["?after={last_number}"],
    "work-list": ["", "?state=open", "?page=999"],
    "review": ["", "?show=all", "?show=all&page=999", "?kind=rating", "?kind=intervals"],
    "api-reviews": [f"?kind={kind}" for kind in Assignment.Kind.values],
    "api-assignments": ["", "?kind=landmarks&state=open"],
    "freeze-release": ["", "?status=unreviewed"],
    "compare-releases": ["?old={old}&new={new}"],
}
FILES = {
    "agreement-file": [("landmarks-effort", "csv"), ("landmarks-between-curve", "svg")],
    "bias-file": [("groups", "csv")],
    "recording-intervals": [("gold", "csv")],
}


# Files that hold a whole study or report. The log is read in batches, so that it keeps no transaction open.
DOWNLOADS = {"download-log", "download-export", "agreement-report", "bias-report"}


class Cost(NamedTuple):
    status: int
    ms: float
    queries: int
    """Those that read. Writes come and go with the clock, as when a session is renewed."""


def cost_of(request: Callable[[], Any]) -> Cost:
    queries = []

    def count(execute: Any, sql: str, *more: Any) -> Any:
        queries.append(sql.startswith("SELECT"))
        return execute(sql, *more)

    started = time.perf_counter()
    with connection.execute_wrapper(count):
        reply = request()
        reply.getvalue()
    return Cost(reply.status_code, 1000 * (time.perf_counter() - started), sum(queries))


class Read(NamedTuple):
    route: str
    label: str
    """The same for the same read of any study."""
    client: Client
    path: str

    def cost(self) -> Cost:
        return cost_of(lambda: self.client.get(self.path))


def values_of(study: Study) -> dict[str, list[Any]]:
    doubled = study.assignments.filter(kind="landmarks", round="second").exclude(submission=None)
    key_frame = KeyFrame.objects.filter(pk__in=doubled.values("key_frame")).earliest("recording__number")
    rows: dict[str, Any] = {
        "item_id": study.review_items.filter(key_frame=key_frame),
        "member_id": study.members,
        "job_id": study.jobs,
        "release_id": study.releases.reverse(),
        "export_id": study.members.get(number=1).exports,
        "upload_id": study.members.get(number=1).uploads,
        "invitation_id": study.invitations,
        "token_id": study.members.get(number=1).user.api_tokens,
        "withdrawal_id": study.withdrawals,
        "deletion_id": Deletion.objects.filter(study=study),
    }
    return {name: list(some.values_list("pk", flat=True)[:1]) for name, some in rows.items()} | {
        "study_id": [study.pk],
        "recording_id": [key_frame.recording_id],
        "key_frame_id": [key_frame.pk],
        "participant_id": [key_frame.recording.participant_id],
        "frame_index": [key_frame.frame_index],
        "number": [1],
        "token": ["unknown"],
    }


def _cases(route: str, parameters: list[str], member: Member) -> dict[str, dict[str, list[Any]]]:
    if "assignment_id" in parameters:
        waiting = member.assignments.filter(state="open", round__in=["first", "adjudication"])
        firsts = (waiting.filter(kind=kind).first() for kind in Assignment.Kind.values)
        return {f" {work.kind}": {"assignment_id": [work.pk]} for work in firsts if work}
    if route in FILES:
        return {f" {name}.{ending}": {"name": [name], "extension": [ending]} for name, ending in FILES[route]}
    return {"": {}}


def reads_of(study: Study) -> Iterator[Read]:
    """As each role. Those that the route refuses, or that are no GET, are among them."""
    values, (old, new) = values_of(study), study.releases.values_list("pk", flat=True)
    words = {"old": old, "new": new, "last_number": study.recordings.latest("number").number}
    for role in ROLES:
        member = study.members.filter(**{f"is_{role}": True}).earliest("number")
        client = client_for(member)
        for route, parameters in named_routes():
            for case, own in _cases(route, parameters, member).items():
                for path in addresses_of(route, parameters, dict.fromkeys(parameters, ()) | values | own):
                    for query in QUERIES.get(route, [""]):
                        label = f"{route}{case}{query.partition('={')[0]} as {role}"
                        yield Read(route, label, client, path + query.format(**words))


def answered_reads(study: Study) -> Iterator[tuple[Read, Cost]]:
    """Each with what it cost the first time, when it may have opened work or noted a view."""
    return ((read, cost) for read in reads_of(study) if (cost := read.cost()).status < 400)
