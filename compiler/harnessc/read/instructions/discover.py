"""Where a project's instruction files are."""

import os
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from harnessc.diagnostics import limits
from harnessc.read import private
from harnessc.read.claude.discover import SKILL_FILE
from harnessc.read.tree import OWN_INSTRUCTIONS, Tree
from harnessc.write.paths import FOLDER, LOCK

# Of copies, the first is the one that is read.
INSTRUCTION_FILES = (
    *("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", "QWEN.md"),
    *(".github/copilot-instructions.md", ".cursorrules"),
)
# What lies in these is configuration, and an AGENTS.md there is an agent, a command or a part of a skill.
_OF_A_HARNESS = frozenset(f"{FOLDER} .agents .claude .codex .cursor .gemini .hermes .opencode .pi .qwen".split())
_OF_ANOTHER_WHOLE = frozenset([".git", "pyvenv.cfg", "conda-meta", SKILL_FILE, LOCK])
_ASKED_DEPTH = 3  # Further down, listing an ignored folder is on average quicker than asking about every folder.


class Entry(NamedTuple):
    folder: str  # That it holds for.
    path: str


def instruction_files(tree: Tree) -> Iterator[Entry]:
    """A folder comes before those below it. A file may be a symlink that the tree refuses."""
    names = (*INSTRUCTION_FILES, OWN_INSTRUCTIONS) if tree.personal else INSTRUCTION_FILES
    for folder, paths in folders_with(tree, names):
        yield from (Entry(folder, path) for path in paths if tree.type_of(path) in ("file", "refused"))


def in_another_case(tree: Tree) -> Iterator[tuple[str, str]]:
    """The files at the root that are an instruction file but for letter case, each with its right name."""
    names = {name.lower(): name for name in INSTRUCTION_FILES}
    found = ((entry, names[entry.lower()]) for entry in tree.entries("") if entry.lower() in names)
    return ((entry, right) for entry, right in found if not tree.exists(right))


def folders_with(tree: Tree, names: Collection[str], top: str = "") -> Iterator[tuple[str, list[str]]]:
    """The project's own folders that have any of these, each with their paths."""
    first_steps = {name: name.partition("/")[0] for name in names}
    for folder, listed in _folders(tree, top):
        paths = [posixpath.join(folder, name) for name, step in first_steps.items() if step in listed]
        paths = [path for path in paths if os.path.lexists(os.path.join(tree.root, path))]
        if paths and tree.is_dir(folder):
            yield folder, paths


def _folders(tree: Tree, top: str) -> Iterator[tuple[str, set[str]]]:
    """The tree's own listing asks git's rules about every file, which is too slow for a whole application."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        absolute, entries = os.path.join(tree.root, folder), []
        with suppress(OSError), os.scandir(absolute) as listing:
            tree.footprint.setdefault(absolute, os.stat(absolute))
            entries = list(listing)
        names, depth = {entry.name for entry in entries}, folder.count("/") + bool(folder)
        if folder != top and not _OF_ANOTHER_WHOLE.isdisjoint(names):
            continue
        below = [entry.name for entry in entries if depth < limits.DEPTH and entry.is_dir(follow_symlinks=False)]
        if below and folder != top and depth <= _ASKED_DEPTH and tree.leaves_out_folder(folder):
            continue
        yield folder, names
        wanted = (name for name in sorted(below, reverse=True) if not (name in _OF_A_HARNESS or private.by_name(name)))
        paths = (posixpath.join(folder, name) for name in wanted)
        waiting += (path for path in paths if os.path.join(tree.root, path) not in tree.hidden)
