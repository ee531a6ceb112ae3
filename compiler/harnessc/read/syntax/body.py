"""A body as typed parts, with its directives carried out."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.syntax.markdown import covers, outline
from harnessc.read.syntax.mentions import asset_mentions, tool_mentions
from harnessc.read.syntax.placeholders import BodyContext, Mark, marks, within_limit, within_shell
from harnessc.read.tree import inside
from harnessc_ir import Body, Location, Part, PartKind, Reference
from harnessc_ir.diagnostics import Cursor
from harnessc_targets import TARGETS

_DIRECTIVE = re.compile(r"<!-- {0,9}harnessc: ?(\w*+)([^\n>]{0,1000}?)-->[ \t]*+(\n|\Z)?", re.IGNORECASE)
_PROGRAM_TEXT = re.compile(r"awk|sed|print|[={]")


@dataclass
class _Result:
    parts: list[Part] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    size: int = 0
    marks: int = 0

    def counted(self, found: Iterable[Mark], start: Location) -> list[Mark]:
        taken = within_limit(found, start, self.marks)
        self.marks += len(taken)
        return taken


def read_body(reading: BodyContext, text: str, start: Location) -> tuple[Body, tuple[Reference, ...]]:
    """Raises PackError for a directive that cannot be followed."""
    result = _Result()
    _read(reading, text, start, (), (start.path,), result)
    parts = tuple(result.parts)
    return reading.syntax.respelt(parts) if reading.syntax else parts, tuple(result.references)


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
    reading: BodyContext, text: str, start: Location, outer: tuple[str, ...], files: tuple[str, ...], result: _Result
) -> None:
    directives = result.counted(_directives(text, start), start)
    prose = _without(directives, text)
    tools = (Mark(first, last, PartKind.TOOL, name) for first, last, name in tool_mentions(prose))
    names = () if reading.is_prose else chain(_mentions(reading, prose, start, result), tools)
    placeholders = marks(reading, prose, start)
    placeholders = reading.syntax.marks(placeholders, prose) if reading.syntax else placeholders
    others = result.counted(chain(names, placeholders), start)
    # A directive ends a fence that is open in a list, so no shell fence may swallow one.
    others = [mark for mark in others if text.startswith(prose[mark.start : mark.end], mark.start)]
    # Of two that start together the longer wins, so that a link to `TodoWrite.md` is a link.
    found = sorted([*directives, *others], key=lambda mark: (mark.start, -mark.end, mark.kind))
    cursor, done, only = Cursor(text, start), 0, outer
    open_block: Location | None = None
    digits: dict[int, Part] = {}
    for index, mark in enumerate(found):
        if mark.start < done:
            continue
        if mark.start > done:
            result.parts.append(Part(PartKind.TEXT, text[done : mark.start], cursor.at(done), only=only))
        location, done = cursor.at(mark.start), mark.end
        verb, _, argument = mark.value.partition(" ")
        if mark.kind is not PartKind.TEXT:
            covered = found[index + 1 : bisect_left(found, mark.end, key=lambda each: each.start)]
            inner = tuple(_command(mark, covered, cursor, only)) if mark.kind is PartKind.SHELL else ()
            result.parts.append(Part(mark.kind, text[mark.start : mark.end], location, mark.value, only, inner))
            if mark.kind is PartKind.ARGUMENT and mark.end - mark.start == 2:
                digits[mark.start] = result.parts[-1]
        elif verb == "include":
            _include(reading, argument, location, only, files, result)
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
    _lint(reading, prose, digits, start)


_MISPLACED = {"only": "an `only` block cannot be inside another", "end": "there is no `only` block to end"}


def _mentions(reading: BodyContext, text: str, start: Location, result: _Result) -> Iterator[Mark]:
    """A mention that is surely meant as an asset of a certain kind is a reference too."""
    cursor = Cursor(text, start)
    for first, last, kind, is_certain in sorted(within_limit(asset_mentions(text, reading.plugin_names), start)):
        if kind and is_certain:
            result.references.append(Reference(kind, text[first:last], cursor.at(first)))
        yield Mark(first, last, PartKind.MENTION, f"{kind}:{text[first:last]}" if kind else "")


def _command(shell: Mark, covered: Iterable[Mark], cursor: Cursor, only: tuple[str, ...]) -> Iterator[Part]:
    """A shell mark's command, cut at its placeholders."""
    text = cursor.text
    done = text.index(shell.value, shell.start)
    end = done + len(shell.value)
    for mark in within_shell(covered):
        if mark.start > done:
            yield Part(PartKind.TEXT, text[done : mark.start], cursor.at(done), only=only)
        if mark.start >= done:
            yield Part(mark.kind, text[mark.start : mark.end], cursor.at(mark.start), mark.value, only)
            done = mark.end
    if done < end:
        yield Part(PartKind.TEXT, text[done:end], cursor.at(done), only=only)


def _directives(text: str, start: Location) -> Iterator[Mark]:
    """A directive is a mark of kind TEXT that covers its whole line."""
    found = within_limit(_DIRECTIVE.finditer(text), start) if "!" in text else []
    code = outline(text, (match.start() for match in found), start)
    for match in found:
        if code.in_fence(match.start()) or covers(code.examples, match.start()):
            continue
        line_start = text.rfind("\n", 0, match.start()) + 1
        if match[3] is not None and not text[line_start : match.start()].strip():
            yield Mark(line_start, match.end(), PartKind.TEXT, f"{match[1].lower()} {match[2].strip()}")
        elif not code.in_code(match.start()):
            location = start.after(text, match.start())
            raise codes.INVALID_DIRECTIVE.refusal(location, "a directive must be on a line of its own")


def _without(directives: Sequence[Mark], text: str) -> str:
    """The text without these lines. Each becomes spaces at the end of the line above, so that no offset moves."""
    pieces, done = [], 0
    for mark in directives:
        first, last = max(mark.start - 1, 0), mark.end - text.endswith("\n", 0, mark.end)
        pieces += [text[done:first], " " * (last - first)]
        done = last
    return "".join([*pieces, text[done:]])


def _include(
    reading: BodyContext, written: str, at: Location, only: tuple[str, ...], files: tuple[str, ...], result: _Result
) -> None:
    path = inside("", written)
    if path is None:
        raise codes.OUTSIDE_PACK.refusal(at, f"the include '{written}' leads out of the pack")
    # In a project, the partials lie beside the assets, in `.claude/`.
    if files[0].startswith(".claude/") and reading.tree.has(f".claude/{path}"):
        path = f".claude/{path}"
    if not reading.tree.has(path):
        raise codes.INVALID_DIRECTIVE.refusal(at, f"the pack has no '{written}'", "the path starts at its root")
    if path in files:
        raise codes.INVALID_DIRECTIVE.refusal(at, f"the includes form a cycle: {' -> '.join([*files, path])}")
    if len(files) > limits.DEPTH:
        raise codes.OVER_LIMIT.refusal(at, f"includes nest more than {limits.DEPTH} deep")
    text = reading.tree.text(path, limits.MARKDOWN_BYTES)
    reading.tree.included.add(path)
    # An include counts for more than its text, or a tree of tiny ones would take long to reach the limit.
    result.size += len(text) + 1_000
    if result.size > limits.MARKDOWN_BYTES:
        message = f"the includes add more than the limit of {limits.size_in_words(limits.MARKDOWN_BYTES)}"
        raise codes.OVER_LIMIT.refusal(at, message)
    _read(
        reading, text if text.endswith("\n") or not text else text + "\n", Location(path), only, (*files, path), result
    )


def _lint(reading: BodyContext, text: str, digits: dict[int, Part], start: Location) -> None:
    spans = outline(text, digits, start).spans
    for offset, part in digits.items():
        before = text[max(offset - 40, 0) : offset].rpartition("`")[2]
        if covers(spans, offset) and (not reading.hinted_arguments or _PROGRAM_TEXT.search(before)):
            message = f"'${part.value}' in inline code is replaced by an argument"
            hint = f"write \\${part.value} to keep it"
            reading.tree.report(codes.AMBIGUOUS_ARGUMENT.at(part.location, message, hint))
