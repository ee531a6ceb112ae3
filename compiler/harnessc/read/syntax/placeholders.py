"""Finds the placeholders in a body. Each search starts at a literal, which keeps it quick."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from harnessc.diagnostics import codes, limits
from harnessc.read.syntax.imports import imports
from harnessc.read.syntax.links import link_candidates, links
from harnessc.read.syntax.markdown import Span, covers, outline
from harnessc.read.tree import Tree, inside
from harnessc_ir import Body, Kind, Location, PartKind

T = TypeVar("T")

_ARGUMENTS = re.compile(r"\$ARGUMENTS(?:\[(\d{1,3})\]|(?!\w))")
_POSITIONAL = re.compile(r"\$([0-9])(?!\w|[.,][0-9])")
_NAMED = re.compile(r"\$([A-Za-z_]\w*+)")
_VARIABLE = re.compile(r"\$\{CLAUDE_(SKILL_DIR|PROJECT_DIR|SESSION_ID)\}")
_OWN_VARIABLE = re.compile(r"\$\{(?:CLAUDE_PLUGIN_DATA|CLAUDE_EFFORT|user_config\.\w++)\}")
_ROOT = re.compile(r"\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)((?:/[\w.@+-]*[\w@+-])*/?)")
_SHELL = re.compile(r"!(?<!\S!)`([^`\n]++)`")
_SHELL_FENCE = re.compile(r"```!\n")
_AWK_PROGRAM = re.compile(r"awk\b[^'|]{0,99}+'[^']*+'")
_AT_FILE = re.compile(r"@(?<!\S@)([\w./-]*\w)")


class Mark(NamedTuple):
    start: int
    end: int
    kind: PartKind
    value: str = ""


class OwnSyntax(Protocol):
    """The placeholders of another harness."""

    def marks(self, usual: Iterable[Mark], text: str) -> Iterator[Mark]: ...
    def respelt(self, body: Body) -> Body: ...


class BodyContext(NamedTuple):
    """How one asset's text is to be read."""

    tree: Tree
    kind: Kind
    argument_names: Sequence[str] = ()
    hinted_arguments: int = 0
    plugin_names: Collection[str] = ()  # What may stand before the colon in `plugin:name`.
    syntax: OwnSyntax | None = None
    is_prose: bool = False  # A project's instructions, in which only links and imports mean anything.


def within_limit(found: Iterable[T], start: Location, taken: int = 0) -> list[T]:
    """The search stops at the limit, of which `taken` are used up."""
    kept = list(islice(found, limits.TYPED_PARTS + 1 - taken))
    if taken + len(kept) > limits.TYPED_PARTS:
        message = f"the text has more than the limit of {limits.TYPED_PARTS:,} placeholders, links and references"
        raise codes.OVER_LIMIT.refusal(start, message, "put the bulk into a file beside a skill")
    return kept


def marks(reading: BodyContext, text: str, start: Location) -> Iterator[Mark]:
    """Looking for one character is many times as fast as any pattern, and most texts lack these."""
    for link in links(reading.tree, text, within_limit(link_candidates(text), start), start):
        yield Mark(link.start, link.end, PartKind.LINK, link.source)
    if reading.is_prose:
        yield from _imported(reading.tree, text, start)
        return
    if "@" in text and reading.kind is not Kind.AGENT:
        yield from _outside_code(_files(reading.tree, text, posixpath.dirname(start.path)), text, start)
    is_invoked = reading.kind in (Kind.SKILL, Kind.COMMAND)
    shells = _shells(text, start) if "!" in text and is_invoked else []
    yield from shells
    if "$" in text:
        yield from _roots(reading.tree, text)
        if is_invoked:
            yield from _arguments(reading, text, [(shell.start, shell.end) for shell in shells], start)
            yield from (Mark(*match.span(), PartKind[match[1]]) for match in _VARIABLE.finditer(text))
        if reading.kind is not Kind.RULE:
            yield from (Mark(*match.span(), PartKind.VARIABLE) for match in _OWN_VARIABLE.finditer(text))


def within_shell(covered: Iterable[Mark]) -> Iterator[Mark]:
    """The marks that count inside a shell command."""
    for mark in covered:
        if mark.kind is PartKind.PACK_ROOT:
            yield mark._replace(value=mark.value or ".")
        elif mark.kind not in (PartKind.LINK, PartKind.FILE, PartKind.SHELL, PartKind.MENTION, PartKind.TOOL):
            yield mark


def _outside_code(candidates: Iterable[Mark], text: str, start: Location) -> list[Mark]:
    found = within_limit(candidates, start)
    code = outline(text, (mark.start for mark in found), start)
    return [mark for mark in found if not code.in_code(mark.start)]


def _arguments(reading: BodyContext, text: str, commands: Sequence[Span], start: Location) -> Iterator[Mark]:
    found = [
        Mark(*m.span(), PartKind.ARGUMENT, str(int(m[1]))) if m[1] else Mark(*m.span(), PartKind.ARGUMENTS)
        for m in _ARGUMENTS.finditer(text)
    ]
    names = {name: str(index) for index, name in enumerate(reading.argument_names)}
    found += [
        Mark(*m.span(), PartKind.ARGUMENT, names[m[1]]) for m in _NAMED.finditer(text if names else "") if m[1] in names
    ]
    takes_arguments = reading.kind is Kind.COMMAND or reading.hinted_arguments or found
    digits = within_limit((m for m in _POSITIONAL.finditer(text) if takes_arguments or _is_escaped(text, m)), start)
    found += _numbered(digits, text, commands, reading.hinted_arguments, start)
    for mark in found:
        is_escaped = text.endswith("\\", 0, mark.start)
        yield Mark(mark.start - 1, mark.end, PartKind.ESCAPED, text[mark.start : mark.end]) if is_escaped else mark


def _numbered(
    digits: Sequence[re.Match[str]], text: str, commands: Sequence[Span], hinted: int, start: Location
) -> Iterator[Mark]:
    """Which of `$0` to `$9` are arguments. In a fence they belong to the example, and in awk they are fields."""
    code = outline(text, (match.start() for match in digits), start)
    programs = [program.span() for command in commands for program in _AWK_PROGRAM.finditer(text, *command)]
    # Claude Code leaves `$5` alone unless six arguments are given. So a digit that follows no lower one is a price.
    used = {int(match[1]) for match in digits if not code.in_fence(match.start())}
    last = max(1, hinted)
    while last in used:
        last += 1
    for match in digits:
        if covers(commands, match.start()):
            counts = _is_escaped(text, match) or not covers(programs, match.start())
        else:
            counts = not code.in_fence(match.start()) and (_is_escaped(text, match) or int(match[1]) <= last)
        if counts:
            yield Mark(*match.span(), PartKind.ARGUMENT, match[1])


def _is_escaped(text: str, match: re.Match[str]) -> bool:
    return text.endswith("\\", 0, match.start())


def _shells(text: str, start: Location) -> list[Mark]:
    inline = (Mark(*match.span(), PartKind.SHELL, match[1]) for match in _SHELL.finditer(text))
    return sorted([*_outside_code(inline, text, start), *_shell_fences(text, start)])


def _shell_fences(text: str, start: Location) -> Iterator[Mark]:
    openings = [match.start() for match in _SHELL_FENCE.finditer(text)]
    # The last offset is asked about as well, so that the outline reaches the end of every fence.
    for first, last in outline(text, [*openings, len(text) - 1], start).fences if openings else ():
        # In a block quote it is an example. A shell would take the `>` of each line for a redirection.
        is_quoted = ">" in text[text.rfind("\n", 0, first) + 1 : first]
        if text.startswith("```!\n", first) and text.endswith("```", first + 5, last) and not is_quoted:
            yield Mark(first, last, PartKind.SHELL, text[first + 5 : last - 3].strip())


def _roots(tree: Tree, text: str) -> Iterator[Mark]:
    for match in _ROOT.finditer(text):
        steps = match[1].strip("/").split("/")[:64]
        # As much of the path as the pack has: the rest may be a pattern, or a file that a script will make.
        while steps and not tree.exists("/".join(steps)):
            steps.pop()
        path = "/".join(steps)
        # Claude Code fills in the one with braces wherever it stands, and the text may go on from there in any way.
        is_used = text.startswith('"/', match.end()) or text.endswith(("=", '="'), 0, match.start())
        whole = "." if not match[1].strip("/") and (is_used or match[0].startswith("${")) else ""
        yield Mark(match.start(), match.start(1) + (len(path) + 1 if path else 0), PartKind.PACK_ROOT, path or whole)


def _imported(tree: Tree, text: str, start: Location) -> Iterator[Mark]:
    for found in imports(text, start):
        path = inside(posixpath.dirname(start.path), found.path)
        if path and tree.is_file(path):
            yield Mark(found.start, found.end, PartKind.FILE, path)


def _files(tree: Tree, text: str, folder: str) -> Iterator[Mark]:
    for match in _AT_FILE.finditer(text):
        path = inside(folder, match[1])
        if path and tree.is_file(path):
            yield Mark(*match.span(), PartKind.FILE, path)
