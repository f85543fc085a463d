"""Signing in as people do, with an authenticator app and a provider of the tests' own."""

import base64
import hashlib
import json
import re
import secrets
import threading
import time
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.test import Client

from annotator.models import AuditEvent
from tests.support.studies import PASSWORD
from webapp.settings.sign_in import oidc_providers


def try_password(client, member, password=PASSWORD, **request):
    return client.post("/sign-in/", {"username": member.user.username, "password": password}, **request)


def signed_in(member):
    client = Client()
    assert try_password(client, member).status_code == 302
    return client


def is_in(client, **request):
    return client.get("/api/studies/", **request).status_code == 200


def token_of(client):
    page = client.post("/account/", {"new_token": "", "token-name": "A script", "token-days": 30})
    return re.search(r'value="(facegold_[\w-]+)"', page.text)[1]


def script_with(token):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})


def code_for(key, later_s=0):
    return TOTP(base64.b32decode(key), 6, SHA1(), 30).generate(time.time() + later_s).decode()


def set_up_two_factor(client):
    """Gives the key, and the recovery codes."""
    key = re.search(r'id="key">(\w+)<', client.get("/account/two-factor/").text)[1]
    page = client.post("/account/two-factor/", {"code": code_for(key)}, follow=True)
    return key, re.findall(r"<code>(\d{8})</code>", page.text)


def age_sessions(seconds):
    """As if that much time had passed for every session."""
    for key in Session.objects.values_list("pk", flat=True):
        session = SessionStore(key)
        session.update(
            {name: session[name] - seconds for name in ("active_at", "signed_in_at") if name in session}
        )
        session.save()


def logged(prefix):
    return list(
        AuditEvent.objects.filter(action__startswith=prefix).order_by("pk").values_list("action", flat=True)
    )


class Provider(ThreadingHTTPServer):
    """OpenID Connect's code flow with PKCE, on loopback. `person` signs in; `claims` alter the ID token."""

    client = {"client_id": "facegold", "client_secret": "a-test-secret"}

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _ProviderHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.person = {"sub": "staff-1", "preferred_username": "Rater1", "name": "Rater One"}
        self.claims, self.grants = {}, {}

    def approve(self, address):
        """Where the person is sent back to, once they have signed in."""
        asked, code = dict(parse_qsl(urlsplit(address).query)), secrets.token_urlsafe()
        self.grants[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def redeem(self, form):
        asked = self.grants.pop(form.get("code"), {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        expected = self.client | {"redirect_uri": asked.get("redirect_uri")}
        if asked.get("code_challenge") != proof.decode().rstrip("=") or not expected.items() <= form.items():
            return None
        claims = self.person | {"iss": self.url, "aud": "facegold", "exp": time.time() + 300} | self.claims
        key = jwt.Key.load("k" * 32, "HS256")
        return {"access_token": "granted", "token_type": "Bearer", "id_token": jwt.encode(claims, key)}


class _ProviderHandler(BaseHTTPRequestHandler):
    def reply(self, content, kind="application/json"):
        self.send_response(200 if content else 400)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    def do_GET(self):
        provider = self.server
        if self.path.startswith("/authorization_endpoint"):
            self.reply(f'<a href="{escape(provider.approve(self.path))}">Approve</a>', "text/html")
        elif self.path == "/userinfo_endpoint":
            self.reply(self.headers["Authorization"] == "Bearer granted" and provider.person)
        else:
            names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
            self.reply({"issuer": provider.url} | {name: f"{provider.url}/{name}" for name in names})

    def do_POST(self):
        form = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.reply(self.server.redeem(dict(parse_qsl(form))))

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Provider() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        settings.SOCIALACCOUNT_PROVIDERS = oidc_providers(running.url, *running.client.values(), "Hospital")
        yield running
        running.shutdown()
