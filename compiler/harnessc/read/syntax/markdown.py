"""Where Markdown is code. A full parser gives no offsets for inline text and is a hundred times slower."""

import re
from bisect import bisect_right
from functools import cached_property

_FENCE_RUN = re.compile(r"```+|~~~+")
_CONTAINERS = re.compile(r"(?:[ \t>]|[-*+] |\d{1,9}[.)] )*+")
_BACKTICKS = re.compile(r"`+")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t>]*+(?:#{1,6} [^\n]*+|(?=\n|[-*+|] |\d{1,9}[.)] ))")

Span = tuple[int, int]


class CodeMap:
    def __init__(self, text: str) -> None:
        self.text = text
        self._breaks_by_gap: dict[int, list[int]] = {}
        self._spans_by_paragraph: dict[Span, list[Span]] = {}

    @cached_property
    def fences(self) -> list[Span]:
        """Each fenced block, from its opening run to the end of its closing one."""
        text, fences = self.text, []
        marker, margin, start, line_end = "", "", 0, 0
        for run in (_FENCE_RUN if "~~~" in text else re.compile("```+")).finditer(text):
            if run.start() < line_end:
                continue
            line_start = text.rfind("\n", 0, run.start()) + 1
            line_end = text.find("\n", run.end()) % (len(text) + 1)
            before, rest = text[line_start : run.start()], text[run.end() : line_end]
            if not _CONTAINERS.fullmatch(before):
                continue
            if not marker and not (run[0][0] == "`" and "`" in rest):
                marker, margin, start = run[0], before, run.start()
            elif marker and run[0].startswith(marker) and not rest.strip() and _is_same_block(margin, before):
                fences.append((start, run.end()))
                marker = ""
        return [*fences, (start, len(text))] if marker else fences

    def in_fence(self, offset: int) -> bool:
        return _covers(self.fences, offset)

    def in_span(self, offset: int) -> bool:
        """Whether an offset outside the fences is in inline code."""
        breaks = self._breaks(bisect_right(self.fences, (offset, len(self.text))))
        index = bisect_right(breaks, offset)
        if not 0 < index < len(breaks):
            return False
        paragraph = breaks[index - 1], breaks[index]
        if paragraph not in self._spans_by_paragraph:
            self._spans_by_paragraph[paragraph] = self._spans(*paragraph)
        return _covers(self._spans_by_paragraph[paragraph], offset)

    def _breaks(self, gap: int) -> list[int]:
        """Where the paragraphs between two fences start and end."""
        if gap not in self._breaks_by_gap:
            start = self.fences[gap - 1][1] if gap else 0
            end = self.fences[gap][0] if gap < len(self.fences) else len(self.text)
            found = _PARAGRAPH_BREAK.finditer("\n" + self.text[start:end])
            self._breaks_by_gap[gap] = [start, *(start + max(e - 1, 0) for match in found for e in match.span()), end]
        return self._breaks_by_gap[gap]

    def in_code(self, offset: int) -> bool:
        return self.in_fence(offset) or self.in_span(offset)

    def _spans(self, start: int, end: int) -> list[Span]:
        runs = [run.span() for run in _BACKTICKS.finditer(self.text, start, end)]
        closer: dict[int, int] = {}
        latest_by_length: dict[int, int] = {}
        for index in reversed(range(len(runs))):
            length = runs[index][1] - runs[index][0]
            is_escaped = self.text[runs[index][0] - 1 : runs[index][0]] == "\\"
            if length - is_escaped in latest_by_length:
                closer[index] = latest_by_length[length - is_escaped]
            latest_by_length[length] = index
        spans, index = [], 0
        while index < len(runs):
            if index in closer:
                spans.append((runs[index][0], runs[closer[index]][1]))
            index = closer.get(index, index) + 1
        return spans


def _is_same_block(opening: str, closing: str) -> bool:
    """Of what stands before two runs on their lines. A fence that is quoted, listed or indented further is content."""
    return not closing.strip(" \t>") and closing.count(">") == opening.count(">") and len(closing) < len(opening) + 4


def _covers(spans: list[Span], offset: int) -> bool:
    index = bisect_right(spans, offset, key=lambda span: span[0])
    return index > 0 and offset < spans[index - 1][1]
