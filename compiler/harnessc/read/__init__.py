"""Read: files to IR. As lenient as Claude Code, except where leniency would lose or widen something in silence."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError, UsageError, unknown
from harnessc.read.installed import source_tree
from harnessc.read.source import Source, read_source
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree, inside
from harnessc_ir import Diagnostic, Location, Severity
from harnessc_targets.emit.naming import slug

MARKETPLACE = ".claude-plugin/marketplace.json"


@dataclass(frozen=True)
class Reading:
    """All that was read from one folder: one source, or one for each local plugin of a marketplace."""

    tree: Tree
    sources: Sequence[Source]

    @property
    def diagnostics(self) -> Iterator[Diagnostic]:
        if not any(source.tree is self.tree for source in self.sources):
            yield from self.tree.diagnostics
        for source in self.sources:
            yield from (within(source, diagnostic) for diagnostic in source.tree.diagnostics)

    def raise_errors(self) -> None:
        if errors := [found for found in self.diagnostics if found.severity is Severity.ERROR]:
            raise PackError(*sorted(set(errors)))

    def only_source(self) -> Source:
        """For the commands that take one pack, read without error."""
        if len(self.sources) > 1:
            names = ", ".join(source.out_folder for source in self.sources)
            raise UsageError(f"this marketplace has several plugins; choose one with --plugin: {names}")
        self.raise_errors()
        return self.sources[0]


def within(source: Source, diagnostic: Diagnostic) -> Diagnostic:
    """With its path as seen from the folder that the user named."""
    return replace(diagnostic, location=seen_from_root(source, diagnostic.location)) if source.prefix else diagnostic


def seen_from_root(source: Source, location: Location) -> Location:
    is_shared = location.path in (MARKETPLACE, source.config_file)
    return location if is_shared else replace(location, path=os.path.normpath(source.prefix + location.path))


def read(
    folder: str,
    config_file: str | None = None,
    plugin: str | None = None,
    hidden: Sequence[str] = (),
) -> Reading:
    """`hidden` folders are outputs. Neither they nor what the ledgers say was installed is ever read as source."""
    if not os.path.isdir(folder):
        raise UsageError(f"'{folder}' is not a folder")
    absolute = os.path.abspath(folder)
    is_claude_folder = os.path.basename(absolute) == ".claude"
    tree = source_tree(os.path.dirname(absolute) if is_claude_folder else absolute, hidden=hidden)
    if not is_claude_folder and tree.has(MARKETPLACE):
        sources: list[Source] = []
        with tree.reporting():
            sources += _read_marketplace(tree, config_file, plugin)
        return Reading(tree, sources)
    source = read_source(tree, config_file, project=is_claude_folder)
    if plugin and slug(plugin) != source.pack.name:
        raise unknown("plugin", plugin, [source.pack.name])
    return Reading(tree, [source])


def listed_plugins(folder: str) -> set[str] | None:
    """The names in a marketplace's list, without reading the plugins. None unless the folder has a valid one."""
    with suppress(PackError):
        plugins = read_json(Tree(folder), MARKETPLACE).valid("marketplace").data["plugins"]
        return {slug(entry["name"]) for entry in plugins}
    return None


def _read_marketplace(tree: Tree, config_file: str | None, plugin: str | None) -> Iterator[Source]:
    marketplace = read_json(tree, MARKETPLACE).valid("marketplace")
    names = [entry["name"] for entry in marketplace.data["plugins"]]
    if plugin and slug(plugin) not in map(slug, names):
        raise unknown("plugin", plugin, names)
    base = marketplace.data.get("metadata", {}).get("pluginRoot", "")
    local: dict[str, tuple[str, Document]] = {}
    for index, name in enumerate(names):
        with tree.reporting():
            entry = marketplace.below("plugins", index)
            is_wanted = not plugin or slug(plugin) == slug(name)
            if is_wanted and (folder := _local_folder(tree, entry.valid("plugin"), base)) is not None:
                if slug(name) in local:
                    raise codes.INVALID_VALUE.refusal(entry.locate("name"), f"two plugins are named '{slug(name)}'")
                local[slug(name)] = folder, entry
    if not local:
        raise codes.EMPTY_PACK.refusal(marketplace.locate("plugins"), "the marketplace has no local plugin to build")
    for name, (folder, entry) in local.items():
        own = source_tree(os.path.join(tree.root, folder), tree.root, tree.hidden)
        source = read_source(own, config_file, entry)
        source = replace(source, marketplace="" if plugin else slug(str(marketplace.data.get("name", ""))))
        yield replace(source, prefix=folder and f"{folder}/", out_folder=name if len(local) > 1 else "")


def _local_folder(tree: Tree, entry: Document, base: str) -> str | None:
    name, written, location = entry.data["name"], entry.data["source"], entry.locate("source")
    if not isinstance(written, str) or "://" in written:
        hint = "clone it and build that folder"
        tree.report(codes.SKIPPED_SOURCE.at(location, f"plugin '{name}' is remote, so it is skipped", hint))
        return None
    candidates = [inside("", written), inside(base, written)]
    if None in candidates:
        raise codes.OUTSIDE_PACK.refusal(location, f"the source of plugin '{name}' leads out of the marketplace")
    for folder in candidates[::-1]:
        if folder is not None and tree.has(folder) and tree.is_dir(folder):
            return folder
    raise codes.INVALID_VALUE.refusal(location, f"the source of plugin '{name}' is not a folder of the marketplace")
