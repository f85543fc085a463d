import os

from annotator.formats.folders import files_under


def test_what_is_deleted_or_hidden_is_left_out_and_what_cannot_be_entered_is_named(tmp_path, monkeypatch):
    for name in ("b/a.mp4", "b/._a.mp4", "~$a.xlsx", "$RECYCLE.BIN/S-1/gone.mp4", "locked/c.mp4", "z.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to(tmp_path / "b")
    scandir, lines = os.scandir, []

    def as_another_user(path):  # Permissions do not stop root, as whom containers run the tests.
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", as_another_user)

    assert files_under(tmp_path, lines.append) == [tmp_path / "z.mp4", tmp_path / "b/a.mp4"]
    assert lines == [
        f"{tmp_path / 'link'}: a link to a folder is not followed. Name that folder too.",
        f"{tmp_path / 'locked'}: cannot be read (Permission denied).",
    ]
