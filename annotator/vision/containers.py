"""Opens video files, and tells a whole file from a cut-off one.

FFmpeg plays what there is of a cut-off file and reports nothing, so the lengths that the container
declares are compared with the file's own.
"""

import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from uuid import UUID

import av
from av.container import InputContainer
from av.stream import Disposition

from annotator.core.errors import BadInput
from annotator.vision import limits

# Containers that hold their own media. Playlists, concat lists and image patterns name other files.
DEMUXERS = "mov,matroska,avi,asf,mpeg,mpegts,flv,ogg,mxf,dv,mp3,wav,flac,aac,aiff"
CUT_OFF = "the file is cut off or damaged; copy it again from its source"
NOT_MEDIA = "not a video or photo in a supported format"

MATROSKA_SEGMENT, MATROSKA_CLUSTER = 0x18538067, 0x1F43B675
ASF_FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le
HEIF_BRANDS = (b"heic", b"heix", b"mif1")


def open_container(path: Path) -> InputContainer:
    try:
        # An absolute path cannot be taken for a protocol such as "concat:".
        return av.open(
            str(path.absolute()),
            container_options={"format_whitelist": DEMUXERS, "protocol_whitelist": "file"},
            metadata_errors="ignore",
        )
    except av.FFmpegError as error:
        raise BadInput(NOT_MEDIA) from error


def picture_stream(container: InputContainer) -> av.VideoStream:
    """The main video stream, ready to decode."""
    covers = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & covers]
    if not streams:
        raise BadInput("the file has sound but no picture" if container.streams.audio else NOT_MEDIA)
    decodable = [stream for stream in streams if stream.codec_context]
    if not decodable:
        raise BadInput("the video's codec is not supported; save it as H.264")
    stream = max(decodable, key=lambda stream: stream.width * stream.height)
    if stream.width:
        limits.check_size(stream.width, stream.height, limits.MAX_VIDEO_PIXELS)
    stream.codec_context.options = {"max_pixels": str(2 * limits.MAX_VIDEO_PIXELS)}
    # Slice threads would turn off H.264's search for damage.
    stream.thread_type = "FRAME"
    return stream


def check_whole(path: Path) -> None:
    """Refuse a file that ends before its container says it does."""
    with path.open("rb") as file:
        head = file.read(400)
        is_whole: Callable[[BinaryIO, int], bool]
        if head[4:8] == b"ftyp" and head[8:12] in HEIF_BRANDS:
            raise BadInput("HEIC photos are not supported; save it as JPEG")
        if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide"):
            is_whole = _mp4_is_whole
        elif head[:4] == b"RIFF" and head[8:12] == b"AVI ":
            is_whole = _avi_is_whole
        elif head[:4] == b"\x1a\x45\xdf\xa3":
            is_whole = _matroska_is_whole
        elif head[:4] == b"\x30\x26\xb2\x75":
            is_whole = _asf_is_whole
        elif head[:4] == b"FLV\x01":
            is_whole = _flv_is_whole
        elif b"GGG" in (head[::188], head[4::192]):
            is_whole = _transport_stream_is_whole
        else:
            return
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        if not is_whole(file, size):
            raise BadInput(CUT_OFF)


def _mp4_is_whole(file: BinaryIO, size: int) -> bool:
    start, kinds = 0, set()
    while start + 8 <= size:
        file.seek(start)
        length, kind = int.from_bytes(file.read(4)), file.read(4)
        if length == 1:
            length = int.from_bytes(file.read(8))
        kinds.add(kind)
        if start + length > size:
            # Some phones append notes of their own, which are no boxes.
            return kind not in (b"mdat", b"moov", b"moof") and b"moov" in kinds
        if length < 8:
            break
        start += length
    return b"moov" in kinds


def _avi_is_whole(file: BinaryIO, size: int) -> bool:
    # Past a gigabyte, an AVI goes on in further RIFF chunks.
    while file.read(4) == b"RIFF":
        length = int.from_bytes(file.read(4), "little")
        if length == 0xFFFFFFFF:  # written to a pipe
            break
        if file.seek(length, os.SEEK_CUR) > size:
            return False
    return True


def _matroska_is_whole(file: BinaryIO, size: int) -> bool:
    """Walks every block: FFmpeg skips a broken one silently, and browsers record without a total length."""
    end = None
    while file.tell() < (end or size):
        element, length = _ebml_number(file), _ebml_number(file)
        if not element or not length:
            return False
        marker = 1 << length.bit_length() - 1
        length -= marker
        is_open_ended = length == marker - 1
        if not is_open_ended and file.tell() + length > size:
            return False
        if element == MATROSKA_SEGMENT and not is_open_ended:
            end = file.tell() + length
        if element not in (MATROSKA_SEGMENT, MATROSKA_CLUSTER) and not is_open_ended:
            file.seek(length, os.SEEK_CUR)
    return True


def _ebml_number(file: BinaryIO) -> int:
    """A number whose leading zero bits count its further bytes, with its marker bit; 0 if there is none."""
    first = file.read(1)
    return int.from_bytes(first + file.read(8 - first[0].bit_length())) if any(first) else 0


def _flv_is_whole(file: BinaryIO, size: int) -> bool:
    start = int.from_bytes(file.read(9)[5:]) + 4
    while start < size:
        file.seek(start)
        start += int.from_bytes(file.read(4)[1:]) + 15
    return start == size


def _transport_stream_is_whole(file: BinaryIO, size: int) -> bool:
    """There is no total length, but each packet is a G and 187 bytes. Camcorders put 4 more in front."""
    lead = 0 if file.read(400)[::188] == b"GGG" else 4
    step = lead + 188
    file.seek(lead)
    chunks = iter(lambda: file.read(step * 4096), b"")
    return size % step == 0 and not any(chunk[::step].strip(b"G") for chunk in chunks)


def _asf_is_whole(file: BinaryIO, size: int) -> bool:
    header = file.read(1 << 20)
    properties = header.partition(ASF_FILE_PROPERTIES)[2]
    if len(properties) < 80:
        return False
    length, packet_count, flags, packet_size = struct.unpack_from("<24xQ8xQ24xII", properties)
    if flags & 1:  # a broadcast, whose lengths are not filled in
        return True
    if length > size or not 0 < packet_count * packet_size < size:
        return False
    # FFmpeg skips a broken packet silently. Writers start either all packets with a marker, or none.
    first = int.from_bytes(header[16:24], "little") + 50
    marked = set()
    for start in range(first, min(first + packet_count * packet_size, size), packet_size):
        file.seek(start)
        marked.add(file.read(1) == b"\x82")
    return len(marked) == 1
