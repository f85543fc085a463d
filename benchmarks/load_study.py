"""python -m benchmarks.load_study: fills the server's database, and prints who is signed in as what."""

import json
import os

import django


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    from django.conf import settings
    from django.db import transaction
    from django.utils.crypto import get_random_string

    from annotator.models import Member, User
    from benchmarks.load_clients import ANNOTATORS, FACES_EACH
    from tests.support import studies

    def headers(member: Member) -> dict[str, str]:
        session = studies.client_for(member).cookies[settings.SESSION_COOKIE_NAME].value
        token = get_random_string(32)
        cookie = f"{settings.SESSION_COOKIE_NAME}={session}; {settings.CSRF_COOKIE_NAME}={token}"
        return {"Cookie": cookie, "X-CSRFToken": token}

    study = studies.make_study()
    recordings = [
        studies.add_recording(study, participant=f"P{n}", frames=ANNOTATORS) for n in range(FACES_EACH)
    ]
    annotators = []
    with transaction.atomic():
        for number in range(ANNOTATORS):
            member = studies.make_member(
                study, "annotator", user=User.objects.create_user(f"annotator{number}")
            )
            faces = [studies.add_key_frame(recording, number) for recording in recordings]
            work = [str(studies.assign(member, face).pk) for face in faces]
            annotators.append({"headers": headers(member), "work": work})
    answer = studies.landmark_answer(studies.face_points(recordings[0]), moved=[17, 18, 48])
    admin = headers(studies.admin_of(study))
    print(json.dumps({"study": str(study.pk), "admin": admin, "annotators": annotators, "answer": answer}))


if __name__ == "__main__":
    main()
