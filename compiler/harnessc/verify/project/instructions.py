"""What a project's files tell a model, found from their names and their text alone.

None of the reader's or the targets' tables is used here, so that a fault in those shows as a miss.
"""

import posixpath
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax import header, lists
from harnessc.read.tree import inside
from harnessc_runtime.lib import globs

HARNESS_FOLDERS = frozenset(".agents .claude .codex .cursor .gemini .opencode .pi .qwen".split())
HOPS = 4  # As far as Claude Code follows imports.
_EVERY_FILE = frozenset(["**", "**/*"])
# Each matches a whole path, and its group is the folder that the file holds for.
_INSTRUCTIONS = re.compile(
    r"(.*?/)??(?:(?:AGENTS|AGENTS\.override|CLAUDE|\.claude/CLAUDE|GEMINI|QWEN)\.md)"
    r"|\.cursorrules|\.github/copilot-instructions\.md"
)
# For each sort of rule file: the header keys that may have its globs, and whether it is always on when it has none.
_RULES = (
    (re.compile(r"()\.(?:claude|qwen)/rules/(?!(?:.*/)?README\.md).+\.md"), ("paths", "globs"), True),
    (re.compile(r"(.*/)?\.cursor/rules/.+\.mdc"), ("globs",), False),
    (re.compile(r"()\.github/instructions/.+\.instructions\.md"), ("applyTo",), True),
)
_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_CODE = re.compile(r"(`+)[^\n]*?\1")
COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_IMPORT = re.compile(r"(?<![^\s*_\[])@((?:\\ |[^\s#*\]])+)")


@dataclass(frozen=True)
class Instruction:
    path: str
    text: str
    scope: tuple[str, ...] = ()  # Globs from the project's root; empty if it is always on.
    origin: str = ""  # The file whose imports lead to it, or else itself.

    def holds_for(self, path: str) -> bool:
        return any(globs.matches(glob, path) for glob in self.scope)


def is_instruction_file(path: str) -> bool:
    return _folder_of(path) is not None or any(pattern.fullmatch(path) for pattern, _, _ in _RULES)


def find_instructions(
    paths: Collection[str], text_of: Callable[[str], str | None], settings: Mapping[str, Any]
) -> list[Instruction]:
    """`text_of` gives None for a file that the project lacks. `settings` are the parsed settings files."""
    named = list(_named_in(settings))
    waiting: deque[tuple[Instruction, int]] = deque()
    for path in paths:
        is_named = any(globs.matches(glob, path) for glob in named)
        if (is_named or is_instruction_file(path)) and (text := text_of(path)) is not None:
            keys, body = _split(text, path)
            scope = () if is_named else _scope(path, keys)
            waiting += [] if scope is None else [(Instruction(path, body, scope, path), 0)]
    found: dict[tuple[str, tuple[str, ...]], Instruction] = {}
    while waiting:
        each, hops = waiting.popleft()
        if found.setdefault((each.path, each.scope), each) is each and hops < HOPS and _has_imports(each.origin):
            for path in _imports(each):
                if (text := text_of(path)) is not None:
                    waiting.append((Instruction(path, _split(text, path)[1], each.scope, each.origin), hops + 1))
    return [each for each in found.values() if not each.scope or (each.path, ()) not in found]


def _has_imports(origin: str) -> bool:
    """In the rules of Cursor and Copilot, `@file` is a mention, which the model may follow."""
    return not (origin.endswith((".mdc", ".instructions.md")) or origin == ".cursorrules")


def _folder_of(path: str) -> str | None:
    """An AGENTS.md among a skill's files is no instruction of the project."""
    match = _INSTRUCTIONS.fullmatch(path)
    folder = match and (match[1] or "")
    return folder if folder is not None and HARNESS_FOLDERS.isdisjoint(folder.split("/")) else None


def _scope(path: str, keys: Mapping[str, header.HeaderEntry]) -> tuple[str, ...] | None:
    """None for a rule that waits to be asked for."""
    folder, written = _folder_of(path), list[str]()
    for pattern, names, is_on_by_default in _RULES:
        if match := pattern.fullmatch(path):
            folder = match[1] or ""
            always = keys["alwaysApply"].text.lower() if "globs" in names and "alwaysApply" in keys else ""
            if always == "true":
                break
            with suppress(ValueError):
                listed = next((lists.items(keys[name].value) for name in names if name in keys), [])
                written = [glob for each in listed for glob in globs.expand_braces(each)]
            if not (written or (is_on_by_default and always != "false")):
                return None
            break
    if not folder and (not written or _EVERY_FILE & set(written)):
        return ()
    start = re.sub(r"[*?[]", r"[\g<0>]", folder or "")
    return tuple(start + _anchored(glob) for glob in written or ["**"])


def _anchored(glob: str) -> str:
    glob = glob.removeprefix("./").lstrip("/")
    return f"{glob}**" if glob.endswith("/") else glob


def _split(text: str, path: str) -> tuple[dict[str, header.HeaderEntry], str]:
    with suppress(PackError):
        parts = header.split(text, path, ("description", "globs", "alwaysapply", "paths", "applyto"))
        return {entry.key: entry for entry in parts.entries}, parts.body
    return {}, text


def _imports(importer: Instruction) -> Iterator[str]:
    prose = COMMENT.sub(" ", _CODE.sub("``", _FENCE.sub("", importer.text)))
    for written in _IMPORT.findall(prose):
        if path := inside(posixpath.dirname(importer.path), written.replace("\\ ", " ")):
            yield path


def _named_in(settings: Mapping[str, Any]) -> Iterator[str]:
    """The further files that a harness is set to load at the start."""
    for data in settings.values():
        context = data.get("context")
        for value in (data.get("instructions"), isinstance(context, dict) and context.get("fileName")):
            names: Sequence[Any] = value if isinstance(value, list) else [value]
            yield from (name.removeprefix("./") for name in names if isinstance(name, str))
