"""Finding the placeholders, links and references in a body. Each search starts at a literal, which keeps it quick."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from harnessc.read.syntax.markdown import CodeMap
from harnessc.read.tree import Tree, inside
from harnessc_ir import Kind, PartKind

_ARGUMENTS = re.compile(r"\$ARGUMENTS(?:\[(\d{1,3})\]|(?!\w))")
_POSITIONAL = re.compile(r"\$([0-9])(?!\w|[.,][0-9])")
_NAMED = re.compile(r"\$([A-Za-z_]\w*+)")
_VARIABLE = re.compile(r"\$\{CLAUDE_(SKILL_DIR|PROJECT_DIR|SESSION_ID)\}")
_OWN_VARIABLE = re.compile(r"\$\{(?:CLAUDE_PLUGIN_DATA|CLAUDE_EFFORT|user_config\.\w++)\}")
_ROOT = re.compile(r"\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)((?:/[\w.@+-]*[\w@+-])*/?)")
_SHELL = re.compile(r"!(?<!\S!)`([^`\n]++)`")
_AT_FILE = re.compile(r"@(?<!\S@)([\w./-]*\w)")
_INLINE_LINK = re.compile(r"\]\( ?(?:<([^<>\n]{1,500}+)>|((?:[^\s()<>\]]|\([^\s()]{0,99}+\)){1,500}+))(?=\)| [\"'])")
_LINK_DEFINITION = re.compile(r"\]: (?:<([^<>\n]{1,500}+)>|([^\s<>\]]{1,500}+))(?=\n|\Z| [\"'])")
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/#~$\{]")
_MENTION = re.compile(r"` (skill|agent|subagent)\b(?![-'])")
_MENTIONED_NAME = re.compile(r"`((?:[a-z][\w-]*:)?[A-Za-z][\w-]*)\Z")
_SUBAGENT_TYPE = re.compile(r"""subagent_type["']? ?[=:] ?["']([\w:-]++)["']""")


class Mark(NamedTuple):
    start: int
    end: int
    kind: PartKind
    value: str = ""


@dataclass(frozen=True)
class BodyContext:
    """How one asset's text is to be read."""

    tree: Tree
    kind: Kind
    argument_names: Sequence[str] = ()
    hinted_arguments: int = 0


def marks(reading: BodyContext, code: CodeMap, path: str) -> Iterator[Mark]:
    folder = posixpath.dirname(path)
    yield from links(reading.tree, code, folder)
    yield from _roots(reading.tree, code.text)
    if reading.kind is not Kind.AGENT:
        yield from _files(reading.tree, code, folder)
    if reading.kind in (Kind.SKILL, Kind.COMMAND):
        yield from chain(_arguments(reading, code), _shell(code), _variables(code.text))


def within_shell(covered: Iterable[Mark], text: str) -> Iterator[Mark]:
    """The marks that count inside a shell command. Numbered arguments look like the shell's own, so emitters decide."""
    for mark in covered:
        is_named = mark.kind is PartKind.ARGUMENT and _NAMED.fullmatch(text, mark.start, mark.end)
        if mark.kind is PartKind.PACK_ROOT:
            yield mark._replace(value=mark.value or ".")
        elif is_named or text.startswith("${", mark.start):
            yield mark


def mentions(text: str) -> Iterator[tuple[int, Kind, str]]:
    """The offset, kind and name of each "`name` skill", "`name` agent" and `subagent_type`."""
    for match in _MENTION.finditer(text):
        if name := _MENTIONED_NAME.search(text, max(match.start() - 130, 0), match.start()):
            yield name.start(1), Kind.SKILL if match[1] == "skill" else Kind.AGENT, name[1]
    for match in _SUBAGENT_TYPE.finditer(text):
        yield match.start(1), Kind.AGENT, match[1]


def _arguments(reading: BodyContext, code: CodeMap) -> Iterator[Mark]:
    text = code.text
    found = [
        Mark(*m.span(), PartKind.ARGUMENT, str(int(m[1]))) if m[1] else Mark(*m.span(), PartKind.ARGUMENTS)
        for m in _ARGUMENTS.finditer(text)
    ]
    names = {name: str(index) for index, name in enumerate(reading.argument_names)}
    found += [
        Mark(*m.span(), PartKind.ARGUMENT, names[m[1]]) for m in _NAMED.finditer(text if names else "") if m[1] in names
    ]
    takes_arguments = reading.kind is Kind.COMMAND or reading.hinted_arguments or found
    digits = [m for m in _POSITIONAL.finditer(text) if not code.in_fence(m.start())]
    # Claude Code leaves `$5` alone unless six arguments are given. So a digit that follows no lower one is a price.
    used = {int(m[1]) for m in digits}
    last = max(1, reading.hinted_arguments) if takes_arguments else -1
    while takes_arguments and last in used:
        last += 1
    for match in digits:
        is_escaped = text[match.start() - 1 : match.start()] == "\\"
        if is_escaped or int(match[1]) <= last:
            found.append(Mark(*match.span(), PartKind.ARGUMENT, match[1]))
    for mark in found:
        is_escaped = text[mark.start - 1 : mark.start] == "\\"
        yield Mark(mark.start - 1, mark.end, PartKind.ESCAPED, text[mark.start : mark.end]) if is_escaped else mark


def _shell(code: CodeMap) -> Iterator[Mark]:
    for match in _SHELL.finditer(code.text):
        if not code.in_code(match.start()):
            yield Mark(*match.span(), PartKind.SHELL, match[1])
    for start, end in code.fences if "```!\n" in code.text else ():
        if code.text.startswith("```!\n", start) and code.text.endswith("```", start + 5, end):
            yield Mark(start, end, PartKind.SHELL, code.text[start + 5 : end - 3].strip())


def _variables(text: str) -> Iterator[Mark]:
    for match in _VARIABLE.finditer(text):
        yield Mark(*match.span(), PartKind[match[1]])
    for match in _OWN_VARIABLE.finditer(text):
        yield Mark(*match.span(), PartKind.VARIABLE)


def _roots(tree: Tree, text: str) -> Iterator[Mark]:
    for match in _ROOT.finditer(text):
        steps = match[1].strip("/").split("/")[:64]
        # As much of the path as the pack has: the rest may be a pattern, or a file that a script will make.
        while steps and not tree.exists("/".join(steps)):
            steps.pop()
        path = "/".join(steps)
        # Where it names no file, it may only be being explained; but not before a quote and a path.
        whole = "." if text.startswith('"/', match.end()) else ""
        yield Mark(match.start(), match.start(1) + (len(path) + 1 if path else 0), PartKind.PACK_ROOT, path or whole)


def _files(tree: Tree, code: CodeMap, folder: str) -> Iterator[Mark]:
    for match in _AT_FILE.finditer(code.text):
        path = inside(folder, match[1])
        if path and tree.is_file(path) and not code.in_code(match.start()):
            yield Mark(*match.span(), PartKind.FILE, path)


def links(tree: Tree, code: CodeMap, folder: str) -> Iterator[Mark]:
    text = code.text
    definitions = (m for m in _LINK_DEFINITION.finditer(text) if _starts_a_line(text, m.start()))
    for match in chain(_INLINE_LINK.finditer(text), definitions):
        group = 1 if match[1] else 2
        if _NOT_RELATIVE.match(match[group]) or "$" in match[group] or code.in_code(match.start()):
            continue
        written = unquote(match[group].partition("#")[0])
        path = inside(folder, written)
        if path and tree.exists(path):
            yield Mark(*match.span(group), PartKind.LINK, path)
        elif "." in written or "/" in written:  # `[text](url)` is a template, not a link.
            yield Mark(*match.span(group), PartKind.LINK)


def _starts_a_line(text: str, label_end: int) -> bool:
    start = text.rfind("[", max(label_end - 200, 0), label_end)
    return start >= 0 and text[start - 1 : start] in ("", "\n") and not text.startswith("[^", start)
