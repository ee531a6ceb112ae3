"""The plugins of a marketplace that lie in its own folder."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError, unknown
from harnessc.read.claude.manifest import PLUGIN_MANIFEST
from harnessc.read.installed import source_tree
from harnessc.read.recognise import native_marketplace
from harnessc.read.source import Source, read_source
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree, inside
from harnessc.write.paths import folders_of
from harnessc_ir import Diagnostic, Location
from harnessc_targets.emit.naming import slug

if TYPE_CHECKING:
    from harnessc_targets.spec.target import Target

MARKETPLACE = ".claude-plugin/marketplace.json"
_REPOSITORY = re.compile(r"([^/:]++/[^/:]+?)(?:\.git)?/?$")
_EXAMPLES = 3


def within(source: Source, diagnostic: Diagnostic) -> Diagnostic:
    """With its path as seen from the folder that the user named."""
    return replace(diagnostic, location=seen_from_root(source, diagnostic.location)) if source.prefix else diagnostic


def seen_from_root(source: Source, location: Location) -> Location:
    is_shared = location.path in (source.listed_in, source.config_file)
    return location if is_shared else replace(location, path=os.path.normpath(source.prefix + location.path))


def listed_plugins(folder: str) -> set[str] | None:
    """The names in a marketplace's list, without reading the plugins. None unless the folder has a valid one."""
    with suppress(PackError):
        path, _ = marketplace_in(tree := Tree(folder)) or (MARKETPLACE, None)
        plugins = read_json(tree, path).valid("marketplace").data["plugins"]
        return {slug(entry["name"]) for entry in plugins}
    return None


def marketplace_in(tree: Tree) -> "tuple[str, Target | None] | None":
    """The path of its list of plugins, and the harness that the list is for unless that is Claude Code."""
    return (MARKETPLACE, None) if tree.has(MARKETPLACE) else native_marketplace(tree)


def read_marketplace(tree: Tree, config_file: str | None, plugin: str | None) -> list[Source]:
    path, listed_by = marketplace_in(tree) or (MARKETPLACE, None)
    marketplace = read_json(tree, path)
    local = _local_plugins(tree, marketplace, plugin)
    if not plugin and tree.exists(PLUGIN_MANIFEST) and all(folder for folder, _ in local.values()):
        if not local:  # Claude Code still loads the folder itself as a plugin.
            return [read_source(tree, config_file)]
        if slug(str(_manifest(tree, "").get("name"))) not in local:
            hint = 'list it with "source": "./"'
            tree.report(codes.SKIPPED_SOURCE.at(Location(PLUGIN_MANIFEST), "the marketplace omits this plugin", hint))
    if not local:
        raise codes.EMPTY_PACK.refusal(marketplace.locate("plugins"), "the marketplace has no local plugin to build")
    sources = []
    for name, (folder, entry) in local.items():
        own_tree = source_tree(os.path.join(tree.root, folder), tree.root, tree.hidden)
        source = replace(read_source(own_tree, config_file, entry, listed_by=listed_by), listed_in=path)
        source = replace(source, marketplace="" if plugin else slug(str(marketplace.data.get("name", ""))))
        sources.append(replace(source, prefix=folder and f"{folder}/", out_folder=name if len(local) > 1 else ""))
    _forget_what_another_builds(sources)
    if all(map(_is_empty, sources)):
        return sources
    for source, (_, entry) in zip(sources, local.values(), strict=True):
        if _is_empty(source):
            _skip(tree, source, entry)
    return [source for source in sources if not _is_empty(source)]


def _local_plugins(tree: Tree, marketplace: Document, plugin: str | None) -> dict[str, tuple[str, Document]]:
    """The folder and the entry of each that is wanted."""
    entries = list(_entries(tree, marketplace, reports=not plugin))
    if plugin:
        names = [entry.data["name"] for entry in entries]
        if slug(plugin) not in map(slug, names):
            raise unknown("plugin", plugin, names)
        same = [entry for entry in entries if slug(entry.data["name"]) == slug(plugin)]
        entries = [entry for entry in same if entry.data["name"] == plugin] or same
    base = marketplace.data.get("metadata", {}).get("pluginRoot", "")
    local: dict[str, tuple[str, Document]] = {}
    remote = []
    for entry in entries:
        entry = _with_plain_source(entry)
        name, written = entry.data["name"], entry.data["source"]
        with tree.reporting():
            is_remote = not isinstance(written, str) or "://" in written
            folder = _own_copy(tree, entry) if is_remote else _local_folder(tree, entry, base)
            if folder is None:
                remote += [entry] if is_remote else []
            elif slug(name) not in local:
                local[slug(name)] = folder, entry.valid("plugin")
            elif local[slug(name)][1].data["name"] == name:
                tree.report(codes.SKIPPED_SOURCE.at(entry.locate("name"), f"an earlier plugin is named '{name}' too"))
            else:
                raise codes.INVALID_VALUE.refusal(entry.locate("name"), f"two plugins are named '{slug(name)}'")
    tree.report(*_remote(remote))
    return local


def _with_plain_source(entry: Document) -> Document:
    """A list may give a folder as `{"source": "local", "path": ...}`."""
    source = entry.data["source"]
    is_local = isinstance(source, dict) and source.get("source") == "local" and isinstance(source.get("path"), str)
    return replace(entry, data=entry.data | {"source": source["path"]}) if is_local else entry


def _entries(tree: Tree, marketplace: Document, reports: bool) -> Iterator[Document]:
    """Those that have a name and a source."""
    faults = marketplace.faults("marketplace")
    if whole := [fault for place, fault in faults.items() if len(place) < 2 or place[0] != "plugins"]:
        raise PackError(*whole)
    tree.report(*(codes.as_skipped(fault, "the plugin") for fault in faults.values() if reports))
    malformed = {place[1] for place in faults}
    count = len(marketplace.data["plugins"])
    return (marketplace.below("plugins", index) for index in range(count) if index not in malformed)


def _local_folder(tree: Tree, entry: Document, base: str) -> str | None:
    name, written, location = entry.data["name"], entry.data["source"], entry.locate("source")
    candidates = [inside("", written), inside(base, written)]
    if None in candidates:
        raise codes.OUTSIDE_PACK.refusal(location, f"the source of plugin '{name}' leads out of the marketplace")
    for folder in candidates if written.startswith(".") else candidates[::-1]:
        if folder is not None and tree.has(folder) and tree.is_dir(folder):
            return folder
    message = f"the source of plugin '{name}' is not a folder of the marketplace, so the plugin is skipped"
    tree.report(codes.SKIPPED_SOURCE.at(location, message, "correct the path, or remove the entry"))
    return None


def _own_copy(tree: Tree, entry: Document) -> str | None:
    """The folder of a remote plugin that is this very repository, as its manifest's name or repository shows."""
    source = entry.data["source"] if isinstance(entry.data["source"], dict) else {"url": entry.data["source"]}
    folder = inside("", str(source.get("path", "")))
    if folder is None or not (manifest := _manifest(tree, folder)):
        return None
    named = _repository(source.get("repo") or source.get("url"))
    is_same = named and named == _repository(manifest.get("repository"))
    return folder if is_same or slug(str(manifest.get("name"))) == slug(entry.data["name"]) else None


def _manifest(tree: Tree, folder: str) -> Mapping[str, Any]:
    """Empty if it has a fault, which is reported where the plugin is read."""
    with suppress(PackError), tree.reporting_apart():
        return dict(read_json(tree, posixpath.join(folder, PLUGIN_MANIFEST)).valid("mapping").data)
    return {}


def _repository(address: object) -> str:
    """`owner/name`."""
    match = _REPOSITORY.search(address[-300:].lower()) if isinstance(address, str) else None
    return match[1] if match else ""


def _remote(entries: list[Document]) -> Iterator[Diagnostic]:
    names = ", ".join(f"'{entry.data['name']}'" for entry in entries[:_EXAMPLES])
    more = f" and {len(entries) - _EXAMPLES:,} more" if len(entries) > _EXAMPLES else ""
    what = (
        f"plugin {names} is remote, so it is" if len(entries) == 1 else f"plugins {names}{more} are remote, so they are"
    )
    for first in entries[:1]:
        yield codes.SKIPPED_SOURCE.at(first.locate("source"), f"{what} skipped", "to build one, clone it")


def _is_empty(source: Source) -> bool:
    return any(found.code == codes.EMPTY_PACK.code for found in source.tree.diagnostics)


def _skip(tree: Tree, source: Source, entry: Document) -> None:
    """The marketplace keeps an empty plugin's warnings, and the record of what was read, which the cache needs."""
    message = f"plugin '{entry.data['name']}' has nothing to build, so it is skipped"
    tree.report(codes.SKIPPED_SOURCE.at(entry.locate("source"), message))
    tree.report(*(within(source, found) for found in source.tree.diagnostics if found.code != codes.EMPTY_PACK.code))
    tree.footprint |= source.tree.footprint
    tree.consulted |= source.tree.consulted


def _forget_what_another_builds(sources: list[Source]) -> None:
    """Plugins may share a folder or lie within each other, so what is a stray to one may be an asset of the next."""
    built = {source.prefix + node.location.path for source in sources for node in source.pack.nodes} - {MARKETPLACE}
    built |= folders_of(built)
    for source in sources:
        source.tree.diagnostics[:] = [
            found
            for found in source.tree.diagnostics
            if found not in source.strays or source.prefix + found.location.path not in built
        ]
