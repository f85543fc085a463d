"""ELAN's annotation files: any version is read, and 3.0 is written."""

import mimetypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from math import ceil
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import NDArray

from annotator.core.errors import BadInput
from annotator.core.intervals import LABELS, Interval
from annotator.formats.documents import Element, reading, xml_elements, xml_text
from annotator.formats.marks import (
    CLASS_TIER,
    MAX_BYTES,
    MAX_SECONDS,
    Mark,
    MarkFile,
    Span,
    on_tiers,
    with_classes,
)

ROOT = "ANNOTATION_DOCUMENT"
# The schema demands a date, and a real one would make each export differ.
OPENING = f"""<?xml version="1.0" encoding="UTF-8"?>
<{ROOT} AUTHOR="" DATE="1970-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">"""
# How deeply tiers may divide or refer to one another.
MAX_DEPTH = 20


def read_eaf(path: Path) -> MarkFile:
    with reading(path, MAX_BYTES):
        (root,) = xml_elements(path, ROOT, ROOT)
    tiers = root.findall("TIER")
    if not tiers:
        raise BadInput(f"{path}: has no tiers.")
    if (units := root.xpath("string(HEADER/@TIME_UNITS)")) not in ("", "milliseconds"):
        raise BadInput(f"{path}: its times are in {units[:40]}, and only milliseconds are read.")
    links = root.findall("HEADER/MEDIA_DESCRIPTOR")
    video = next((one for one in links if one.get("MIME_TYPE", "").startswith("video")), None)
    link = video if video is not None else links[0] if links else {}
    # ELAN's clock starts this far into the media.
    origin_s = _seconds(path, link.get("TIME_ORIGIN", "0"))
    slots = {
        slot.get("TIME_SLOT_ID"): origin_s + _seconds(path, slot.get("TIME_VALUE"))
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    spans = _spans(tiers, slots)
    marks, untimed = [], 0
    for tier in tiers:
        name = tier.get("TIER_ID", "")
        for annotation in tier.iterfind("ANNOTATION/*"):
            span = spans.get(annotation.get("ANNOTATION_ID"))
            if span and span[0] > span[1]:
                raise BadInput(
                    f"{path}: on the tier {name!r}, the annotation at {span[0]:g} s ends too early."
                )
            if span and span[0] < span[1]:
                marks.append(Mark(name, annotation.findtext("ANNOTATION_VALUE", "").strip() or name, span))
            else:
                untimed += 1
    return MarkFile(
        path,
        [tier.get("TIER_ID", "") for tier in tiers],
        with_classes(marks),
        media=PurePosixPath(unquote(link.get("MEDIA_URL", "")).replace("\\", "/")).name,
        notes=[f"Annotations with no time or no length are left out: {untimed}."] if untimed else [],
    )


def was_saved_by_elan(path: Path) -> bool:
    """Or by any other program: each lays the opening out in its own way."""
    with path.open("rb") as file:
        return file.read(len(OPENING)) != OPENING.encode()


def _seconds(path: Path, milliseconds: str) -> float:
    try:
        if abs(seconds := float(milliseconds) / 1000) < MAX_SECONDS:
            return seconds
    except ValueError:
        pass
    raise BadInput(f"{path}: {milliseconds[:40]!r} is no time in milliseconds.")


def _spans(tiers: list[Element], slots: dict[str, float]) -> dict[str, Span]:
    """By annotation. As in ELAN, parts with no times of their own share their whole's evenly."""
    aligned = [
        {
            one.get("ANNOTATION_ID"): (one.get("TIME_SLOT_REF1"), one.get("TIME_SLOT_REF2"))
            for one in tier.iterfind("ANNOTATION/ALIGNABLE_ANNOTATION")
        }
        for tier in tiers
    ]
    parts: dict[tuple[int, str], list[str]] = defaultdict(list)
    for number, tier in enumerate(tiers):
        for one in tier.iterfind("ANNOTATION/REF_ANNOTATION"):
            parts[number, one.get("ANNOTATION_REF")].append(one.get("ANNOTATION_ID"))
    spans: dict[str, Span] = {}
    for _ in range(MAX_DEPTH):
        known = len(spans)
        for annotations in aligned:
            _fill_slots(dict(annotations.values()), slots)
            spans.update(
                (name, (slots[start], slots[end]))
                for name, (start, end) in annotations.items()
                if start in slots and end in slots
            )
        for (_, whole), names in parts.items():
            if whole in spans and names[0] not in spans:
                edges = np.linspace(*spans[whole], len(names) + 1).tolist()
                spans.update(zip(names, pairwise(edges), strict=True))
        if len(spans) == known:
            break
    return spans


def _fill_slots(following: dict[str, str], slots: dict[str, float]) -> None:
    for start in [slot for slot in following if slot in slots]:
        chain = [start, following.pop(start)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if len(chain) > 2 and chain[-1] in slots:
            slots.update(
                zip(chain, np.linspace(slots[start], slots[chain[-1]], len(chain)).tolist(), strict=True)
            )


def eaf_text(intervals: Iterable[Interval], times_s: NDArray[np.float64], media: str = "") -> str:
    """media: the video's path from the folder of the file, with forward slashes."""
    tiers = on_tiers(intervals, times_s)
    # Rounded up, so that ELAN shows an event's first frame at its start, and not the frame before.
    edges = [ceil(round(1000 * edge, 3)) for marks in tiers.values() for span, _ in marks for edge in span]
    # Each edge has a slot of its own, or ELAN would move two annotations together.
    slots = (np.argsort(np.argsort(edges, kind="stable")) + 1).tolist()
    lines = [OPENING, '<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">']
    if media:
        url = quote(media if media.startswith("../") else f"./{media}")
        kind = mimetypes.MimeTypes().guess_type(url)[0] or "video/*"
        lines.append(f'  <MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="{kind}" RELATIVE_MEDIA_URL="{url}"/>')
    # ELAN numbers the annotations that a person adds from here.
    lines += [
        f'  <PROPERTY NAME="lastUsedAnnotationId">{len(edges) // 2}</PROPERTY>',
        "</HEADER>",
        "<TIME_ORDER>",
    ]
    lines += (
        f'  <TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{edge}"/>'
        for slot, edge in enumerate(sorted(edges), start=1)
    )
    lines.append("</TIME_ORDER>")
    vocabularies = {"eyebrows": dict.fromkeys(LABELS)}
    numbers = count()
    for name, marks in tiers.items():
        kind = "classes" if name == CLASS_TIER else "eyebrows"
        vocabulary = vocabularies.setdefault(kind, dict.fromkeys("ABCDENX"))
        lines.append(f'<TIER LINGUISTIC_TYPE_REF="{kind}" TIER_ID="{name}">')
        for (_, text), k in zip(marks, numbers, strict=False):
            vocabulary[text] = None
            lines.append(
                f'  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{k + 1}" '
                f'CVE_REF="{kind}{list(vocabulary).index(text)}" '
                f'TIME_SLOT_REF1="ts{slots[2 * k]}" TIME_SLOT_REF2="ts{slots[2 * k + 1]}">'
                f"<ANNOTATION_VALUE>{xml_text(text)}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        lines.append("</TIER>")
    return "\n".join([*lines, *_vocabularies(vocabularies), f"</{ROOT}>\n"])


def _vocabularies(vocabularies: dict[str, dict[str, None]]) -> Iterator[str]:
    for kind in vocabularies:
        yield (
            f'<LINGUISTIC_TYPE CONTROLLED_VOCABULARY_REF="{kind}" GRAPHIC_REFERENCES="false" '
            f'LINGUISTIC_TYPE_ID="{kind}" TIME_ALIGNABLE="true"/>'
        )
    yield '<LANGUAGE LANG_ID="eng" LANG_LABEL="English (eng)"/>'
    for kind, texts in vocabularies.items():
        yield f'<CONTROLLED_VOCABULARY CV_ID="{kind}">'
        for number, text in enumerate(texts):
            value = f'<CVE_VALUE LANG_REF="eng">{xml_text(text)}</CVE_VALUE>'
            yield f'  <CV_ENTRY_ML CVE_ID="{kind}{number}">{value}</CV_ENTRY_ML>'
        yield "</CONTROLLED_VOCABULARY>"
