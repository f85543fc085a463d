import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from annotator.actions.links import issue_sign_in
from annotator.models import Link, User
from tests.support import studies as make

NEW_ACCOUNT = {"name": "Rater", "username": "Rater1", "password1": make.PASSWORD, "password2": make.PASSWORD}


def invitation(study, *roles):
    reply = make.client_for(make.admin_of(study)).post(
        f"/studies/{study.pk}/people/", {"invitee": "Rater", "roles": roles}
    )
    return re.search(r"/join/[\w-]+/", reply.text)[0]


def test_a_sign_in_link_works_once_and_is_not_stored(study):
    token = issue_sign_in(make.admin_of(study).user)

    assert "Your studies" in Client().get(f"/link/{token}/", follow=True).text
    assert Client().get(f"/link/{token}/").status_code == 410
    assert token not in str(list(Link.objects.values()))


def test_an_invitation_survives_a_preview_and_a_mistake_and_then_works_once(study, client):
    link = invitation(study, "clinician")
    assert Client().get(link).status_code == 200
    assert "too short" in client.post(link, NEW_ACCOUNT | {"password1": "short", "password2": "short"}).text

    assert "My work" in client.post(link, NEW_ACCOUNT, follow=True).text

    assert study.members.get(user__username="rater1").roles == ["clinician"]
    assert Client().post(link, NEW_ACCOUNT | {"username": "other"}).status_code == 410
    assert Client().post("/sign-in/", {"username": "RATER1", "password": make.PASSWORD}).status_code == 302


def test_an_expired_or_cancelled_invitation_and_one_used_as_a_sign_in_do_not_work(study, client):
    expired = invitation(study, "admin")
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    cancelled = invitation(study, "admin")
    make.client_for(make.admin_of(study)).post(f"/invitations/{Link.objects.latest('created_at').pk}/revoke/")
    misused = invitation(study, "admin").replace("join", "link")

    assert [client.get(link).status_code for link in (expired, cancelled, misused)] == [410] * 3


def test_someone_with_an_account_joins_a_second_study_with_it(study):
    known = make.make_member(make.make_study("Other"), "annotator")

    make.client_for(known).post(invitation(study, "clinician"), {"as_self": ""})

    assert study.members.get(user=known.user).roles == ["clinician"]


def test_a_password_is_set_freely_after_a_link_and_otherwise_only_with_the_present_one(study, client):
    user = make.admin_of(study).user
    client.get(f"/link/{issue_sign_in(user)}/")

    client.post("/account/", {"name": "Head", "password": "the first new one"})
    refused = client.post("/account/", {"name": "Head", "password": "the second new one"})

    assert "The present password is wrong." in refused.text
    assert User.objects.get(pk=user.pk).check_password("the first new one")


def test_the_last_admin_stays_and_a_former_admin_stays_marked_as_unblinded(study):
    admin = make.admin_of(study)
    client, url = make.client_for(admin), f"/members/{admin.pk}/roles/"
    assert "A study needs an admin" in client.post(url, {"roles": ["clinician"]}, follow=True).text

    make.make_member(study, "admin")
    client.post(url, {"roles": ["clinician"]})

    admin.refresh_from_db()
    assert (admin.roles, admin.unblinded) == (["clinician"], True)


def test_an_admin_tries_a_demo_role_and_comes_back_but_a_demo_link_alone_leads_nowhere(db):
    study = make.make_study(synthetic=True)
    role = make.make_member(study, "annotator", user=make.make_user("Demo", is_demo=True))
    person = make.make_member(study, "annotator")
    client = make.client_for(make.admin_of(study))
    assert client.post(f"/members/{person.pk}/try/").status_code == 404

    assert "Back to Admin" in client.post(f"/members/{role.pk}/try/", follow=True).text
    assert "Back to Admin" in client.get(f"/link/{issue_sign_in(role.user)}/", follow=True).text
    assert "New study" in client.post("/leave-role/", follow=True).text

    stranger = Client()
    stranger.get(f"/link/{issue_sign_in(role.user)}/")
    assert stranger.post("/leave-role/").status_code == 404


def test_a_late_reply_to_the_last_users_page_cannot_sign_the_next_user_out(study, settings):
    browser, late = make.client_for(make.admin_of(study)), Client()
    late.cookies[settings.SESSION_COOKIE_NAME] = browser.cookies[settings.SESSION_COOKIE_NAME].value
    browser.get(f"/link/{issue_sign_in(make.make_member(study, 'annotator').user)}/")

    reply = late.get("/api/studies/")

    assert (reply.status_code, settings.SESSION_COOKIE_NAME in reply.cookies) == (401, False)
