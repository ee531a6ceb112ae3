"""The files that a project keeps for the harnesses other than Claude Code."""

import os
import posixpath
from collections.abc import Iterable, Iterator

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import FOLDERS
from harnessc.read.instructions.discover import folders_with
from harnessc.read.native.copies import Rank
from harnessc.read.native.gather import Gathered
from harnessc.read.native.harnesses import harnesses
from harnessc.read.tree import Tree
from harnessc.write.paths import LEDGER
from harnessc_ir import Diagnostic, Kind, Location
from harnessc_targets.spec.backwards import backwards_of, hook_places, project_folders, server_places
from harnessc_targets.spec.layout import Scope


def gather_project(tree: Tree, rank: Rank) -> Gathered:
    nested = {
        each.path
        for target in harnesses()
        for each in project_folders(target)
        if each.kind in backwards_of(target).nested
    }
    gathered = Gathered(tree, Scope.PROJECT)
    directories = []
    for directory, paths in folders_with(tree, sorted(_asset_folders())):
        read = {posixpath.join(directory, path) for path in nested}
        if directory:
            directories += [directory] * (not read.isdisjoint(paths))
            tree.report(*_unread(tree, directory, (p for p in paths if p not in read and rank(p) is not None)))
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


def _asset_folders() -> set[str]:
    of_others = {each.path for target in harnesses() for each in project_folders(target)}
    return of_others | {f".claude/{folder}" for folder in FOLDERS.values()}


def _unread(tree: Tree, directory: str, paths: Iterable[str]) -> Iterator[Diagnostic]:
    """A sub-folder that has an install of its own is a project of its own."""
    is_installed = os.path.lexists(os.path.join(tree.root, directory, LEDGER))
    for path in () if is_installed else filter(tree.is_dir, paths):
        message = f"'{path}' is given to no other harness, since such a folder is read only at the project's root"
        hint = "move it to the root; or if it is an example, list it with '!' under 'sources' in pack.yaml"
        yield codes.SKIPPED_SOURCE.at(Location(path), message, hint)
