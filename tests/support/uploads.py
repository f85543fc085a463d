"""Sending files as a script does."""

from pathlib import Path


def post(client, path, body=None):
    return client.post(path, body or {}, content_type="application/json")


def offer(client, study, name, size_bytes, modified="1"):
    files = [{"name": name, "size_bytes": size_bytes, "modified": modified}]
    return post(client, f"/api/studies/{study.pk}/uploads/", {"files": files})


def put_piece(client, upload_id, content, offset=0):
    return client.put(f"/api/uploads/{upload_id}/?offset={offset}", content)


def send_file(client, study, path, name=None):
    """The identifier of the finished upload."""
    content, modified = Path(path).read_bytes(), str(Path(path).stat().st_mtime_ns)
    (upload,) = offer(client, study, name or Path(path).name, len(content), modified).json()
    put_piece(client, upload["id"], content)
    return upload["id"]


def upload_recording(client, study, path, name=None, **fields):
    upload = send_file(client, study, path, name)
    return post(client, f"/api/studies/{study.pk}/recordings/", {"upload": upload, **fields})
