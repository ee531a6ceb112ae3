"""One plugin or project, read whole."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.read.accounting import unaccounted
from harnessc.read.claude.about import read_about
from harnessc.read.claude.assets import Context
from harnessc.read.claude.discover import FOLDERS, Found, is_markdown, is_visible
from harnessc.read.claude.hooks import numbered, stand_in
from harnessc.read.claude.kinds import read_assets
from harnessc.read.claude.mcp import all_servers
from harnessc.read.claude.places import Contents, read_plugin, read_project
from harnessc.read.config import Config, Selector, parse_config
from harnessc.read.ecc.curation import DEFAULT_MANIFEST, read_curation
from harnessc.read.ecc.install_manifests import read_install_manifests
from harnessc.read.recognise import is_project, native_manifests
from harnessc.read.syntax.document import Document
from harnessc.read.syntax.mentions import with_mentions_resolved
from harnessc.read.tree import Tree, decode, inside, read_file
from harnessc_ir import Asset, Diagnostic, Kind, Location, McpServer, Node, Pack, Resource
from harnessc_ir.nodes.mcp import in_tool_names

if TYPE_CHECKING:
    from harnessc.read.native.others import Others
    from harnessc_targets.spec.target import Target

NODE_FIELDS = FOLDERS | {Kind.HOOK: "hooks", Kind.MCP: "mcp_servers"}  # Of a pack.


@dataclass(frozen=True)
class Source:
    """A pack with what the later stages need besides. Its reading diagnostics are in `tree.diagnostics`."""

    pack: Pack
    tree: Tree
    config: Config
    components: Mapping[str, tuple[Selector, ...]] = field(default_factory=dict)
    config_file: str | None = None
    hook_files: tuple[str, ...] = ()
    unread: tuple[Node, ...] = ()  # A stand-in, with only a name and a location, for each that could not be read.
    strays: frozenset[Diagnostic] = frozenset()  # What the accounting reported.
    prefix: str = ""  # The plugin's folder within its marketplace, ending in a slash.
    out_folder: str = ""  # Set when several plugins are built side by side.
    listed_in: str = ""  # The path of the marketplace's file.
    marketplace: str = ""  # The name of the marketplace, if it was read with all its plugins.

    @property
    def whole(self) -> Pack:
        """With the stand-ins, which can be selected and left out like any other node."""
        more = {
            name: (*getattr(self.pack, name), *(node for node in self.unread if node.kind is kind))
            for kind, name in NODE_FIELDS.items()
        }
        return replace(self.pack, **more)  # type: ignore[arg-type]


def read_source(
    tree: Tree,
    config_file: str | None,
    entry: Document | None = None,
    project: bool = False,
    listed_by: "Target | None" = None,
) -> Source:
    """`listed_by` is the harness whose marketplace has the `entry`, unless that is Claude Code."""
    project = project or (entry is None and is_project(tree))
    config = _read_config(tree, ".claude/" if project else "", config_file)
    if config.carry:
        tree.admit(filter(None, (inside("", written) for written in config.carry)))
    others = _read_others(tree, config, project, entry, listed_by)
    contents = read_project(tree) if project else Contents() if others else read_plugin(tree, entry)
    components: dict[str, tuple[Selector, ...]] = {}
    with tree.reporting():
        profiles, components = read_install_manifests(tree)
        config = replace(config, profiles=profiles | dict(config.profiles))
    declared = contents.declarations
    manifests = [document.data for document in declared.documents] if declared else others.manifests if others else []
    # A marketplace's name for a plugin is the one that people install it by.
    listed = {"name": entry.data["name"]} if entry else {}
    about = read_about(tree, [config.about, listed, *manifests])
    plugin = declared.plugin(about["name"], config.about) if declared else None
    plugin = plugin and replace(plugin, hook_modules=contents.hook_modules)
    plugin = others.plugin(about["name"]) if others else plugin
    servers = all_servers(tree, contents.servers, contents.base)
    servers = others.with_servers(servers) if others else servers
    plugin_names = [about["name"], *(declared.names if declared else ())]
    context = Context(about["name"], config.changes_for, _own_servers(plugin_names, servers), frozenset(plugin_names))
    pack = Pack(
        **about,  # type: ignore[arg-type]
        **_assets(tree, contents.found, context, project, others),
        is_project=project,
        plugin=plugin,
        folder=os.path.basename(tree.root) or about["name"],
        hooks=tuple(replace(hook, pack=context.pack) for hook in numbered(contents.hooks)),
        hook_rules=_hook_rules(tree, contents.base),
        mcp_servers=tuple(replace(server, pack=context.pack) for server in servers),
        permissions=tuple(replace(each, pack=context.pack) for each in contents.permissions),
        settings=(*contents.settings, *(others.settings if others else ())),
        models=config.models,
        rule_budget=config.budgets.get("rules", Pack.rule_budget),
    )
    if project:
        from harnessc.read.instructions.rules import read_instructions  # A plugin has none.

        pack = replace(pack, rules=(*read_instructions(tree, config, context, pack.rules), *pack.rules))
    is_empty = not (contents.found or pack.has_content)
    if is_empty and not any(d.severity == "error" for d in tree.diagnostics):
        hint = (
            "name the folder that holds agents/, skills/, commands/, rules/, hooks/ or .claude/, "
            "or @core for our own pack; or run `harnessc init`"
        )
        tree.report(codes.EMPTY_PACK.at(Location("."), "there is nothing to build here", hint))
    with tree.reporting():
        if config.curation or tree.has(contents.base + DEFAULT_MANIFEST):
            path = inside("", config.curation or contents.base + DEFAULT_MANIFEST)
            if path is None:
                raise codes.OUTSIDE_PACK.refusal(Location(config.curation), "the manifest is outside the pack")
            pack = replace(pack, curation=read_curation(tree, path, pack.name))
    source = Source(
        pack, tree, config, components, config_file, tuple(contents.hook_files), _unread(tree, pack, manifests)
    )
    strays = unaccounted(tree, source.whole, bool(manifests)) if project or not others else []
    tree.report(*strays)
    return replace(source, strays=frozenset(strays))


def _read_others(
    tree: Tree, config: Config, project: bool, entry: Document | None, listed_by: "Target | None"
) -> "Others | None":
    """What is written for the other harnesses. A plugin of Claude Code does not pay for loading their tables."""
    manifests = [] if project or (entry and not listed_by) else native_manifests(tree, listed_by)
    if not (project or manifests):
        return None
    from harnessc.read.native.others import Others

    return Others(tree, manifests, entry, config.rank)


def _read_config(tree: Tree, base: str, config_file: str | None) -> Config:
    own = [path for path in (f"{base}pack.yaml", f"{base}pack.yml", "pack.yaml") if tree.type_of(path)]
    if own and own[0].endswith(".yml") and not config_file:
        tree.report(codes.NEAR_MISS.at(Location(own[0]), "this file is read, but its name is 'pack.yaml'", "rename it"))
    with tree.reporting():
        if config_file:
            if os.path.exists(config_file) and not os.path.isfile(config_file):  # Opening a pipe may never return.
                raise codes.UNREADABLE_FILE.refusal(Location(config_file), "it is not a regular file")
            file = read_file(os.path.abspath(config_file), config_file, limits.PACK_YAML_BYTES, tree.footprint)
        elif own:
            file = tree.resource(own[0], limits.PACK_YAML_BYTES)
        else:
            return Config()
        config, warnings = parse_config(decode(file), file.path)
        tree.report(*warnings)
        return config
    return Config()


def _own_servers(plugin_names: Iterable[str], servers: Sequence[McpServer]) -> dict[str, str]:
    """Claude Code calls a plugin's server `plugin_<plugin>_<server>`. No other harness or layout does."""
    return {
        in_tool_names(f"plugin_{plugin}_{server.name}"): in_tool_names(server.name)
        for plugin in plugin_names
        for server in servers
    }


def _assets(
    tree: Tree, found: list[Found], context: Context, is_project: bool, others: "Others | None"
) -> dict[str, Any]:
    if (count := len(found) + len(others.gathered.found if others else ())) > limits.ASSETS:
        message = f"the pack has {count:,} assets, and the limit is {limits.ASSETS:,}"
        tree.report(codes.OVER_LIMIT.at(Location("."), message))
        tree.searched.clear()  # None of them is read, so none is a stray.
        return {}
    assets = read_assets(tree, found, context, is_project)
    assets = _without_the_faulty(tree, assets) if is_project else assets
    assets = others.with_assets(assets, context) if others else assets
    assets = with_mentions_resolved(assets, context.plugin_names)
    return {plural: tuple(asset for asset in assets if asset.kind is kind) for kind, plural in FOLDERS.items()}


def _without_the_faulty(tree: Tree, assets: list[Asset]) -> list[Asset]:
    """A project's harness passes over such an asset, so it must not keep the team from getting the others."""
    faults = {error: nodes[0] for error, nodes in tree.owners.items() if isinstance(nodes[0], Asset)}
    skipped = {(node.kind, node.location) for error in faults for node in tree.owners.pop(error)}
    tree.diagnostics[:] = [
        codes.as_skipped(each, f"the {faults[each].kind}") if each in faults else each for each in tree.diagnostics
    ]
    return [asset for asset in assets if (asset.kind, asset.location) not in skipped]


def _hook_rules(tree: Tree, base: str) -> tuple[Resource, ...]:
    rules = []
    for path in filter(is_markdown, tree.walk(f"{base}hooks/rules", is_visible)):
        try:
            rules.append(Resource(path, tree.text(path).encode()))
        except PackError as error:
            tree.report(*error.diagnostics)
            tree.blame(error.diagnostics, stand_in(path, Location(path)))
    return tuple(rules)


def _unread(tree: Tree, pack: Pack, manifests: Iterable[Mapping[str, Any]]) -> tuple[Node, ...]:
    """A file of servers that cannot be read stands in for them under its own name."""
    declared = [manifest.get("mcpServers") for manifest in manifests]
    written = [each for value in declared for each in (value if isinstance(value, list) else [value])]
    files = {".mcp.json", *(inside("", each) for each in written if isinstance(each, str))}
    for error in codes.errors_among(tree.diagnostics):
        if error.location.path in files:
            tree.blame([error], McpServer(name=error.location.path, location=error.location))
    owners = {(node.kind, node.name): node for nodes in tree.owners.values() for node in nodes}
    read = {(node.kind, node.name) for node in pack.nodes} if owners else set()
    return tuple(node for key, node in owners.items() if key not in read)
