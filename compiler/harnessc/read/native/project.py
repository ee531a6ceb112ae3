"""The files that a project keeps for the harnesses other than Claude Code."""

import posixpath
from collections.abc import Iterator

from harnessc.diagnostics import limits
from harnessc.read.claude.discover import is_visible
from harnessc.read.native.gather import Gathered
from harnessc.read.native.harnesses import harnesses
from harnessc.read.tree import Tree
from harnessc.write.paths import LOCK
from harnessc_ir import Kind
from harnessc_targets.spec.backwards import backwards_of, hook_places, project_folders, server_places
from harnessc_targets.spec.layout import Scope


def gather_project(tree: Tree) -> Gathered:
    gathered, directories = Gathered(tree, Scope.PROJECT), list(_directories(tree))
    gathered.is_new(Kind.MCP, ".mcp.json")  # The reader of the source format has it.
    for target in harnesses():
        for folder in project_folders(target):
            for directory in ["", *directories] if folder.kind in backwards_of(target).nested else [""]:
                gathered.add_folder(target, folder, directory)
        for place in server_places(target, Scope.PROJECT):
            gathered.add_server_file(target, place)
        for path in hook_places(target, Scope.PROJECT):
            gathered.add_hook_place(target, path)
        gathered.add_uncarried(target)
    return gathered


def _directories(tree: Tree) -> Iterator[str]:
    """Those below the root that have a hidden folder. A link would repeat what it leads to."""
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        with tree.reporting_apart():  # A folder of the application's that cannot be listed is not our concern.
            entries = tree.entries(folder)
        names = [name for name, kind in entries.items() if kind == "folder"]
        if folder and (LOCK in entries or folder.count("/") >= limits.DEPTH):
            continue
        if folder and not all(map(is_visible, names)):
            yield folder
        paths = (posixpath.join(folder, name) for name in reversed(names) if is_visible(name))
        waiting += (path for path in paths if path not in tree.symlinks)
