"""A body in a harness's syntax, as the parts of the source format. What was only text there stays only text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from harnessc.read.syntax.placeholders import Mark
from harnessc.read.tree import Tree, inside
from harnessc_ir import Body, Kind, Part, PartKind, plain_text
from harnessc_targets.spec.target import Syntax

_BRACE = re.compile(r"[{}]")
_VALUES = {PartKind.ARGUMENT: r"([0-9]{1,2})(?![0-9])", PartKind.SHELL: r"([^`]++)"}
_PATH = r"((?:/[\w.@+-]*[\w@+-]){1,64})"
_VARIABLES = {kind: f"${{CLAUDE_{kind.name}}}" for kind in (PartKind.SKILL_DIR, PartKind.SESSION_ID)}
_ARGUMENTS = (PartKind.ARGUMENTS, PartKind.ARGUMENT)


@dataclass(frozen=True)
class BodySyntax:
    tree: Tree
    kind: Kind
    syntax: Syntax
    root: str  # The variable that names the pack's root.
    file_mark: str
    link_prefix: str  # Set if a link's path may start at the root.

    def marks(self, usual: Iterable[Mark], text: str) -> Iterator[Mark]:
        """`usual` are those that the source format finds in the text."""
        own = list(self._own(text))
        starts = {mark.start for mark in own}
        yield from own
        for mark in usual:
            if mark.kind is PartKind.ESCAPED and mark.start + 1 in starts:  # No other harness knows the backslash.
                continue
            if mark.kind is PartKind.LINK and not mark.value and self.link_prefix:
                yield mark._replace(value=self._from_the_root(text[mark.start : mark.end]))
            elif mark.start not in starts:
                is_text = mark.kind is PartKind.SHELL or (mark.kind in _ARGUMENTS and self._spells_arguments)
                yield Mark(mark.start, mark.end, PartKind.ESCAPED, text[mark.start : mark.end]) if is_text else mark

    def _from_the_root(self, written: str) -> str:
        path = inside("", written.partition("#")[0])
        return path if path and self.tree.exists(path) else ""

    @property
    def _spells_arguments(self) -> bool:
        """Where a harness has no placeholder, people write the source format's, and the model understands it."""
        return self.kind is Kind.COMMAND and PartKind.ARGUMENTS in self.syntax.spellings

    def _own(self, text: str) -> Iterator[Mark]:
        for kind, spelling in self.syntax.spellings.items():
            if kind is PartKind.PACK_ROOT or (self.kind is Kind.SKILL and kind in _ARGUMENTS):
                continue
            if spelling.endswith("{{}}"):
                yield from _in_braces(text, spelling.removesuffix("{}}"), kind)
                continue
            for match in re.finditer(re.escape(spelling).replace(r"\{\}", _VALUES.get(kind, "")), text):
                value = match[1] if match.lastindex else ""
                value = str(int(value) - self.syntax.first_argument) if kind is PartKind.ARGUMENT else value
                yield from [Mark(*match.span(), kind, value)] if value != "-1" else ()
        for match in re.finditer(re.escape(self.root) + _PATH, text) if self.root else ():
            if self.tree.exists(match[1][1:]):
                yield Mark(*match.span(), PartKind.PACK_ROOT, match[1][1:])
        for match in re.finditer(rf"\]\(({self.link_prefix}([^\s()]++))\)", text) if self.link_prefix else ():
            if path := self._from_the_root(match[2]):
                yield Mark(*match.span(1), PartKind.LINK, path)
        for mark in _in_braces(text, self.file_mark.removesuffix("{}}"), PartKind.TEXT) if self.file_mark else ():
            if re.fullmatch(r"[\w./-]*[A-Za-z][\w./-]*", mark.value):
                yield mark._replace(kind=PartKind.ESCAPED, value=f"@{mark.value}")

    def respelt(self, body: Body) -> Body:
        """Each part's text as the source format spells it, which is what Claude Code is given."""
        return tuple(map(self._respelt, body))

    def _respelt(self, part: Part) -> Part:
        if part.kind is PartKind.SHELL:
            inner = self.respelt(part.inner)
            command = plain_text(inner)
            text = f"\n```!\n{command}\n```\n" if "`" in command or "\n" in command else f"!`{command}`"
            return replace(part, text=text, value=command, inner=inner)
        return replace(part, text=_spelling(part))


def _spelling(part: Part) -> str:
    if part.kind is PartKind.ESCAPED and not part.text.startswith("\\"):
        if part.value.startswith("$"):
            return f"\\{part.value}"
        return part.value.replace("```!", "``` !", 1) if part.value[0] == "`" else re.sub("^!", "! ", part.value)
    if part.kind is PartKind.ARGUMENT:
        return f"${part.value}" if len(part.value) == 1 else f"$ARGUMENTS[{part.value}]"
    if part.kind is PartKind.PACK_ROOT and "CLAUDE_PLUGIN_ROOT" not in part.text:
        return f"${{CLAUDE_PLUGIN_ROOT}}/{part.value}"
    return "$ARGUMENTS" if part.kind is PartKind.ARGUMENTS else _VARIABLES.get(part.kind, part.text)


def _in_braces(text: str, opening: str, kind: PartKind) -> Iterator[Mark]:
    """Braces nest. The harness refuses a text in which one is never closed."""
    start = text.find(opening)
    while start >= 0:
        first, depth = start + len(opening), 1
        for brace in _BRACE.finditer(text, first):
            depth += 1 if brace[0] == "{" else -1
            if not depth:
                break
        if depth:
            return
        if value := text[first : brace.start()].strip():
            yield Mark(start, brace.end(), kind, value)
        start = text.find(opening, brace.end())
