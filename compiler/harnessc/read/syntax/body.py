"""A body as typed parts, with its directives carried out."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.syntax.markdown import CodeMap
from harnessc.read.syntax.placeholders import BodyContext, Mark, marks, mentions, within_shell
from harnessc.read.tree import inside
from harnessc_ir import Body, Kind, Location, Part, PartKind, Reference
from harnessc_targets import TARGETS

T = TypeVar("T", Mark, tuple[int, Kind, str])

_DIRECTIVE = re.compile(r"<!-- {0,9}harnessc: ?(\w*+)([^\n>]{0,1000}?)-->[ \t]*+(\n|\Z)?", re.IGNORECASE)
_PROGRAM_TEXT = re.compile(r"awk|sed|print|[={]")


@dataclass
class _Result:
    parts: list[Part] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    size: int = 0
    marks: int = 0

    def counted(self, found: Iterable[T], start: Location) -> list[T]:
        """In order. The search stops at the limit."""
        taken = sorted(itertools.islice(found, limits.MARKS + 1 - self.marks))
        self.marks += len(taken)
        if self.marks > limits.MARKS:
            message = f"the text has more than the limit of {limits.MARKS:,} placeholders, links and references"
            raise codes.OVER_LIMIT.refusal(start, message, "put the bulk into a file beside a skill")
        return taken


def read_body(reading: BodyContext, text: str, start: Location) -> tuple[Body, tuple[Reference, ...]]:
    """Raises PackError for a directive that cannot be followed."""
    result = _Result()
    _read(reading, text, start, (), (start.path,), result)
    return tuple(result.parts), tuple(result.references)


def target_names(written: list[str], location: Location) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.lower() for name in written))
    for name in names:
        if name not in TARGETS:
            hint = did_you_mean(name, TARGETS) or f"the targets are {', '.join(TARGETS)}"
            raise codes.INVALID_DIRECTIVE.refusal(location, f"there is no target '{name}'", hint)
    if not names:
        raise codes.INVALID_DIRECTIVE.refusal(location, "no target is named", f"name some of {', '.join(TARGETS)}")
    return names


def _read(
    reading: BodyContext, text: str, start: Location, outer: tuple[str, ...], chain: tuple[str, ...], result: _Result
) -> None:
    code = CodeMap(text)
    cursor = _Cursor(text, start)
    for offset, kind, name in result.counted(mentions(text), start):
        result.references.append(Reference(kind, name, cursor.at(offset)))
    cursor, done, only = _Cursor(text, start), 0, outer
    open_block: Location | None = None
    found = result.counted(itertools.chain(marks(reading, code, start.path), _directives(code, start)), start)
    for index, mark in enumerate(found):
        if mark.start < done:
            continue
        if mark.start > done:
            result.parts.append(Part(PartKind.TEXT, text[done : mark.start], cursor.at(done), only=only))
        location, done = cursor.at(mark.start), mark.end
        verb, _, argument = mark.value.partition(" ")
        if mark.kind is not PartKind.TEXT:
            covered = found[index + 1 : bisect_left(found, (mark.end,))] if mark.kind is PartKind.SHELL else ()
            inner = tuple(
                Part(m.kind, text[m.start : m.end], cursor.at(m.start), m.value, only)
                for m in within_shell(covered, text)
            )
            result.parts.append(Part(mark.kind, text[mark.start : mark.end], location, mark.value, only, inner))
            _lint(reading, code, mark, location)
        elif verb == "include":
            _include(reading, argument, location, only, chain, result)
        elif verb == "only" and not open_block and not outer:
            only, open_block = target_names(argument.replace(",", " ").split(), location), location
        elif verb == "end" and open_block:
            only, open_block = outer, None
        else:
            raise codes.INVALID_DIRECTIVE.refusal(location, _MISPLACED.get(verb, f"there is no directive '{verb}'"))
    if open_block:
        raise codes.INVALID_DIRECTIVE.refusal(open_block, "this block is never closed", "add <!-- harnessc:end -->")
    if done < len(text):
        result.parts.append(Part(PartKind.TEXT, text[done:], cursor.at(done), only=only))


_MISPLACED = {"only": "an `only` block cannot be inside another", "end": "there is no `only` block to end"}


class _Cursor:
    """Locations for rising offsets, in time proportional to the text."""

    def __init__(self, text: str, start: Location) -> None:
        self.text, self.offset, self.location = text, 0, start

    def at(self, offset: int) -> Location:
        self.location = self.location.after(self.text[self.offset : offset], offset - self.offset)
        self.offset = offset
        return self.location


def _directives(code: CodeMap, start: Location) -> Iterator[Mark]:
    """A directive is a mark of kind TEXT that covers its whole line."""
    text = code.text
    for match in _DIRECTIVE.finditer(text) if "<!--" in text else ():
        if code.in_code(match.start()):
            continue
        line_start = text.rfind("\n", 0, match.start()) + 1
        if match[3] is None or text[line_start : match.start()].strip():
            location = start.after(text, match.start())
            raise codes.INVALID_DIRECTIVE.refusal(location, "a directive must be on a line of its own")
        yield Mark(line_start, match.end(), PartKind.TEXT, f"{match[1].lower()} {match[2].strip()}")


def _include(
    reading: BodyContext, written: str, at: Location, only: tuple[str, ...], chain: tuple[str, ...], result: _Result
) -> None:
    path = inside("", written)
    if path is None:
        raise codes.OUTSIDE_PACK.refusal(at, f"the include '{written}' leads out of the pack")
    # In a project, the partials lie beside the assets, in `.claude/`.
    if chain[0].startswith(".claude/") and reading.tree.has(f".claude/{path}"):
        path = f".claude/{path}"
    if not reading.tree.has(path):
        raise codes.INVALID_DIRECTIVE.refusal(at, f"the pack has no '{written}'", "the path starts at its root")
    if path in chain:
        raise codes.INVALID_DIRECTIVE.refusal(at, f"the includes form a cycle: {' -> '.join([*chain, path])}")
    if len(chain) > limits.DEPTH:
        raise codes.OVER_LIMIT.refusal(at, f"includes nest more than {limits.DEPTH} deep")
    text = reading.tree.text(path, limits.MARKDOWN_BYTES)
    reading.tree.included.add(path)
    # An include counts for more than its text, or a tree of tiny ones would take long to reach the limit.
    result.size += len(text) + 1_000
    if result.size > limits.MARKDOWN_BYTES:
        message = f"the includes add more than the limit of {limits.size_in_words(limits.MARKDOWN_BYTES)}"
        raise codes.OVER_LIMIT.refusal(at, message)
    _read(
        reading, text if text.endswith("\n") or not text else text + "\n", Location(path), only, (*chain, path), result
    )


def _lint(reading: BodyContext, code: CodeMap, mark: Mark, location: Location) -> None:
    is_digit = mark.kind is PartKind.ARGUMENT and mark.end - mark.start == 2
    if is_digit and code.in_span(mark.start):
        before = code.text[max(mark.start - 40, 0) : mark.start].rpartition("`")[2]
        if not reading.hinted_arguments or _PROGRAM_TEXT.search(before):
            message = f"'${mark.value}' in inline code is replaced by an argument"
            reading.tree.report(codes.AMBIGUOUS_ARGUMENT.at(location, message, f"write \\${mark.value} to keep it"))
