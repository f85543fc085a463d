"""`facegold serve --share`, listening on loopback."""

import hashlib
import re
import socket
import ssl
import subprocess
from datetime import timedelta
from functools import partial

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives import serialization
from playwright.sync_api import expect

from tests.support.browser import new_page
from tests.support.deployment import script_client
from tests.support.server import FACEGOLD, Server, separate_environment
from webapp import certificates
from webapp.cli import main

ON_LOOPBACK = ("--share", "--listen", "127.0.0.1")


def shown_fingerprint(server):
    shown = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", server.port)))
    return hashlib.sha256(shown).digest().hex(":").upper()


def in_two_files(pem, folder):
    certificate, key = pem.split(b"-----BEGIN PRIVATE")
    (folder / "lab.crt").write_bytes(certificate)
    (folder / "lab.key").write_bytes(b"-----BEGIN PRIVATE" + key)
    return ["--certificate", str(folder / "lab.crt"), "--key", str(folder / "lab.key")]


def test_a_colleague_joins_over_https_and_the_certificate_outlasts_a_restart(browser, tmp_path):
    data = tmp_path / "data"
    data.mkdir()
    data.chmod(0o755)
    with Server(*ON_LOOPBACK, "--name", "localhost", environment=separate_environment(data)) as server:
        assert server.url == f"https://localhost:{server.port}"
        fingerprint = shown_fingerprint(server)
        assert fingerprint in server.output
        new_profile = partial(new_page, browser, server, ignore_https_errors=True)
        admin, colleague = new_profile(), new_profile()
        # The admin comes by another name than colleagues do.
        admin.goto(server.links["Admin"].replace("localhost", "127.0.0.1"))
        admin.get_by_role("link", name="New study").click()
        admin.get_by_label("Name of the study").fill("Shared")
        admin.keyboard.press("Enter")
        admin.get_by_role("link", name="People").click()
        invitation = admin.locator("form", has_text="Invite someone")
        invitation.get_by_role("textbox").first.fill("Colleague")
        invitation.get_by_label("Annotator").check()
        invitation.get_by_role("button", name="Make an invitation link").click()
        link = admin.get_by_label("Invitation link").input_value()
        assert link.startswith(f"{server.url}/join/")

        colleague.goto(link)
        colleague.get_by_label("Choose a user name").fill("colleague")
        for field in colleague.locator("input[type=password]").all():
            field.fill("a long enough password")
        colleague.keyboard.press("Enter")

        expect(colleague.get_by_role("button", name="Sign out")).to_be_visible()
        assert {cookie["secure"] for cookie in colleague.context.cookies()} == {True}
        admin.context.close()
        colleague.context.close()
        assert [path for path in (data, *data.rglob("*")) if path.stat().st_mode & 0o077] == []
        server.stop()
        assert shown_fingerprint(server.start()) == fingerprint


def test_a_supplied_certificate_serves_https_alone_and_a_silent_client_holds_nobody_up(tmp_path):
    own = in_two_files(certificates.generated_pem("127.0.0.1"), tmp_path)
    environment = separate_environment(tmp_path / "data")
    with Server(*ON_LOOPBACK, "--name", "127.0.0.1", *own, environment=environment) as server:
        plain = script_client().get(server.links["Admin"].replace("https:", "http:"))
        assert (plain.status_code, plain.text) == (400, f"facegold needs HTTPS: {server.url}\n")

        link = subprocess.check_output([*FACEGOLD, "link", "admin"], env=environment, text=True).strip()
        assert link.startswith(f"{server.url}/link/")
        with socket.create_connection(("127.0.0.1", server.port)) as silent:
            assert "Your studies" in script_client(tmp_path / "lab.crt").get(link).text
            # The server has not given up on it yet, so it did not wait for that.
            silent.setblocking(False)
            with pytest.raises(BlockingIOError):
                silent.recv(1)


@pytest.fixture
def refusal(monkeypatch):
    # The command sets this for its own process, which here is the tests'.
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")

    def run(*arguments):
        ended = CliRunner().invoke(main, ["serve", "--port", "0", *arguments])
        assert ended.exit_code in (1, 2)
        return ended.stderr

    return run


def test_plain_http_cannot_be_shared(refusal):
    assert "--listen needs --share" in refusal("--listen", "127.0.0.1")
    assert "HTTPS only" in refusal(*ON_LOOPBACK, "--name", "http://localhost")


def test_a_certificate_that_cannot_work_is_refused_with_the_cause(refusal, tmp_path):
    def cause(pem, key=None):
        options = in_two_files(pem, tmp_path)
        if key:
            (tmp_path / "lab.key").write_bytes(key)
        return refusal(*ON_LOOPBACK, "--name", "localhost", *options)

    good = certificates.generated_pem("localhost")
    locked = serialization.load_pem_private_key(good, None).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"word"),
    )

    assert "lab.crt is for other.example.org" in cause(certificates.generated_pem("other.example.org"))
    assert "lab.crt expired on" in cause(certificates.generated_pem("localhost", timedelta(days=-1)))
    assert "lab.key does not hold the certificate's private key" in cause(
        good, certificates.generated_pem("localhost")
    )
    assert "lab.key: the key has a password" in cause(good, locked)
    assert "lab.crt holds no certificate" in cause(re.sub(rb"MII", b"", good, count=1))


def test_a_generated_certificate_is_replaced_for_a_new_name_or_near_its_end(tmp_path):
    file = tmp_path / "certificate.pem"
    file.write_bytes(certificates.generated_pem("localhost", timedelta(days=10)))

    assert certificates.kept_or_generated(file, "localhost").time_left > timedelta(days=800)
    assert certificates.kept_or_generated(file, "lab.example.org").names == ["lab.example.org"]
