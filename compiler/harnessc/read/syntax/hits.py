"""Places in a file that is searched, and not parsed whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harnessc_ir import Location
from harnessc_ir.diagnostics import Cursor


class Hit(NamedTuple):
    offset: int
    excerpt: str  # Tells this hit from others. It may be a credential, so it is never shown.
    message: str


def as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def located(path: str, text: str, hits: Iterable[Hit], per_line: int = 5) -> Iterator[tuple[Hit, Location, str]]:
    """Each hit with its place and the text of its line. Past `per_line`, a line's hits would add nothing."""
    cursor, end, line, count = Cursor(text, Location(path)), -1, "", 0
    for hit in sorted(hits):
        location = cursor.at(hit.offset)
        if hit.offset > end:
            end = text.find("\n", hit.offset) % (len(text) + 1)
            line, count = text[hit.offset - location.column + 1 : end], 0
        if (count := count + 1) <= per_line:
            yield hit, location, line
