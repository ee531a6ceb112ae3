"""Instructions cut into passages, so that a text is known again in a file that was copied and then changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

_HEADER = re.compile(r"\A\s*+---[ \t]*+\n(?=[\w-]++:)(?:[^\n]*+\n)*?---[ \t]*+(?:\n|\Z)")
_HEADING = re.compile(r"(#{1,6})(?:\s|$)")
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_ITEM = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s")
_A_PATH = re.compile(r"@\S++|`[^`\s]++`(?: \([\w ]++\))?")  # An import, as it is written or as it is sent.
_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?]) ")
# What a copy changes to suit its place: the file's own name, the way to a linked file, and the mark of a list.
_OF_THE_PLACE = re.compile(
    r"\b(?:AGENTS|CLAUDE|GEMINI|QWEN|copilot-instructions)\.md|(?<=[(@])(?:\.\.?/)++|^[ \t]*+[-*+](?=\s)", re.MULTILINE
)
# A rule across the page, and the sentence with which `/init` opens a file.
_SAYS_NOTHING = re.compile(r"[-*_= ]*+|This file provides guidance to .{0,100} when working with .{0,30}repository\.")
_TELLING = 40  # A shorter passage, such as `- main`, may mean something else below another heading.

Key = tuple[str, str]  # A sentence, after its heading or after the sentence before it.


class Passage(NamedTuple):
    """A heading, a block of code, a table, an item of a list, or lines that end with a sentence."""

    start: int
    end: int  # After the blank lines that follow it.
    text: str
    level: int  # Of a heading; else 0.
    heading: str  # The one that it stands below, unless that is the title.
    sentences: tuple[str, ...]  # Empty if it tells the model nothing.

    @property
    def is_comment(self) -> bool:
        return _is_comment(self.text)

    @property
    def leads_on(self) -> bool:
        return self.text.rstrip("*_ \n").endswith(":")


class Heard:
    """What a model has been told."""

    def __init__(self, texts: Iterable[str] = (), before: "Heard | None" = None) -> None:
        self._own = set[Key]()
        self._all: list[set[Key]] = [self._own, *(before._all if before else ())]
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self._own |= _keys(text)

    def _knows(self, key: Key) -> bool:
        return any(key in keys for keys in self._all)

    def _has(self, passage: Passage) -> bool:
        heading = passage.heading if sum(map(len, passage.sentences)) < _TELLING else "*"
        return all(self._knows((heading, sentence)) for sentence in passage.sentences)

    def new_in(self, text: str) -> list[Passage]:
        """A short passage is also known below another heading, where it goes on from the same known sentence."""
        new, known = [], ""
        for passage in passages(text):
            goes_on = known and all(self._knows(key) for key in pairwise((known, *passage.sentences)))
            is_known = goes_on or self._has(passage)
            known = passage.sentences[-1] if is_known and passage.sentences else ""
            new += [] if is_known else [passage]
        return new

    def share_of(self, text: str) -> float:
        """From 0 to 1, by size. A text that says nothing has not been heard."""
        whole = size_of(passage for passage in passages(text) if passage.sentences)
        return 1 - size_of(self.new_in(text)) / whole if whole else 0


def size_of(some: Iterable[Passage]) -> int:
    return sum(len(passage.text.encode()) for passage in some)


def without_header(text: str) -> str:
    """The header's lines are left empty, so that the others keep their numbers."""
    return _HEADER.sub(lambda header: "\n" * header[0].count("\n"), text)


@lru_cache(maxsize=1_024)
def _keys(text: str) -> frozenset[Key]:
    placed = ((at, each) for found in passages(text) for each in found.sentences for at in (found.heading, "*"))
    return frozenset([*placed, *pairwise(each for found in passages(text) for each in found.sentences)])


@lru_cache(maxsize=1_024)
def passages(text: str) -> Sequence[Passage]:
    starts, heading, found = list(_starts(text)), "", []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        own = text[start:end].rstrip()
        words = " ".join(_OF_THE_PLACE.sub("", own).split())
        level = len(marks[1]) if (marks := _HEADING.match(own)) else 0
        if level:
            heading = words.strip("# ").lower() if level > 1 else ""
        is_silent = level or _is_comment(own) or _SAYS_NOTHING.fullmatch(words)
        sentences = () if is_silent else tuple(_BETWEEN_SENTENCES.split(words))
        found.append(Passage(start, end, own, level, heading, sentences))
    if not any(each.sentences for each in found) and sum(bool(each.level) for each in found) > 1:
        # An outline, such as the template of a pull request, says what it has to say in its headings.
        return [each._replace(level=0, sentences=(each.text,)) if each.level else each for each in found]
    return found


def _is_comment(text: str) -> bool:
    return text.startswith("<!--") and text.find("-->") == len(text) - len("-->")


def _starts(text: str) -> Iterator[int]:
    """Goes by lines and not through the Markdown parser, as a wrong cut only makes a passage longer or shorter."""
    offset, fence, in_comment, in_item, has_ended = 0, "", False, False, True
    for line in text.split("\n"):
        start, offset, words = offset, offset + len(line) + 1, line.strip()
        if fence:
            has_ended = words.startswith(fence) and not words.strip(fence[0])
            fence = "" if has_ended else fence
        elif in_comment:
            in_comment, has_ended = "-->" not in line, True
        elif not words:
            has_ended = True
        else:
            opening, is_item, is_heading = _FENCE.match(line), bool(_ITEM.match(line)), bool(_HEADING.match(line))
            is_comment = line.startswith("<!--")
            if not (in_item and line[0].isspace()) and (has_ended or opening or is_item or is_heading or is_comment):
                in_item = is_item
                yield start
            fence, in_comment = opening[1] if opening else "", is_comment and "-->" not in line
            has_ended = is_heading or is_comment or words.endswith((".", "!", "?")) or bool(_A_PATH.fullmatch(words))


def in_their_setting(whole: Sequence[Passage], chosen: Iterable[Passage]) -> list[Passage]:
    """The chosen passages, with the headings above them, the lines that lead to them, and what they lead to."""
    starts, is_announced = {passage.start for passage in chosen}, False
    for before, passage in pairwise(whole):
        continues_list = is_announced and _ITEM.match(before.text) and _ITEM.match(passage.text)
        is_announced = bool(passage.sentences and (continues_list or (before.start in starts and before.leads_on)))
        starts |= {passage.start} if is_announced else set()
    kept: list[Passage] = []
    open_level, is_led_to = 0, False  # Going upward: the level below which something is kept, and whether a list is.
    for passage in reversed(whole):
        if passage.level:
            is_kept, is_led_to = passage.level < open_level, False
            open_level = min(open_level, passage.level)
        else:
            is_kept = passage.start in starts or (is_led_to and passage.leads_on)
            is_led_to = is_kept or (is_led_to and bool(_ITEM.match(passage.text)))
            open_level = 7 if is_kept else open_level
        kept += [passage] * is_kept
    return kept[::-1]
