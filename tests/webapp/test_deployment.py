"""The processes of docker-compose.yml, used through nginx as a lab would use them."""

import re
import socket
import sys

import pytest

from tests.support.clips import write_numbered_clip
from tests.support.deployment import HOST, compose_config, deployed, script_client
from tests.support.server import ROOT, wait_until
from tests.support.services import run_sql
from webapp.certificates import generated_pem

FILE_NAME = "Jane_Doe_postop.mp4"


@pytest.fixture(scope="module")
def site(models_folder):
    with deployed(models_folder) as running:
        yield running


class Owner:
    """Signs in as the manual says, and makes a study."""

    def __init__(self, site):
        self.site, self.client = site, site.client()
        self.link = site.run("web", "facegold", "link", "admin", check=True).stdout.strip()
        assert self.link.startswith(f"{site.url}/link/")
        self.client.get(self.link).raise_for_status()
        self.client.headers.update({"X-CSRFToken": self.client.cookies["facegold_csrf"], "Origin": site.url})
        made = self.send("POST", "/studies/new/", data={"name": "Deployed", "engine": "mesh"})
        self.study = re.search(r"/studies/[^/]+/", made.url)[0]

    def send(self, method, path, **options):
        reply = self.client.request(method, self.site.url + path, **options)
        reply.raise_for_status()
        return reply

    def upload(self, clip, frames):
        write_numbered_clip(clip, frames=frames)
        offer = {"name": FILE_NAME, "size_bytes": clip.stat().st_size, "modified": str(frames)}
        [upload] = self.send("POST", f"/api{self.study}uploads/", json={"files": [offer]}).json()
        self.send("PUT", f"/api/uploads/{upload['id']}/", data=clip.read_bytes())
        return self.send("POST", f"/api{self.study}recordings/", json={"upload": upload["id"]}).json()["job"]

    def wait_for(self, job):
        wait_until(lambda: self.send("GET", f"/api/jobs/{job}/").json()["state"] == "done", 120)

    def recordings(self):
        return self.send("GET", f"/api{self.study}recordings/").json()["results"]


@pytest.fixture(scope="module")
def owner(site, tmp_path_factory):
    signed_in = Owner(site)
    signed_in.wait_for(signed_in.upload(tmp_path_factory.mktemp("clip") / "first.mp4", frames=10))
    return signed_in


def test_only_the_proxy_is_exposed_and_what_holds_data_has_no_way_out():
    config = compose_config("--profile", "gpu")
    services = config["services"]

    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert {name for name in services if "outside" in services[name].get("networks", ())} == {"proxy", "web"}
    assert config["networks"]["inside"]["internal"]
    assert [name for name in services if "healthcheck" not in services[name]] == ["setup"]
    for queue in ("engines", "training"):
        on_gpu = services[f"gpu-{queue}"]
        assert on_gpu.pop("profiles") == ["gpu"]
        assert on_gpu.pop("deploy")["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
        assert on_gpu == services[f"worker-{queue}"]


def test_the_image_is_not_root_and_owns_each_folder_that_gets_a_volume():
    dockerfile = (ROOT / "Dockerfile").read_text()
    own = [service for service in compose_config()["services"].values() if service["image"] == "facegold"]
    mounted = {volume.split(":")[1] for service in own for volume in service["volumes"]}

    assert re.findall(r"^USER (.+)$", dockerfile, re.MULTILINE) == ["10001:10001"]
    assert mounted <= set(re.search(r"install -d -o facegold (.+?)\nUSER", dockerfile, re.DOTALL)[1].split())


def test_djangos_deployment_check_is_clean(site):
    at_the_usual_port = compose_config()["services"]["web"]["environment"]["FACEGOLD_ADDRESS"]
    check = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"]

    checked = site.run("web", "env", f"FACEGOLD_ADDRESS={at_the_usual_port}", *check)

    assert checked.stdout == "System check identified no issues (0 silenced).\n", checked.stderr


def test_two_workers_share_a_queue_and_either_can_do_its_work(site, owner, tmp_path):
    site.start("worker-media")
    wait_until(lambda: owner.send("GET", "/server/").text.count("media worker") == 2)
    assert not re.search(
        "No worker serves the (quick|media|engines)|not running", owner.send("GET", "/server/").text
    )

    for job in [owner.upload(tmp_path / f"{frames}.mp4", frames) for frames in (11, 12, 13)]:
        owner.wait_for(job)
    site.running["worker-media"].pop(0).stop()
    owner.wait_for(owner.upload(tmp_path / "last.mp4", frames=14))

    assert sorted(recording["frame_count"] for recording in owner.recordings()) == [10, 11, 12, 13, 14]
    assert (
        run_sql(site.database_url, "SELECT attempts FROM annotator_job WHERE kind = 'ingest'") == [(1,)] * 5
    )
    assert owner.send("GET", "/server/").text.count("media worker") == 1


def test_nginx_sends_a_range_of_private_media_after_the_access_check_only(site, owner):
    recording = owner.recordings()[0]["id"]
    address = f"/api/recordings/{recording}/video"
    whole = owner.send("GET", address).content
    [proxy] = [file for file in site.data.glob("media/*/*/proxy.mp4") if file.read_bytes() == whole]

    part = owner.send("GET", address, headers={"Range": "bytes=100-199"})

    assert (part.status_code, part.content) == (206, whole[100:200])
    assert (part.headers["Content-Type"], part.headers["Cache-Control"]) == ("video/mp4", "no-store")
    assert not {"etag", "last-modified", "x-accel-redirect", "content-disposition"} & set(
        map(str.lower, part.headers)
    )
    # facegold named the file, and nginx cut the range.
    wait_until(lambda: any((e["web_status"], e["status"]) == ("200", "206") for e in site.events("proxy")))
    assert site.client().get(site.url + address).status_code == 401
    assert owner.client.get(f"{site.url}/protected/{proxy.relative_to(site.data)}").status_code == 404
    stored = [path for folder in ("data", "secrets", "tls") for path in (site.folder / folder).rglob("*")]
    assert [path for path in stored if path.lstat().st_mode & 0o077] == []


def test_a_refused_upload_gets_its_own_answer_and_plain_http_gets_nothing(site, owner):
    [upload] = owner.send(
        "POST",
        f"/api{owner.study}uploads/",
        json={"files": [{"name": "a.mp4", "size_bytes": 2**24, "modified": "1"}]},
    ).json()

    assert (
        owner.client.put(f"{site.url}/api/uploads/{upload['id']}/?offset=5", data=bytes(2**23)).status_code
        == 409
    )
    assert script_client().get(f"http://{HOST}:{site.port}/healthz").status_code == 400


def test_the_database_and_the_broker_want_their_generated_passwords(site):
    with socket.create_connection((HOST, int(site.translated("6379")))) as broker:
        broker.sendall(b"PING\r\n")
        assert broker.recv(100).startswith(b"-NOAUTH")
    without = site.run("web", "env", "-u", "DATABASE_PASSWORD_FILE", "facegold", "scheduler", timeout=60)
    assert "no password supplied" in without.stderr


def test_setting_up_again_keeps_the_secrets_and_takes_only_a_fitting_certificate(site):
    def stored():
        return {
            file.name: file.read_bytes()
            for name in ("secrets", "tls")
            for file in (site.folder / name).iterdir()
        }

    def supply(pem):
        return site.run("setup", *site.command("setup"), "--certificate", "-", input=pem.decode())

    before, fitting = stored(), generated_pem(HOST)

    site.start("setup")
    assert "is for other.example.org" in supply(generated_pem("other.example.org")).stderr
    assert stored() == before
    assert supply(fitting).returncode == 0
    assert stored() == before | {"certificate.pem": fitting}
    supply(before["certificate.pem"])


def test_the_logs_are_json_and_hold_no_file_name_link_or_secret(site, owner):
    owner.client.get(f"{site.url}{owner.study}recordings/?search={FILE_NAME}")
    owner.client.get(f"{site.url}/{FILE_NAME}", headers={"Host": "Jane_Doe", "Referer": owner.link})
    with pytest.raises(Exception, match="Jane_Doe"):
        run_sql(site.database_url, f"INSERT INTO annotator_job (message) VALUES ('{FILE_NAME}')")
    site.running["web"].pop().stop()
    assert owner.client.get(owner.link).status_code == 502
    wait_until(lambda: site.events("proxy")[-1]["status"] == "502")
    site.start("web")
    wait_until(lambda: site.is_healthy("proxy"))

    secrets = [file.read_text() for file in (site.folder / "secrets").glob("*-password")]
    secrets += ["jane_doe", owner.link.split("/")[-2], owner.client.cookies["facegold_session"]]
    logs = "".join(map(site.log, ["setup", *site.running])).lower()
    assert [secret for secret in secrets if secret.lower() in logs] == []
    events = [event for name in site.running.keys() - {"postgres", "redis"} for event in site.events(name)]
    assert {"nginx", "gunicorn.error", "django.security.DisallowedHost"} <= {
        event["logger"] for event in events
    }
    assert {"section": "/link", "status": "502"}.items() <= site.events("proxy")[-1].items()
