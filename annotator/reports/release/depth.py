"""An export's depth: the gold faces in millimetres, and their depth pictures."""

import tempfile
from collections.abc import Iterator
from itertools import groupby

from annotator.access.releases import Shareable
from annotator.core.checksums import sha256_of
from annotator.core.scheme import POINT_COUNT
from annotator.formats.face_points import FILING, filing_of
from annotator.formats.manifest import ManifestSink
from annotator.formats.spool import Spool
from annotator.formats.tables import EXCEL_ENCODING, write_csv
from annotator.reports.release.contents import Contents

TABLE = "landmarks_3d.csv"
HEADER = (
    *FILING,
    "frame",
    "depth_unit_mm",
    *(f"{axis}{point}_mm" for point in range(POINT_COUNT) for axis in "xyz"),
)


def write_depth(contents: Contents, sink: ManifestSink) -> Iterator[None]:
    """Depth shows a face as a picture does, and needs the same consent."""
    from annotator.vision.depth.store import DepthStore, png_of

    with tempfile.TemporaryFile(dir=contents.snapshot.study.folder) as file:
        rows = Spool(file)
        for code, faces in groupby(contents.faces(gold=True), lambda face: face.recording):
            part = contents.parts[code]
            if not part["has_depth"]:
                continue
            path = contents.present(part, contents.files(part).depth)
            contents.check(part, path, sha256_of(path))
            store = DepthStore(path)
            for face in faces:
                if surface := store.surface(face.frame_index or 0):
                    points = surface.points_mm(face.points).round(2).ravel().tolist()
                    cells = [None if number != number else number for number in points]
                    rows.add(TABLE, [*filing_of(face), face.frame_index, float(store.rig.unit_mm), *cells])
                    if contents.may_hold(part, Shareable.PICTURES):
                        with sink.open(f"depth/{code}_{face.frame_index:06}.png") as picture:
                            picture.write(png_of(surface.aligned()))
                yield
        if TABLE in rows:
            with sink.text(TABLE, EXCEL_ENCODING) as stream:
                write_csv(stream, HEADER, rows.read(TABLE))
