"""The package works away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.browser import new_page
from tests.support.server import ROOT, Server, separate_environment


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with what a clone of this one would hold."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    folder = tmp_path_factory.mktemp("source")
    left_out = shutil.ignore_patterns(".*", "node_modules", "__pycache__", "dist")
    shutil.copytree(ROOT, folder, ignore=left_out, dirs_exist_ok=True)
    git = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "-c",
        "commit.gpgsign=false",
    ]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Copy"]):
        subprocess.run([*git, *step], check=True)
    return folder


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


def test_a_folder_and_a_git_url_build_the_same_wheel(source, tmp_path):
    contents = []
    for number, origin in enumerate([source, f"git+{source.as_uri()}"]):
        pip("wheel", origin, "--wheel-dir", tmp_path / str(number))
        with zipfile.ZipFile(next((tmp_path / str(number)).glob("*.whl"))) as wheel:
            contents.append({entry.filename: entry.CRC for entry in wheel.infolist()})

    assert contents[0] == contents[1]
    assert {name.split("/")[0] for name in contents[0] if ".dist-info" not in name} == {
        "annotator",
        "webapp",
        "workers",
    }


def test_the_installed_command_makes_serves_and_exports_the_demo(source, browser, models_folder, tmp_path):
    venv.create(tmp_path / "venv")
    # The dependencies are borrowed; facegold itself can only come from the wheel.
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip("wheel", source, "--wheel-dir", tmp_path)
    install = ["-m", "pip", "install", "--quiet", "--no-deps", "--no-index", next(tmp_path.glob("*.whl"))]
    subprocess.run([tmp_path / "venv/bin/python", *install], check=True)
    environment = separate_environment(tmp_path / "data") | {"PYTHONPATH": ""}
    facegold = [tmp_path / "venv/bin/facegold"]

    version = subprocess.check_output([*facegold, "--version"], env=environment, cwd=tmp_path, text=True)
    assert next(tmp_path.glob("*.whl")).name.split("-")[:2] == version.split()

    with Server("--demo", environment=environment, command=facegold, cwd=tmp_path) as server:
        page = new_page(browser, server)
        page.goto(server.links["Demo annotator 1"])
        page.get_by_role("link", name="Continue").first.click()
        page.wait_for_selector("body[data-assignment]")
        page.get_by_role("button", name="Submit").first.click()
        expect(page.locator("#done")).to_contain_text("19")
        page.context.close()
        subprocess.run([*facegold, "export", "--out", "set.zip"], env=environment, cwd=tmp_path, check=True)

    assert b"SYNTHETIC" in zipfile.ZipFile(tmp_path / "set.zip").read("README.txt")
