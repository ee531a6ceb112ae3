"""Read: files to IR. As lenient as Claude Code, except where leniency would lose or widen something in silence."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from harnessc.diagnostics.errors import PackError, UsageError, unknown
from harnessc.read.installed import source_tree
from harnessc.read.marketplace import listed_plugins, marketplace_in, read_marketplace, seen_from_root, within
from harnessc.read.recognise import has_project_files, is_project, personal_places
from harnessc.read.source import Source, read_source
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Severity
from harnessc_targets.emit.naming import slug

__all__ = ["Reading", "has_team_configuration", "is_a_product", "listed_plugins", "read", "seen_from_root", "within"]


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


def has_team_configuration(folder: str) -> bool:
    """Whether it has any harness's project files, besides those that we installed. It may be a plugin too."""
    return os.path.isdir(folder) and has_project_files(source_tree(folder))


def is_a_product(folder: str) -> bool:
    """Whether it is read as a plugin, a marketplace or the like, unless the project is asked for."""
    tree = source_tree(folder)
    return bool(marketplace_in(tree)) or not is_project(tree)


def read(
    folder: str,
    config_file: str | None = None,
    plugin: str | None = None,
    hidden: Sequence[str] = (),
    as_project: bool = False,
    is_personal: bool = False,
) -> Reading:
    """`hidden` folders are outputs. Neither they nor what the ledgers say was installed is ever read as source.

    With `as_project`, the folder is read as a project even if it is a plugin or a marketplace too. With
    `is_personal`, the project's configuration that git ignores is read as well.
    """
    if not os.path.isdir(folder):
        raise UsageError(f"'{folder}' is not a folder")
    absolute = os.path.abspath(folder)
    is_claude_folder = os.path.basename(absolute) == ".claude"
    tree = source_tree(os.path.dirname(absolute) if is_claude_folder else absolute, hidden=hidden)
    tree.personal = personal_places() if is_personal else frozenset()
    as_project = as_project or is_claude_folder
    if not as_project and marketplace_in(tree):
        sources: list[Source] = []
        with tree.reporting():
            sources += read_marketplace(tree, config_file, plugin)
        return Reading(tree, sources)
    source = read_source(tree, config_file, project=as_project)
    if plugin and slug(plugin) != source.pack.name:
        raise unknown("plugin", plugin, [source.pack.name])
    return Reading(tree, [source])
