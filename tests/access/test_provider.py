"""OpenID Connect, against a provider on loopback."""

import html
import re

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from annotator.actions.links import invite
from annotator.models import User
from tests.support import studies as make
from tests.support.accounts import code_for, is_in, logged, set_up_two_factor, signed_in
from webapp.settings.sign_in import oidc_providers


def way_back(provider, client, **purpose):
    onward = re.search(r'url=([^"]+)"', client.post("/oidc/start/", purpose).text)[1]
    return provider.approve(html.unescape(onward))


def through(provider, client, **purpose):
    return client.get(way_back(provider, client, **purpose))


@pytest.fixture
def rater(study, provider):
    """Connected to the provider's person."""
    member = make.make_member(study, "clinician")
    through(provider, signed_in(member), connect="")
    return member


def test_a_connected_account_signs_in_until_it_is_disconnected(rater, provider, client):
    assert through(provider, client, next="/account/").url == "/account/"
    assert rater.user.username in client.get("/account/").text
    assert through(provider, client, next="https://elsewhere.example/").url == "/"

    client.post("/oidc/disconnect/")

    assert through(provider, Client()).status_code == 403
    assert logged("user.provider") == ["user.provider_connected", "user.provider_disconnected"]


def test_a_matching_name_opens_no_account_and_only_an_invitation_makes_one(study, provider, client):
    admin = make.admin_of(study).user
    provider.person["preferred_username"] = admin.username
    assert "no account here is connected" in through(provider, client).text
    assert "used or has expired" in client.get(way_back(provider, client, invitation="x"), follow=True).text
    assert (is_in(client), User.objects.count()) == (False, 1)
    assert logged("user.") == ["user.sign_in_failed"]

    through(provider, client, invitation=invite(study, "Rater", ["clinician"], by=admin))

    new = study.members.get(is_clinician=True).user
    assert (new.username, new.name, is_in(client)) == (f"{admin.username}2", "Rater One", True)
    client.post("/account/", {"name": "Rater", "password": make.PASSWORD})
    assert "needs that way to sign in" in client.post("/oidc/disconnect/", follow=True).text


def test_the_code_is_still_asked_for_even_with_an_invitation(rater, provider, client):
    key, _ = set_up_two_factor(signed_in(rater))
    other = make.make_study("Other")

    for purpose in ({}, {"invitation": invite(other, "R", ["admin"], by=make.admin_of(other).user)}):
        assert (through(provider, client, **purpose).url, is_in(client)) == ("/sign-in/code/", False)

    assert client.post("/sign-in/code/", {"code": code_for(key)}).url == f"/studies/{other.pk}/"


def test_one_identity_serves_one_account_of_one_issuer(study, rater, provider, settings):
    assert "another account" in through(provider, signed_in(make.admin_of(study)), connect="").text

    settings.SOCIALACCOUNT_PROVIDERS = oidc_providers(f"{provider.url}/new", *provider.client.values(), "")

    assert "no account here is connected" in through(provider, Client()).text


@pytest.mark.parametrize("claims", [{"aud": "another-site"}, {"iss": "https://other.example"}, {"exp": 1}])
def test_a_token_that_is_not_for_here_and_now_is_refused(rater, provider, client, claims):
    provider.claims = claims

    assert (through(provider, client).status_code, is_in(client)) == (403, False)


def test_a_reply_counts_once_and_only_in_the_browser_that_asked(rater, provider, client):
    back = way_back(provider, client)

    assert [one.get(back).status_code for one in (Client(), client, client)] == [403, 302, 403]


def test_a_provider_that_fails_gives_a_message(db, provider, client, monkeypatch):
    back = way_back(provider, client)
    monkeypatch.setattr(provider.RequestHandlerClass, "do_GET", lambda handler: handler.reply(None))

    assert all(
        "could not be checked" in page.text for page in (client.get(back), client.post("/oidc/start/"))
    )


def test_a_provider_without_https_is_refused_at_the_start():
    with pytest.raises(ImproperlyConfigured, match="https"):
        oidc_providers("http://sign-in.example", "facegold", "secret", "")
