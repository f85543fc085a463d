"""A snapshot as a zip. Its bytes follow from the snapshot, the choices and the consent alone."""

import io
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import IO, Any

from annotator.access.releases import Shareable
from annotator.core.disagreement import intervals_of, is_usable
from annotator.core.errors import BadInput
from annotator.core.progress import Progress
from annotator.core.wording import counted
from annotator.formats.interval_files import SUFFIXES, interval_text
from annotator.formats.manifest import ABOUT, ENGINE_OUTPUT, MANIFEST, NOT_GOLD, ManifestSink
from annotator.formats.records import DataSet
from annotator.formats.registry import FORMATS
from annotator.formats.sinks import Sink
from annotator.formats.tables import EXCEL_ENCODING, write_csv
from annotator.reports.agreement.table import Column, Table
from annotator.reports.release.card import Section, card_text, data_card
from annotator.reports.release.choices import INTERVAL_FORMATS, Choices
from annotator.reports.release.contents import Contents, video_name
from annotator.reports.release.media import write_media
from annotator.reports.release.snapshot import Kind, Round, Snapshot
from annotator.reports.release.tables import TABLES
from annotator.vision.atomic import replacing

NOBODY_CONSENTS = (
    "Nothing may be shared, because no participant with answers has consent on record. "
    "Record it under Participants. A release shares only what had consent when it was frozen."
)
FILES = {
    "landmarks.csv": "The gold faces, a row each",
    "ratings.csv": "The gold scores, a row for each rater and aspect",
    "eyebrows.csv": "The gold eyebrow events",
    f"{ABOUT}/participants.csv": "Each participant’s group and consent",
    f"{ABOUT}/covariates.csv": "Age, sex and the like, a row for each participant, visit and covariate",
    f"{ABOUT}/splits.csv": "Each participant’s split and leave-one-subject-out fold",
    f"{ABOUT}/recordings.csv": "Each recording’s size and length, and the SHA-256 of its original",
    f"{ABOUT}/rating_means.csv": "The mean of the gold scores",
    f"{ABOUT}/provenance.csv": "Each answer: who gave it, from which start, and whether it is gold",
    f"{ABOUT}/left_out.csv": "What consent did not allow, by recording",
    "landmarks_3d.csv": "The gold faces in millimetres from the colour camera: x right, y down, z away",
    f"{ENGINE_OUTPUT}/kinematics.csv": "NOT GOLD: each recording’s movement, from the engine’s track",
    f"{ENGINE_OUTPUT}/repetitions.csv": "NOT GOLD: the same for each repetition",
    f"{NOT_GOLD}/landmarks.csv": "Second rounds, repeats, and faces that a review replaced",
    f"{NOT_GOLD}/eyebrows.csv": "Second rounds, and events that a review replaced",
    f"{NOT_GOLD}/ratings.csv": "Every rater’s own scores with repeats, whatever a review decided",
}


class _OneTable(Sink):
    """Takes one of the two tidy tables, under a name of its own."""

    def __init__(self, sink: Sink, name: str) -> None:
        self.sink, self.name = sink, name

    def open(self, name: str) -> IO[bytes]:
        return self.sink.open(self.name) if self.name.endswith(name) else io.BytesIO()


def write_face_csv(faces: Any, sink: Sink, name: str) -> None:
    FORMATS["csv"].write(DataSet(faces=faces), _OneTable(sink, name))


def write_rating_csv(ratings: Any, sink: Sink, name: str) -> None:
    FORMATS["csv"].write(DataSet(ratings=ratings), _OneTable(sink, name))


def _write_annotations(contents: Contents, sink: ManifestSink) -> None:
    formats, gold = contents.choices.formats, contents.gold
    for key in formats:
        if key in FORMATS:
            FORMATS[key].write(gold, sink)
    if contents.has(Kind.RATING):
        if "ratings.csv" not in sink:
            write_rating_csv(gold.ratings, sink, "ratings.csv")
        own = contents.ratings(lambda entry: entry["round"] != Round.ADJUDICATION)
        write_rating_csv(own, sink, f"{NOT_GOLD}/ratings.csv")
    if next(contents.faces(gold=False), None):
        write_face_csv(contents.faces(gold=False), sink, f"{NOT_GOLD}/landmarks.csv")
    for key in filter(INTERVAL_FORMATS.__contains__, formats):
        for part, entry, answer in contents.answered(Kind.INTERVALS):
            if entry["gold"] and is_usable(answer):
                text = interval_text(
                    key, intervals_of(answer), contents.times_s(part), f"../{video_name(part)}"
                )
                sink.put(f"eyebrows/{part['recording']}{SUFFIXES[key]}", text)
    for name, sheet in TABLES.items():
        rows = sheet.rows(contents)
        if first := next(rows, None):
            with sink.text(name, EXCEL_ENCODING) as stream:
                write_csv(stream, sheet.header, chain([first], rows))


def _notices(contents: Contents) -> Iterator[str]:
    facts, choices = contents.snapshot.facts, contents.choices
    when = f"{contents.snapshot.taken_at:%Y-%m-%d %H:%M} UTC"
    if facts["release"]:
        yield f"Frozen in facegold on {when}" + (f" by {facts['taken_by']}." if facts["taken_by"] else ".")
    else:
        yield f"Not a release: the study as it stood in facegold on {when}."
    if choices.sharing:
        yield "FOR SHARING. It holds only what each participant’s consent allows, and no free text."
    else:
        yield "FOR THE STUDY'S OWN USE. NOT FOR SHARING. It takes no account of participants’ consent."
    if facts["synthetic"]:
        yield "SYNTHETIC DATA: the clips are a warped portrait, and most answers are simulated."


def _left_out(contents: Contents) -> Section:
    gone = [one for one in contents.left_out if one.what == "everything"]
    pictures = sum(one.faces for one in contents.left_out if one.what == "pictures")
    videos = sum(one.what == "video" for one in contents.left_out)
    sentences = [
        text
        for count, text in (
            (gone, f"Everything of {counted(len(gone), 'recording')}, with no consent on record."),
            (pictures, f"{counted(pictures, 'picture')}, with consent for annotations only."),
            (videos, f"{counted(videos, 'video')}, with no consent for video."),
        )
        if count
    ]
    return Section(
        "Left out", [*sentences, "Comments, and typed reasons why something was unusable or not rated."]
    )


def _files(contents: Contents, sink: ManifestSink) -> Section:
    choices = contents.choices
    paragraphs = [f"Asked for: {choices}. Files are named by the recording’s code, or from its filing."]
    if choices.videos:
        paragraphs.append(
            "Videos are H.264 copies with the original’s frames, times and sound, and none of its metadata. "
            "One of odd size or above 1080p is scaled: multiply the points by its size over the recording’s."
        )
    if any(part["mirrored"] for part in contents.parts.values()):
        paragraphs.append(
            "Some recordings are mirrored. Their pictures are as filmed, and their point numbers and sides "
            "are the participant’s, so the right eye lies on the picture’s right."
        )
    rows = [(name, text) for name, text in FILES.items() if name in sink]
    if choices.tracks:
        rows.append((f"{ENGINE_OUTPUT}/", "NOT GOLD: the mesh engine’s points for every frame, unchecked"))
    rows.append((MANIFEST, "Each file’s size and SHA-256. “facegold verify” checks them"))
    return Section(
        "Files",
        paragraphs,
        [Table("", "Beside the formats’ own files", "", [Column("File"), Column("Holds")], rows)],
    )


def _readme(contents: Contents, sink: ManifestSink, tally: dict[str, Any]) -> str:
    facts = contents.snapshot.facts
    title = facts["study"] + (f", release {facts['release']}" if facts["release"] else "")
    counts, *rest = data_card(
        facts, tally, everyone_in=all(one.what != "everything" for one in contents.left_out)
    )
    left_out = [_left_out(contents)] if contents.choices.sharing else []
    return card_text(
        [Section(title, list(_notices(contents))), counts, *left_out, _files(contents, sink), *rest]
    )


def _summary(contents: Contents, tally: dict[str, Any], fingerprint: str) -> dict[str, Any]:
    """For the study's admins alone, so it does say whose data was left out."""
    choices, facts = contents.choices, contents.snapshot.facts
    left_out: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for one in contents.left_out:
        noun = {"everything": "recording", "pictures": "picture", "video": "video"}[one.what]
        left_out[one.participant, one.consent][noun] += one.faces if one.what == "pictures" else 1
    most = (
        Shareable.VIDEO
        if choices.videos
        else Shareable.PICTURES
        if choices.pictures or choices.depth
        else Shareable.ANNOTATIONS
    )
    shared = {
        part["id"]: int(min(most, Shareable.under(part["consent"]))) for part in contents.parts.values()
    }
    return {
        "total": tally["total"],
        "withheld": facts["withheld"],
        "open_assignments": facts["open_assignments"],
        "fingerprint": fingerprint,
        "left_out": [
            [*who, " and ".join(counted(count, noun) for noun, count in own.items())]
            for who, own in sorted(left_out.items())
        ],
        "shared": shared if choices.sharing else {},
    }


def write_archive(
    snapshot: Snapshot, choices: Choices, allowed: dict[str, Shareable], target: Path, progress: Progress
) -> dict[str, Any]:
    """Write the zip whole or not at all, and say what it holds."""
    facts = snapshot.facts
    gathering = 0.1 if choices.pictures or choices.videos or choices.tracks else 0.5
    with (
        # Beside the zip, because the system's temporary folder is no place for patients' data.
        tempfile.TemporaryFile(dir=target.parent) as spool,
        tempfile.TemporaryFile(dir=target.parent) as listing,
        replacing(target) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        contents, sink = Contents(snapshot, choices, allowed, spool), ManifestSink(archive, listing)
        contents.gather(lambda share: progress(gathering * share))
        if not contents.parts:
            raise BadInput(
                NOBODY_CONSENTS
                if contents.left_out
                else f"“{facts['study']}” has no submitted work to export yet."
            )
        _write_annotations(contents, sink)
        write_media(contents, sink, lambda share: progress(2 * gathering + (1 - 2 * gathering) * share))
        tally = contents.tally.to_json()
        sink.put("README.txt", _readme(contents, sink, tally))
        about = {name: facts.get(name) for name in ("study", "release", "taken_at", "synthetic")}
        fingerprint = sink.finish(about | asdict(choices) | {"counts": tally["total"]})
    return _summary(contents, tally, fingerprint)
