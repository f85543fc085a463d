import uuid
from datetime import timedelta

from django.utils import timezone

from annotator.models import ApiToken, AuditEvent
from tests.support import studies as make
from tests.support.accounts import is_in, logged, script_with, signed_in, token_of


def test_a_token_saves_as_its_owner_is_stored_nowhere_and_ends_when_revoked(study):
    rater = make.make_member(study, "clinician")
    work, browser = make.assign(rater, make.add_recording(study)), signed_in(rater)
    token = token_of(browser)
    script, edit = script_with(token), {"key": uuid.uuid4(), "based_on": 0, "answer": make.rating_answer()}

    assert script.post(f"/api/assignments/{work.pk}/revisions/", edit, "application/json").status_code == 201
    assert script.get("/account/").url.startswith("/sign-in/")
    assert not is_in(script_with(ApiToken.objects.get().token_sha256))
    stored = [*ApiToken.objects.values(), *AuditEvent.objects.values(), browser.get("/account/").text]
    assert token not in str(stored)
    assert ApiToken.objects.get().used_on is not None

    revoke = f"/account/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert make.client_for(make.admin_of(study)).post(revoke).status_code == 404
    browser.post(revoke)

    assert script.get("/api/studies/").json() == {"detail": "The token is wrong, expired or revoked."}
    assert logged("token.") == ["token.created", "token.revoked"]


def test_an_expired_token_is_refused_even_beside_a_good_session(study):
    browser = signed_in(make.admin_of(study))
    token = token_of(browser)
    ApiToken.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert not is_in(browser, headers={"Authorization": f"Bearer {token}"})
    assert "Expired" in browser.get("/account/").text
