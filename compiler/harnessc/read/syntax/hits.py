"""Places in a file that is searched, and not parsed whole."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harnessc_ir import Location


class Hit(NamedTuple):
    offset: int
    excerpt: str  # Tells this hit from others. It may be a credential, so it is never shown.
    message: str


def as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")


def located(path: str, text: str, hits: Iterable[Hit], per_line: int = 5) -> Iterator[tuple[Hit, Location, str]]:
    """Each hit with its place and the text of its line. Past `per_line`, a line's hits would add nothing."""
    number, start, end, line, count = 1, 0, -1, "", 0
    for hit in sorted(hits):
        if hit.offset > end:
            number += text.count("\n", start, hit.offset)
            start, end = text.rfind("\n", 0, hit.offset) + 1, text.find("\n", hit.offset) % (len(text) + 1)
            line, count = text[start:end], 0
        if (count := count + 1) <= per_line:
            yield hit, Location(path, number, hit.offset - start + 1), line
