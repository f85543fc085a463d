"""Requests drawn from the OpenAPI description, valid and not, sent to a server that the test starts.

FUZZ_EXAMPLES=200 makes it a long run.
"""

import os
from collections import defaultdict

import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from annotator.actions.credentials import create_token
from annotator.actions.uploads import Offer, begin_uploads
from annotator.models import Job
from tests.support import studies as make
from tests.support.review import Desk, answer_item, face
from tests.support.server import wait_for_jobs
from tests.support.timeline import assign_brows

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 5))


def things_of(member):
    """Real identifiers, without which nearly every request would end at a 404."""
    study, recording = member.study, make.add_recording(member.study)
    disputed = make.add_key_frame(recording, 2)
    colleagues = [make.make_member(study, "annotator") for _ in range(2)]
    answer_item(colleagues, disputed, [face(disputed), face(disputed, 20)])
    review = Desk(member).take()["id"]
    work = [make.assign(member, make.add_key_frame(recording, 4)), make.assign(member, recording)]
    work.append(assign_brows(member, recording, "second"))
    return {
        "study_id": [study.pk],
        "recording_id": [recording.pk],
        "assignment_id": [*(one.pk for one in work), review],
        "job_id": [study.jobs.first().pk],
        "upload_id": [begin_uploads(member, [Offer("a.mp4", 1000, "1")])[0].pk],
    }


def test_no_request_from_the_description_is_a_server_error(server):
    member = make.make_member(make.make_study(), "admin", "clinician", "annotator", "reviewer")
    things, statuses, failures = things_of(member), defaultdict(set), []
    script = requests.Session()
    script.trust_env = False
    token = {"Authorization": f"Bearer {create_token(member.user, 'Fuzzing', 30)}"}
    schema = schemathesis.openapi.from_dict(script.get(f"{server.url}/api/schema/", headers=token).json())

    def fuzz(operation, mode):
        real = {
            name: st.sampled_from(values).map(str)
            for name, values in things.items()
            if f"{{{name}}}" in operation.path
        }

        @settings(
            max_examples=EXAMPLES * (4 if operation.body else 1),
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode), st.fixed_dictionaries(real))
        def send(case, identifiers):
            case.path_parameters.update(identifiers)
            reply = case.call(server.url, script, headers=token, allow_redirects=False)
            statuses[operation.label].add(reply.status_code)
            if reply.status_code >= 500:
                failures.append((operation.label, case.path_parameters, case.query, case.body))

        send()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        fuzz(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            fuzz(operation, GenerationMode.NEGATIVE)

    wait_for_jobs()
    assert failures == []
    assert list(Job.objects.filter(state="failed").values_list("kind", "message")) == []
    assert len(statuses) == len(operations)
    saves = statuses["POST /api/assignments/{assignment_id}/revisions/"]
    assert 400 in saves
    assert saves & {201, 409}, "no answer got as far as the database"
