"""One plugin or project, read whole."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc.diagnostics import codes, limits
from harnessc.read.claude.about import read_about
from harnessc.read.claude.assets import Context, read_asset
from harnessc.read.claude.discover import FOLDERS, Found, is_markdown, is_visible
from harnessc.read.claude.mcp import read_servers
from harnessc.read.claude.places import Contents, is_project, read_plugin, read_project
from harnessc.read.config import Config, Selector, parse_config
from harnessc.read.ecc.curation import DEFAULT_MANIFEST, read_curation
from harnessc.read.ecc.install_manifests import read_install_manifests
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.syntax.mentions import with_mentions_resolved
from harnessc.read.tree import IGNORED, Tree, decode, inside, read_file
from harnessc_ir import Asset, Diagnostic, Kind, Location, McpServer, Pack, Resource
from harnessc_ir.nodes.mcp import in_tool_names

CATALOGUE = "mcp-configs"


@dataclass(frozen=True)
class Source:
    """A pack with what the later stages need besides. Its reading diagnostics are in `tree.diagnostics`."""

    pack: Pack
    tree: Tree
    config: Config
    components: Mapping[str, tuple[Selector, ...]] = field(default_factory=dict)
    config_file: str | None = None
    hook_files: tuple[str, ...] = ()
    prefix: str = ""  # The plugin's folder within its marketplace, ending in a slash.
    out_folder: str = ""  # Set when several plugins are built side by side.
    marketplace: str = ""  # The name of the marketplace, if it was read with all its plugins.


def read_source(tree: Tree, config_file: str | None, entry: Document | None = None, project: bool = False) -> Source:
    project = project or (entry is None and is_project(tree))
    config = _read_config(tree, ".claude/" if project else "", config_file)
    if config.carry:
        tree.admit(filter(None, (inside("", written) for written in config.carry)))
    contents = read_project(tree) if project else read_plugin(tree, entry)
    components: dict[str, tuple[Selector, ...]] = {}
    with tree.reporting():
        profiles, components = read_install_manifests(tree)
        config = replace(config, profiles=profiles | dict(config.profiles))
    declared = contents.declarations
    # A marketplace's name for a plugin is the one that people install it by.
    listed = {"name": entry.data["name"]} if entry else {}
    about = read_about(tree, [config.about, listed, *(each.data for each in (declared.documents if declared else ()))])
    plugin = declared.plugin(about["name"], config.about) if declared else None
    servers = (*contents.servers, *_catalogue(tree, contents))
    plugin_names = [about["name"], *(declared.names if declared else ())]
    context = Context(about["name"], config.changes_for, _own_servers(plugin_names, servers), frozenset(plugin_names))
    pack = Pack(
        **about,  # type: ignore[arg-type]
        **_assets(tree, contents.found, context),
        is_project=project,
        plugin=plugin,
        folder=os.path.basename(tree.root) or about["name"],
        hooks=tuple(replace(hook, pack=context.pack) for hook in contents.hooks),
        hook_rules=_hook_rules(tree, contents.base),
        mcp_servers=tuple(replace(server, pack=context.pack) for server in servers),
        permissions=tuple(replace(each, pack=context.pack) for each in contents.permissions),
        settings=tuple(contents.settings),
        models=config.models,
        rule_budget=config.budgets.get("rules", Pack.rule_budget),
    )
    is_empty = not (contents.found or pack.has_content)
    if project or is_empty:
        tree.report(*_personal_files(tree))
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
    return Source(pack, tree, config, components, config_file, tuple(contents.hook_files))


def _personal_files(tree: Tree) -> Iterator[Diagnostic]:
    """Claude Code obeys these here, so their owner would expect them in the output."""
    for path in (".claude", ".claude/settings.json", ".mcp.json", "CLAUDE.md"):
        if tree.exists(os.path.dirname(path)) and tree.why_withheld(path) == IGNORED:
            hint = "it is taken for personal; to share it, stop ignoring it"
            yield codes.SKIPPED_SOURCE.at(Location(path), f"{IGNORED}, so it is not part of the pack", hint)


def _read_config(tree: Tree, base: str, config_file: str | None) -> Config:
    own = [path for path in (f"{base}pack.yaml", f"{base}pack.yml", "pack.yaml") if tree.has(path)]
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


def _assets(tree: Tree, found: list[Found], context: Context) -> dict[str, Any]:
    if len(found) > limits.ASSETS:
        message = f"the pack has {len(found):,} assets, and the limit is {limits.ASSETS:,}"
        tree.report(codes.OVER_LIMIT.at(Location("."), message))
        return {}
    paths = {each.path for each in found}
    assets: list[Asset] = []
    for kind, name, path in found:
        with tree.reporting():
            more = {"resources": _resources(tree, path, paths)} if kind is Kind.SKILL else {}
            assets.append(read_asset(tree, kind, name, path, context, **more))
    assets = with_mentions_resolved(assets, context.plugin_names)
    return {plural: tuple(asset for asset in assets if asset.kind is kind) for kind, plural in FOLDERS.items()}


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


def _hook_rules(tree: Tree, base: str) -> tuple[Resource, ...]:
    rules = []
    for path in filter(is_markdown, tree.walk(f"{base}hooks/rules", is_visible)):
        with tree.reporting():
            rules.append(Resource(path, tree.text(path).encode()))
    return tuple(rules)


def _catalogue(tree: Tree, contents: Contents) -> list[McpServer]:
    """A server that is both enabled and in the catalogue is the enabled one."""
    servers: dict[str, McpServer] = {}
    for path in tree.walk(contents.base + CATALOGUE, is_visible):
        with tree.reporting():
            listed = read_servers(tree, read_json(tree, path), enabled=False) if path.lower().endswith(".json") else []
            servers |= {server.name: server for server in listed}
    enabled = {server.name for server in contents.servers}
    return [server for name, server in servers.items() if name not in enabled]
