"""Tracking a recording again: once the weights have come, or to follow another person."""

from django.db import transaction

from annotator.actions.brows import queue_suggestions
from annotator.actions.jobs import queue_job
from annotator.actions.locks import lock_study
from annotator.actions.motion import check_untouched, queue_motion
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.models import Job, PreLabel, Recording

TRACK_FIELDS = ["face_share", "face_box", "eye_distance_mm", "followed"]


def note_track(recording: Recording) -> None:
    from annotator.vision.track import read_track

    if not recording.files.track.exists():
        return
    track = read_track(recording.files.track)
    extent = track.extent()
    recording.face_share = track.face_share
    recording.face_box = None if extent is None else [round(float(edge), 1) for edge in extent]
    if recording.has_depth:
        from annotator.vision.depth.store import DepthStore

        recording.eye_distance_mm = DepthStore(recording.files.depth).eye_distance_mm(track.points)


def track_recording(recording: Recording, progress: Progress, wanted: list[float] | None = None) -> None:
    """`wanted` is a frame and a place in it."""
    from annotator.vision.decoding import open_media
    from annotator.vision.stills import read_frames
    from annotator.vision.tracking import face_at, track_into

    files, box, start = recording.files, None, int(wanted[0]) if wanted else 0
    if wanted and not (box := face_at(dict(read_frames(files, [start]))[start], *wanted[1:])):
        raise BadInput(f"No face was found at that place in frame {start}.")
    fresh = files.track.with_name("track.new.partial")
    with track_into(fresh, box, start) as tracker, open_media(files.source) as media:
        for frame in media.frames():
            tracker.add(frame.pixels, frame.time_s)
            progress(frame.index / recording.frame_count)
    try:
        with transaction.atomic():
            lock_study(recording.study)
            if wanted:
                check_untouched(recording)
                PreLabel.objects.filter(key_frame__recording=recording).exclude(
                    engine=PreLabel.IMPORTED
                ).delete()
                recording.key_frames.update(prepared=False)
            fresh.replace(files.track)
            recording.followed = wanted
            note_track(recording)
            recording.save(update_fields=TRACK_FIELDS)
            queue_job(Job.Kind.PRE_LABEL, recording.study, recording)
            queue_suggestions(recording)
            queue_motion(recording)
    finally:
        fresh.unlink(missing_ok=True)
