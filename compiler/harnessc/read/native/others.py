"""All that a project or a pack has for the harnesses other than Claude Code."""

from collections.abc import Mapping, Sequence
from typing import Any

from harnessc.read.claude.assets import Context
from harnessc.read.native.assets import with_native_assets
from harnessc.read.native.copies import Rank, merged_servers
from harnessc.read.native.packs import PackManifest, gather_pack, plugin_of
from harnessc.read.native.permissions import native_permissions
from harnessc.read.native.project import gather_project
from harnessc.read.syntax.document import Document
from harnessc.read.tree import Tree
from harnessc_ir import Asset, Field, McpServer, Permission, Plugin


class Others:
    def __init__(self, tree: Tree, manifests: Sequence[PackManifest], entry: Document | None, rank: Rank) -> None:
        """Without `manifests`, the folder is a project."""
        self.rank, self.harness = rank, manifests[0].target.harness if manifests else ""
        self.gathered, documents = gather_pack(tree, manifests) if manifests else (gather_project(tree, rank), [])
        rules = [] if manifests else [each for each in native_permissions(tree) if rank(each.location.path) is not None]
        self.permissions = [each for each in rules if isinstance(each, Permission)]
        self.gathered.settings += (each for each in rules if isinstance(each, Field))
        self.documents = [*documents, *filter(None, [entry])]

    @property
    def manifests(self) -> list[Mapping[str, Any]]:
        return [document.data for document in self.documents]

    @property
    def settings(self) -> list[Field]:
        """Complete once the assets are read."""
        return [each for each in dict.fromkeys(self.gathered.settings) if self.rank(each.location.path) is not None]

    def plugin(self, name: str) -> Plugin | None:
        return plugin_of(name, self.harness, self.documents) if self.harness else None

    def with_assets(self, own: Sequence[Asset], context: Context) -> list[Asset]:
        return with_native_assets(self.gathered, own, context, self.rank)

    def with_servers(self, own: Sequence[McpServer]) -> list[McpServer]:
        return merged_servers(self.gathered.tree, [*own, *self.gathered.servers], self.rank)
