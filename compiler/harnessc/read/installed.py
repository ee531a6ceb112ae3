"""A folder that packs were installed into, read as if they had not been."""

import os
import posixpath
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import Place
from harnessc.read.checkout import Checkout
from harnessc.read.tree import EntryType, Tree
from harnessc.write.paths import LEDGER, LOCAL_LEDGER
from harnessc_ir import Location, Resource

if TYPE_CHECKING:
    from harnessc.write.owned import OwnedPaths

# That of a project, and those of the harnesses in a home, such as `.claude` and `.config/opencode`.
_LEDGERS = (LEDGER, LOCAL_LEDGER, f".*/{LEDGER}", f".*/*/{LEDGER}")
_Listing = dict[str, EntryType]


class Cut(NamedTuple):
    """A shared file as it is on the disk, and the places of our entries in it, in order."""

    whole: Resource
    places: Sequence[Place]

    def on_disk(self, place: Place) -> Place:
        """Where a value stood before the items in front of it were cut."""
        for *parent, key in self.places:
            depth = len(parent)
            step = place[depth] if len(place) > depth and list(place[:depth]) == parent else None
            if isinstance(key, int) and isinstance(step, int) and step >= key:
                place = (*parent, step + 1, *place[depth + 1 :])
        return place


def source_tree(root: str, boundary: str = "", hidden: Iterable[str] = ()) -> Tree:
    """The tree to read a pack from. An unusable ledger is among its diagnostics."""
    root = os.path.realpath(root)
    folders = {root, os.path.realpath(boundary or root)}
    ledgers = {os.path.join(top, path) for top in folders for each in _LEDGERS for path in glob(each, root_dir=top)}
    if os.path.basename(root).startswith("."):  # A harness's folder in a project.
        ledgers.update(os.path.join(os.path.dirname(root), each) for each in (LEDGER, LOCAL_LEDGER))
    if not (found := sorted(filter(os.path.isfile, ledgers))):
        return Tree(root, boundary, hidden)
    from harnessc.write import owned

    tree = InstalledInto(root, boundary, hidden)
    tree.installed = owned.OwnedPaths()
    for file in found:
        tree.footprint[file] = os.stat(file)
        with tree.reporting():
            # A pull overwrites a file that git ignores, which then is the team's.
            is_lost = Checkout(lambda file: None).tracks if file.endswith(os.path.basename(LOCAL_LEDGER)) else None
            tree.installed.add(Path(file), Location(os.path.relpath(file, root)), is_lost)
    return tree


class InstalledInto(Tree):
    """Lists no file of ours, and gives only the user's part of a shared one."""

    installed: "OwnedPaths"

    def __init__(self, root: str, boundary: str, hidden: Iterable[str]) -> None:
        super().__init__(root, boundary, hidden)
        self.cuts: dict[str, Cut] = {}
        self._filtered: dict[str, tuple[_Listing, _Listing]] = {}  # By folder: all of it, and the user's part.

    def entries(self, folder: str) -> _Listing:
        listing = super().entries(folder)
        if folder not in self._filtered or self._filtered[folder][0] is not listing:
            # Whether an entry is ours may depend on what it holds, and reading that asks for this listing.
            self._filtered[folder] = listing, listing
            real = os.path.realpath(os.path.join(self.root, folder))
            users = {
                name: kind
                for name, kind in listing.items()
                if not self._is_ours(posixpath.join(folder, name), os.path.join(real, name), kind)
            }
            self._filtered[folder] = listing, users
        return self._filtered[folder][1]

    def was_made(self, path: str) -> bool:
        return os.path.realpath(os.path.join(self.root, path)) in self.installed.made

    def _is_ours(self, path: str, absolute: str, kind: EntryType) -> bool:
        real = os.path.realpath(absolute) if path in self.symlinks else absolute
        if absolute in self.installed.whole or real in self.installed.whole:
            return True
        if real not in self.installed.made or path.count("/") > limits.DEPTH:
            return False
        with suppress(PackError):
            return not (self.entries(path) if kind == "folder" else self.resource(path).content.strip())
        return False

    def resource(self, path: str, limit: int = limits.RESOURCE_BYTES) -> Resource:
        file, real = super().resource(path, limit), os.path.realpath(os.path.join(self.root, path))
        if real not in self.installed.entries:
            return file
        try:
            content, places = self.installed.users_part(real, file.content)
        except (ValueError, LookupError) as error:
            message = f"what was installed into this file cannot be told from the rest: {error}"
            raise codes.UNREADABLE_FILE.refusal(Location(path), message) from error
        self.cuts[path] = Cut(file, places)
        return replace(file, content=content)
