"""A disarmed copy of the unbuilt source, in the form in which its users get it."""

import json
import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harnessc.diagnostics.errors import PackError
from harnessc.read import private
from harnessc.read.installed import source_tree
from harnessc.read.source import Source
from harnessc.read.tree import Tree
from harnessc.verify.sandbox.disarm_files import MARKETPLACE, Disarmed, disarm_folder, is_loaded_as_text
from harnessc_ir import Resource
from harnessc_targets.emit.naming import slug
from harnessc_targets.spec.probe import Json

# Claude Code refuses the names of the official marketplaces from a local folder.
_MARKETPLACE_NAME = "harnessc-source"
_OF_A_PROJECT = (".claude", ".mcp.json", "CLAUDE.md")


@dataclass(frozen=True)
class SourceCopy:
    folder: Path  # A project, a plugin, or a marketplace of that one plugin.
    disarmed: Disarmed
    entry: str = ""  # What to install from the marketplace.


def copy_source(source: Source, wanted: str | None, folder: Path) -> SourceCopy:
    """`wanted` is the plugin that the user named, if any."""
    root = folder / source.prefix
    root.mkdir(parents=True, exist_ok=True)
    for file in _public_files(source):
        (root / file.path).parent.mkdir(parents=True, exist_ok=True)
        (root / file.path).write_bytes(file.content)
        (root / file.path).chmod(0o755 if file.executable else 0o644)
    entry = None if source.pack.is_project else _entry(source, wanted)
    disarmed = disarm_folder(root, entry)
    if not entry:
        return SourceCopy(folder, disarmed)
    plugins = [disarmed.entry | {"source": f"./{source.prefix.removesuffix('/')}"}]
    marketplace = {"name": _MARKETPLACE_NAME, "owner": {"name": "harnessc"}, "plugins": plugins}
    (folder / MARKETPLACE).parent.mkdir(exist_ok=True)
    (folder / MARKETPLACE).write_text(json.dumps(marketplace).replace("!", "\\u0021"), "utf-8")
    return SourceCopy(folder, disarmed, f"{entry['name']}@{_MARKETPLACE_NAME}")


def _public_files(source: Source) -> Iterator[Resource]:
    """The tree follows no symlink out of the pack. What `carry` lets in is still left out if it is private."""
    tree = source_tree(source.tree.root, source.tree.boundary, source.tree.hidden)
    tree.admit(posixpath.normpath(path) for path in source.config.carry or ())

    def is_wanted(path: str) -> bool:
        is_in_reach = not source.pack.is_project or path.partition("/")[0] in _OF_A_PROJECT
        return is_in_reach and not private.by_name(posixpath.basename(path))

    for path in tree.walk("", is_wanted):
        with suppress(PackError):
            if not is_loaded_as_text(path):
                yield Resource(path, b"", bool(Path(tree.root, path).stat().st_mode & 0o100))
            elif not private.by_content(path, (file := tree.resource(path)).content):
                yield file


def _entry(source: Source, wanted: str | None) -> Json | None:
    try:
        listed = json.loads(Tree(source.tree.boundary).text(MARKETPLACE))["plugins"]
        entries = [entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("name"), str)]
    except (PackError, ValueError, LookupError, TypeError):
        return None

    def likeness(entry: Json) -> tuple[bool, bool]:
        is_here = posixpath.normpath(str(entry.get("source"))) == posixpath.normpath(source.prefix)
        return slug(entry["name"]) == slug(wanted or source.out_folder or source.pack.name), is_here

    return max((entry for entry in entries if any(likeness(entry))), key=likeness, default=None)
