import re

import pytest
from click.testing import CliRunner

from webapp.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEGOLD_MODELS", str(tmp_path / "models"))
    return lambda *arguments: CliRunner().invoke(
        main, ["models", *map(str, arguments)], catch_exceptions=False
    )


def test_with_nothing_installed_the_list_says_what_to_do_and_a_fetch_says_why_not(run):
    assert "facegold models fetch fan" in run().stdout
    assert "Default engine: slim" in run("list").stdout
    result = run("fetch")
    assert result.exit_code == 1
    assert ["FACEGOLD_OFFLINE" in line for line in result.stderr.splitlines()] == [True, True]


def test_add_then_verify_then_notice_damage(fan_models_folder, run, tmp_path):
    (tmp_path / "notes.txt").write_text("no weights")

    added = run(
        "add",
        tmp_path / "notes.txt",
        *fan_models_folder.glob("*.tflite"),
        fan_models_folder / "fan-standin.pth",
    )

    assert added.exit_code == 1
    assert "notes.txt" in added.stderr
    assert "Default engine: fan" in run().stdout
    assert {"fan", "slim", "mesh"} <= set(re.findall(r"(\w+): intact", run("verify").stdout))

    (fan_file,) = (tmp_path / "models").glob("fan-*.pth")
    with fan_file.open("r+b") as file:
        file.seek(10_000_000)
        file.write(b"rot")
    verified = run("verify")
    assert verified.exit_code == 1
    assert f"{fan_file.name} is damaged" in verified.stderr
