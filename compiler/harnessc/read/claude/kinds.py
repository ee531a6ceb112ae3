"""All the agents, skills, commands and rules of a pack, each with a name of its own and the errors that are its own."""

import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.assets import TYPES, Context, read_asset
from harnessc.read.claude.discover import Found, is_visible
from harnessc.read.claude.mcp import CATALOGUE
from harnessc.read.claude.names import invoked_as, shadowed, unique_names
from harnessc.read.tree import Tree
from harnessc_ir import Asset, Diagnostic, Kind, Location, Resource

_NAME_LINE = re.compile(rb"""^name:[ \t]*+["']?([^\r\n"']++)""", re.MULTILINE)


def read_assets(tree: Tree, all_found: Sequence[Found], context: Context, is_project: bool) -> list[Asset]:
    """Those that can be read. Each of the others has a stand-in among `tree.owners`."""
    paths = {found.path for found in all_found}
    attempts = {found: attempt(tree, found, context, paths) for found in all_found}
    names = unique_names({found: asset for found, (asset, _, _) in attempts.items()})
    assets = []
    for found, (asset, diagnostics, is_read) in attempts.items():
        called = invoked_as(found, asset, is_project)
        if names.get(found, asset.name) != asset.name:  # The overrides of pack.yaml go by the new name.
            asset, diagnostics, is_read = attempt(tree, found, context, paths, names[found])
        asset = asset if asset.called == called else replace(asset, invoked_as=called)
        tree.report(*diagnostics)
        tree.blame(diagnostics, asset)
        assets += [asset] if is_read else []
    tree.report(*shadowed(assets))
    _blame_refused_entries(tree)
    return assets


def attempt(
    tree: Tree, found: Found, context: Context, paths: Collection[str], unique_name: str = ""
) -> tuple[Asset, list[Diagnostic], bool]:
    """The asset or its stand-in, what there is to say of it, and whether it was read."""
    with tree.reporting_apart() as diagnostics, tree.reporting():
        more: dict[str, Any] = {"resources": _resources(tree, found.path, paths)} if found.kind is Kind.SKILL else {}
        asset = read_asset(
            tree,
            found.kind,
            found.name,
            found.path,
            context,
            unique_name=unique_name,
            declared=found.declared,
            native=found.native,
            **more,
        )
        return asset, diagnostics, True
    return (
        TYPES[found.kind](name=unique_name or _likely_name(tree, found), location=Location(found.path)),
        diagnostics,
        False,
    )


def _likely_name(tree: Tree, found: Found) -> str:
    if found.kind is not Kind.AGENT:
        return found.name
    line = _NAME_LINE.search(tree.saved.get(found.path, b""))
    return (line and line[1].decode(errors="replace").strip()) or posixpath.basename(found.name)


def _blame_refused_entries(tree: Tree) -> None:
    """A symlink that leads out of the pack was never found as an asset, so it gets the name that its path gives."""
    for error in codes.errors_among(tree.diagnostics):
        path = error.location.path
        for kind, place in () if error in tree.owners else tree.searched:
            if path.startswith(place + "/"):
                name = path[len(place) + 1 :].removesuffix(".md")
                location = Location(f"{path}/SKILL.md") if kind is Kind.SKILL else error.location
                tree.blame([error], TYPES[kind](name=name, location=location))


def _resources(tree: Tree, skill_file: str, assets: Collection[str]) -> tuple[Resource, ...]:
    folder = skill_file.rpartition("/")[0]
    resources = []

    def is_own(path: str) -> bool:
        """At the root, the skill shares its folder with other assets, and with files such as `.env`."""
        return path != skill_file if folder else is_visible(path) and path not in assets and path != CATALOGUE

    for path in tree.walk(folder, is_own):
        with tree.reporting():
            if file := tree.swept(path):
                resources.append(replace(file, path=path[len(folder) :].lstrip("/")))
    return tuple(resources)
