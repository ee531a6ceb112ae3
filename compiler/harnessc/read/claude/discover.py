"""Where a pack's assets are. Skills are never searched for: translations and fixtures look just like them."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, Protocol

from harnessc.read.syntax.document import Document
from harnessc.read.syntax.header import Split
from harnessc.read.syntax.placeholders import OwnSyntax
from harnessc.read.tree import Tree
from harnessc_ir import Kind

FOLDERS = {Kind.AGENT: "agents", Kind.SKILL: "skills", Kind.COMMAND: "commands", Kind.RULE: "rules"}
SKILL_FILE = "SKILL.md"


class OwnFormat(Protocol):
    """Turns the file of another harness into the source format."""

    @property
    def body(self) -> OwnSyntax: ...
    def split(self, text: str, path: str) -> Split: ...


class Found(NamedTuple):
    kind: Kind
    name: str  # As its path below its place gives it, or as a manifest does.
    path: str
    is_a_place: bool = False  # A skill whose own folder was searched, and not the folder around it.
    declared: Document | None = None  # What a manifest says of a command: its header's keys, and perhaps its text.
    native: OwnFormat | None = None


def find(tree: Tree, kind: Kind, places: Iterable[str]) -> list[Found]:
    """A place is a folder of assets, or one asset. The accounting reports what else lies there."""
    by_path: dict[str, Found] = {}
    for place in places:
        tree.searched[kind, place] = None
        if tree.has(place):
            for found in _skills(tree, place) if kind is Kind.SKILL else _files(tree, kind, place):
                by_path.setdefault(found.path, found)
    return list(by_path.values())


def is_markdown(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name.endswith(".md") and name.partition(".")[0] != "readme"


def is_visible(path: str) -> bool:
    name = posixpath.basename(path)
    return not name.startswith(".") and name != "node_modules"


def _files(tree: Tree, kind: Kind, place: str) -> Iterator[Found]:
    base = posixpath.dirname(place) if tree.is_file(place) else place

    @cache
    def whole(folder: str) -> str | None:
        """Among commands, a folder with a SKILL.md in any letter case is one command, and its other files are none."""
        return skill_file(tree, folder) if kind is Kind.COMMAND and not tree.is_file(place) else None

    def is_wanted(path: str) -> bool:
        return is_visible(path) and whole(posixpath.dirname(path)) in (None, path)

    for path in filter(is_markdown, [place] if tree.is_file(place) else tree.walk(place, is_wanted)):
        name = path[len(base) : -len(".md")].lstrip("/")
        if kind is Kind.COMMAND and (posixpath.basename(path) == SKILL_FILE or path == whole(posixpath.dirname(path))):
            name = posixpath.dirname(name) or posixpath.basename(base) or name
        yield Found(kind, name, path)


def skill_file(tree: Tree, folder: str) -> str | None:
    names = [name for name in tree.entries(folder) if name.upper() == SKILL_FILE.upper()]
    paths = (posixpath.join(folder, name) for name in names)
    return next((path for path in paths if path not in tree.dangling), None)


def _skills(tree: Tree, place: str) -> Iterator[Found]:
    if path := skill_file(tree, place):
        yield Found(Kind.SKILL, posixpath.basename(place or tree.root), path, is_a_place=True)
        return
    for name in filter(is_visible, tree.entries(place)):
        folder = posixpath.join(place, name)
        if tree.has(folder) and (path := skill_file(tree, folder)):
            yield Found(Kind.SKILL, name, path)
