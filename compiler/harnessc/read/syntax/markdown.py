"""What Markdown makes of some places in a text. The parser is slow to import and to run, so it gets only an excerpt."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from harnessc.diagnostics import codes, limits
from harnessc.memo import remembered
from harnessc_ir import Location

# An unindented line below a blank one closes every paragraph, list and quote. Only a fence can stay open past it.
_SECTION_END = re.compile(r"\n[ \t]*+\n(?=[^ \t\n])")

Span = tuple[int, int]
Range = tuple[str, int, int, str]  # A field of Outline, a start, an end, and a link's destination.


class Outline(NamedTuple):
    """It is complete only in the blocks that were asked about."""

    fences: Sequence[Span] = ()  # From the opening run to the end of the closing one.
    deep_fences: Sequence[Span] = ()  # Indented too far for CommonMark, but meant as fences all the same.
    examples: Sequence[Span] = ()  # Indented code.
    insets: Sequence[Span] = ()  # Indented code in a list item or below an HTML tag, where people indent for looks.
    spans: Sequence[Span] = ()
    links: Sequence[tuple[Span, str]] = ()  # Where a destination is written, and what its escapes and entities mean.

    def in_fence(self, offset: int) -> bool:
        return covers(self.fences, offset) or covers(self.deep_fences, offset)

    def in_code(self, offset: int) -> bool:
        return self.in_fence(offset) or any(covers(spans, offset) for spans in (self.examples, self.insets, self.spans))


def covers(spans: Sequence[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]


def outline(text: str, offsets: Iterable[int], start: Location) -> Outline:
    """The code and links around the offsets. Raises PackError for a text that would take too long."""
    asked = sorted(offsets)
    if not asked:
        return Outline()
    sections = list(_sections(text, asked))
    in_text = [first for first, _ in sections]
    in_excerpt = [0, *accumulate(last - first for first, last in sections[:-1])]
    excerpt = "".join(text[first:last] for first, last in sections)
    ranges = _parsed(excerpt, [_moved(offset, in_text, in_excerpt) for offset in asked])
    if ranges is None:
        message = f"the Markdown nests more than {limits.DEPTH} deep, "
        message += f"or takes more than {limits.MARKDOWN_STEPS:,} steps to parse"
        raise codes.OVER_LIMIT.refusal(start, message, "split the file")
    code: dict[str, list[Span]] = {}
    links = []
    for field, first, last, destination in ranges:
        span = _moved(first, in_excerpt, in_text), _moved(last - 1, in_excerpt, in_text) + 1
        if field == "links":
            links.append((span, destination))
        else:
            code.setdefault(field, []).append(span)
    return Outline(**code, links=links)


def _sections(text: str, asked: Sequence[int]) -> Iterator[Span]:
    """Those that hold an offset, and those before them that could open or close a fence."""
    for first, last in pairwise(chain([0], (end.end() for end in _SECTION_END.finditer(text)), [len(text)])):
        if first > asked[-1]:
            return
        section = text[first:last]
        if asked[bisect_left(asked, first)] < last or "```" in section or "~~~" in section:
            yield first, last


def _moved(offset: int, old_starts: Sequence[int], new_starts: Sequence[int]) -> int:
    index = bisect_right(old_starts, offset) - 1
    return offset - old_starts[index] + new_starts[index]


@remembered
def _parsed(text: str, asked: list[int]) -> list[Range] | None:
    from harnessc.read.syntax.commonmark import ranges

    return ranges(text, asked, limits.MARKDOWN_STEPS)
