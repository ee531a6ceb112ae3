"""Where a pack's assets are. Skills are never searched for: translations and fixtures look just like them."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from harnessc.diagnostics import codes
from harnessc.read.tree import Tree
from harnessc_ir import Kind, Location

FOLDERS = {Kind.AGENT: "agents", Kind.SKILL: "skills", Kind.COMMAND: "commands", Kind.RULE: "rules"}
_LOOKS_LIKE_AN_ASSET = (".mdc", ".markdown", ".mdx", ".toml")


class Found(NamedTuple):
    kind: Kind
    name: str
    path: str


def find(tree: Tree, kind: Kind, places: Iterable[str]) -> list[Found]:
    """A place is a folder of assets, or one asset."""
    search = _skills if kind is Kind.SKILL else _files
    by_path: dict[str, Found] = {}
    for place in places:
        for name, path in search(tree, place) if tree.has(place) else ():
            by_path.setdefault(path, Found(kind, posixpath.basename(name) if kind is Kind.AGENT else name, path))
    return list(by_path.values())


def is_markdown(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return name.endswith(".md") and name.partition(".")[0] != "readme"


def is_visible(path: str) -> bool:
    name = posixpath.basename(path)
    return not name.startswith(".") and name != "node_modules"


def _files(tree: Tree, place: str) -> Iterator[tuple[str, str]]:
    base = posixpath.dirname(place) if tree.is_file(place) else place
    for path in [place] if tree.is_file(place) else tree.walk(place, is_visible):
        if is_markdown(path):
            yield path[len(base) : -len(".md")].lstrip("/"), path
        elif path.lower().endswith(_LOOKS_LIKE_AN_ASSET):
            tree.report(codes.SKIPPED_SOURCE.at(Location(path), "only files that end in .md are read here"))


def skill_file(tree: Tree, folder: str) -> str | None:
    names = [name for name in tree.entries(folder) if name.upper() == "SKILL.MD"]
    return posixpath.join(folder, names[0]) if names else None


def _skills(tree: Tree, place: str) -> Iterator[tuple[str, str]]:
    if path := skill_file(tree, place):
        yield posixpath.basename(place or tree.root), path
        return
    for name in filter(is_visible, tree.entries(place)):
        folder = posixpath.join(place, name)
        if tree.has(folder) and (path := skill_file(tree, folder)):
            yield name, path
        elif place and (is_markdown(folder) or tree.entries(folder)):
            hint = f"a skill is read from {place}/NAME/SKILL.md"
            tree.report(codes.SKIPPED_SOURCE.at(Location(folder), f"'{name}' is not a skill", hint))
