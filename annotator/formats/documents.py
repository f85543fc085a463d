"""JSON and XML files from elsewhere, read within limits, and text that is safe inside XML."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape

from lxml import etree

from annotator.core.errors import BadInput

MB = 1024**2
MAX_STREAMED_BYTES = 2048 * MB
MAX_LOADED_BYTES = 256 * MB
MAX_ITEM_BYTES = 16 * MB
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
BETWEEN_ITEMS = re.compile(r"[\s,]*")
# lxml's element class is private, and it ships no types.
Element = Any


def xml_text(text: str) -> str:
    """For an element or a double-quoted attribute. Characters that XML cannot hold become U+FFFD."""
    return escape(NOT_IN_XML.sub("\ufffd", text), {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})


def check_size(path: Path, size_bytes: int, limit_bytes: int) -> None:
    if size_bytes > limit_bytes:
        raise BadInput(f"{path}: holds more than {limit_bytes // MB} MB, the limit for such a file.")


@contextmanager
def reading(path: Path, limit_bytes: int) -> Iterator[None]:
    """Checks the size, and turns each way in which a file can be unreadable into one line."""
    try:
        check_size(path, path.stat().st_size, limit_bytes)
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot be read ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text.") from None
    except RecursionError:
        raise BadInput(f"{path}: its JSON is nested too deeply.") from None
    except etree.XMLSyntaxError as error:
        raise BadInput(f"{path}: broken or cut-off XML ({' '.join(error.msg.split())[:200]}).") from None
    except ValueError as error:
        raise BadInput(f"{path}: broken or cut-off JSON ({str(error)[:200]}).") from None


def load_json(path: Path) -> Any:
    with reading(path, MAX_ITEM_BYTES):
        return json.loads(path.read_text("utf-8-sig"))


class _JsonStream:
    """Hands the json module one value at a time, so that a long list is never in memory."""

    decode = json.JSONDecoder().raw_decode

    def __init__(self, stream: IO[str]) -> None:
        self.stream, self.text, self.at = stream, "", 0

    def _read_more(self) -> bool:
        more = self.stream.read(MB)
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def next_sign(self) -> str:
        """Empty at the end of the file."""
        while True:
            self.at = BETWEEN_ITEMS.match(self.text, self.at).end()  # type: ignore[union-attr]
            # With this much ahead, a bare number is never cut in two.
            if len(self.text) - self.at > 1000 or not self._read_more():
                return self.text[self.at : self.at + 1]

    def skip(self, sign: str) -> bool:
        is_there = self.next_sign() == sign
        self.at += is_there
        return is_there

    def value(self) -> Any:
        self.next_sign()
        while True:
            try:
                value, self.at = self.decode(self.text, self.at)
                return value
            except json.JSONDecodeError as error:
                near = self.text[max(0, error.pos - 30) : error.pos + 10]
                if len(self.text) - self.at > MAX_ITEM_BYTES or not self._read_more():
                    raise ValueError(f"{error.msg.removesuffix(' at')} near {near!r}") from None

    def items(self) -> Iterator[Any]:
        """Of a list. Any other value counts as a list of one."""
        if not self.skip("["):
            yield self.value()
            return
        while not self.skip("]"):
            yield self.value()


@contextmanager
def _json_stream(path: Path) -> Iterator[_JsonStream]:
    with reading(path, MAX_STREAMED_BYTES), path.open(encoding="utf-8-sig") as file:
        yield (stream := _JsonStream(file))
        if stream.next_sign():
            raise ValueError("there is more after its end")


def json_items(path: Path) -> Iterator[Any]:
    with _json_stream(path) as stream:
        yield from stream.items()


def json_members(path: Path) -> Iterator[tuple[str, Any]]:
    """The items of each list in a JSON object, with the name of that list."""
    with _json_stream(path) as stream:
        if not stream.skip("{"):
            raise ValueError("it should start with {")
        while not stream.skip("}"):
            name = stream.value()
            if not stream.skip(":"):
                raise ValueError(f"a colon should follow {name!r:.40}")
            yield from ((name, item) for item in stream.items())


def write_json_list(stream: IO[str], items: Iterable[str]) -> None:
    stream.write("[")
    for number, item in enumerate(items):
        stream.write((",\n" if number else "\n") + item)
    stream.write("\n]")


def parse_xml(stream: Any, **events: Any) -> Any:
    return etree.iterparse(stream, resolve_entities=False, load_dtd=False, no_network=True, **events)


class _Prolog:
    """A parser's target that stops it at the DOCTYPE, before any entity, or else at the first element."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def doctype(self, *_: Any) -> None:
        # Entities are declared there, and libxml2 expands them in attributes whatever it is told.
        raise BadInput(f"{self.path}: has a DOCTYPE, which is not read. Such a file needs none.")

    def start(self, tag: str, *_: Any) -> None:
        raise _RootReached(tag)

    def close(self) -> None:
        pass


class _RootReached(Exception):
    pass


def root_tag(path: Path, stream: IO[bytes]) -> str:
    """Of XML that has no DOCTYPE. The stream is the file, or a part of it."""
    parser = etree.XMLParser(target=_Prolog(path), resolve_entities=False, no_network=True)
    try:
        while block := stream.read(4096):
            parser.feed(block)
        parser.close()
    except _RootReached as root:
        return str(root)
    return ""


def xml_root(path: Path) -> str:
    with reading(path, MAX_STREAMED_BYTES), path.open("rb") as stream:
        return root_tag(path, stream)


def xml_elements(path: Path, root: str, *tags: str) -> Iterator[Element]:
    """Each element with one of the tags, once it is complete. Clear it to keep memory flat."""
    if xml_root(path) != root:
        raise BadInput(f"{path}: its outermost element is not <{root}>.")
    with reading(path, MAX_STREAMED_BYTES), path.open("rb") as stream:
        for _, element in parse_xml(stream, tag=tags, remove_blank_text=True, remove_comments=True):
            yield element


def attributes(path: str) -> Callable[[Element], list[str]]:
    """Fetches one attribute of all children in a single call, which is far quicker than a loop."""
    return etree.XPath(path, smart_strings=False, regexp=False)
