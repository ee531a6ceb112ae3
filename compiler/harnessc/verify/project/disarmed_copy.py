"""A copy of a project's configuration from which no harness can start a program, or read a file outside.

It fails closed. Prose is made inert, settings are written anew from a list of keys, and all else is left out.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from harnessc.diagnostics.errors import PackError
from harnessc.read.installed import source_tree
from harnessc.read.tree import Tree, inside
from harnessc.verify.project.instructions import HARNESS_FOLDERS, Instruction, find_instructions, is_instruction_file
from harnessc.verify.sandbox.declarations import Rewriter
from harnessc.verify.sandbox.inert_text import inert
from harnessc.write.paths import LOCK
from harnessc.write.shared_files import SharedFile

CLAUDE_SETTINGS = ".claude/settings.json"
_PROSE = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".txt", ".cursorrules")
_OF_COPILOT = tuple(f".github/{name}/" for name in ("agents", "instructions", "prompts", "skills"))
_SIGNS_OF_ANOTHER_WHOLE = frozenset([".git", "SKILL.md", LOCK])  # A repository, a skill or a bundle.
# Our own settings, and rules that only judge a call.
_AS_WRITTEN = re.compile(r"(\.claude/)?pack\.ya?ml|\.codex/rules/[^/]+\.rules|\.gemini/policies/[^/]+\.toml")
# The keys that are known to start nothing. A dot leads into a table.
_KEPT_KEYS = {
    re.compile(re.escape(CLAUDE_SETTINGS)): "claudeMdExcludes",
    re.compile(r"\.(gemini|qwen)/settings\.json"): "$version context.fileName permissions",
    re.compile(r"(\.opencode/)?opencode\.jsonc?"): "$schema instructions permission",
    re.compile(r"\.codex/config\.toml"): "developer_instructions project_doc_fallback_filenames project_doc_max_bytes",
    re.compile(r"\.cursor/cli\.json"): "permissions",
    re.compile(r"\.codex/agents/.+\.toml"): "name description developer_instructions sandbox_mode",
    re.compile(r"\.(gemini|qwen)/commands/.+\.toml"): "description prompt",
}
_LISTS_OF_FILES = ("instructions", "fileName", "project_doc_fallback_filenames")
_REFERENCE = re.compile(r"(?<!\w)@(?=\{?([^\s}]+))")
_NO_REFERENCE = "\N{FULLWIDTH COMMERCIAL AT}"


@dataclass
class ProjectCopy:
    files: dict[str, str] = field(default_factory=dict)  # By the path that has no symlink in it.
    links: dict[str, str] = field(default_factory=dict)  # Where each leads, from the root.
    settings: dict[str, Any] = field(default_factory=dict)
    instructions: Sequence[Instruction] = ()
    servers: tuple[str, ...] = ()  # Stand-ins, which were added.

    def write(self, folder: Path) -> None:
        for path, text in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, "utf-8", "replace")
        for path, real in self.links.items():
            if not os.path.lexists(link := folder / path):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(os.path.relpath(folder / real, link.parent))


def copy_project(read: Tree) -> ProjectCopy:
    """`read` is the tree that the compiler read. Like that one, ours lists nothing private, ignored or installed."""
    tree, copy = source_tree(read.root, read.boundary, read.hidden), ProjectCopy()
    paths = list(_paths(tree))

    def take(path: str) -> str | None:
        text = None
        with suppress(PackError, ValueError):
            text = _disarmed(tree, path, copy.settings) if tree.is_file(path) else None
        if text is not None:
            copy.files.setdefault(_place(tree, path, copy.links), text)
        return text

    for path in paths:
        if _is_configuration(path) or (path in read.saved and path.endswith(_PROSE)):
            take(path)
        elif "/skills/" in path and _is_in_harness_folder(path):  # A skill's text may name it.
            copy.files.setdefault(_place(tree, path, copy.links), "")
    copy.instructions = find_instructions(paths, take, copy.settings)
    return copy


def _paths(tree: Tree) -> Iterator[str]:
    """Outside the harnesses' folders they may be private, since asking the tree about each of them takes too long."""
    own = sorted([*HARNESS_FOLDERS, *(folder.rstrip("/") for folder in _OF_COPILOT)])
    yield from (path for folder in own for path in tree.walk(folder))
    for absolute, folders, files in os.walk(tree.root):
        start = f"{os.path.relpath(absolute, tree.root)}/".removeprefix("./")
        is_apart = start and not _SIGNS_OF_ANOTHER_WHOLE.isdisjoint([*folders, *files])
        below = (name for name in sorted(folders) if not is_apart and start + name not in own)
        folders[:] = (name for name in below if not tree.leaves_out_folder(start + name))
        yield from (start + name for name in sorted(files) if not is_apart)


def _is_in_harness_folder(path: str) -> bool:
    return path.partition("/")[0] in HARNESS_FOLDERS or path.startswith(_OF_COPILOT)


def _is_configuration(path: str) -> bool:
    if path.endswith(_PROSE):
        return _is_in_harness_folder(path) or is_instruction_file(path)
    if not path.endswith((".json", ".jsonc", ".toml", ".rules", ".yaml", ".yml")):
        return False
    return bool(_AS_WRITTEN.fullmatch(path)) or _kept_keys(path) is not None


def _kept_keys(path: str) -> list[str] | None:
    return next((keys.split() for pattern, keys in _KEPT_KEYS.items() if pattern.fullmatch(path)), None)


def _place(tree: Tree, path: str, links: dict[str, str]) -> str:
    """Adds the links on the way. One to a file is kept only for prose, so no text gets the name of a program."""

    def real(each: str) -> str:
        return os.path.relpath(os.path.realpath(os.path.join(tree.root, each)), tree.root)

    def own(each: str) -> str:
        return posixpath.normpath(posixpath.join(real(posixpath.dirname(each)), posixpath.basename(each)))

    links |= {own(folder): real(folder) for folder in _folders_above(path) if folder in tree.symlinks}
    if path in tree.symlinks and path.endswith(_PROSE) and real(path).endswith(_PROSE):
        links[own(path)] = real(path)
        return real(path)
    return own(path)


def _folders_above(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def _disarmed(tree: Tree, path: str, settings: dict[str, Any]) -> str:
    if path.endswith(_PROSE):
        return _inert_prose(tree.tolerant_text(path), posixpath.dirname(path))
    if _AS_WRITTEN.fullmatch(path):
        return tree.text(path)
    if (keys := _kept_keys(path)) is None:
        # An imported file that may be a program, or declare one. This is mere data in JSON, YAML and Python alike.
        return json.dumps({"harnessc": f"Made up in place of {re.sub(r'[^A-Za-z0-9]+', ' ', path).strip()} here"})
    data = SharedFile(path, tree.resource(path).content).data
    settings[path] = kept = _only(data, keys) | (Rewriter().settings(data) if path == CLAUDE_SETTINGS else {})
    # OpenCode fills in a file's content wherever its settings name one.
    return tomlkit.dumps(kept) if path.endswith(".toml") else json.dumps(kept, indent=2).replace("{file:", "{")


def _only(data: Mapping[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    for key, _, below in (each.partition(".") for each in keys):
        value = data.get(key)
        if below:
            value = _only(value, [below]) if isinstance(value, Mapping) else None
        elif key in _LISTS_OF_FILES:
            names = value if isinstance(value, list) else [value]
            value = [name for name in names if isinstance(name, str) and _is_inside("", name) and ":" not in name]
        elif isinstance(value, str):
            value = _inert_prose(value, "")
        kept |= {key: value} if value else {}
    return kept


def _inert_prose(text: str, folder: str) -> str:
    """A comment stays a comment. A reference that leads out of the project is no longer one."""
    text = inert(text).replace(inert("<!--"), "<!--")
    return _REFERENCE.sub(lambda match: "@" if _is_inside(folder, match[1]) else _NO_REFERENCE, text)


def _is_inside(folder: str, written: str) -> bool:
    return not written.startswith("~") and inside(folder, written) is not None
