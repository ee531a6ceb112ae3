"""The places that a plugin and a project keep each kind in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import FOLDERS, Found, find, is_markdown, is_visible, skill_file
from harnessc.read.claude.hooks import read_hooks, read_hooks_file
from harnessc.read.claude.mcp import read_servers
from harnessc.read.claude.settings import default_agents, permissions, project_settings, switched
from harnessc.read.installed import source_tree
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree, inside
from harnessc_ir import Field, Hook, Kind, Location, McpServer, Permission

PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
HOOKS_FILE = "hooks/hooks.json"
_UNCARRIED_KEYS = (
    "outputStyles lspServers userConfig channels monitors dependencies settings workflows themes experimental"
).split()
_UNCARRIED_PATHS = ("output-styles", ".lsp.json")
_UNCARRIED_BESIDE_A_MANIFEST = ("settings.json", "bin", "monitors", "themes", "workflows")  # Any repository has these.


@dataclass
class Contents:
    base: str = ""  # `.claude/` in a project.
    found: list[Found] = field(default_factory=list)
    hooks: list[Hook] = field(default_factory=list)
    hook_files: list[str] = field(default_factory=list)
    servers: list[McpServer] = field(default_factory=list)
    permissions: list[Permission] = field(default_factory=list)
    settings: list[Field] = field(default_factory=list)
    manifests: list[Mapping[str, Any]] = field(default_factory=list)


def is_project(tree: Tree) -> bool:
    """A repository's own `commands/` or `hooks/` folder of code does not make it a plugin."""
    if not tree.has(".claude") or tree.exists(PLUGIN_MANIFEST) or tree.exists(HOOKS_FILE):
        return False
    scout = source_tree(tree.root, tree.boundary, tree.hidden)
    has_kinds = bool(skill_file(scout, "") or find(scout, Kind.SKILL, ["skills"])) or any(
        is_markdown(path) for folder in ("agents", "commands", "rules") for path in scout.walk(folder, is_visible)
    )
    tree.footprint |= scout.footprint
    return not has_kinds


def read_project(tree: Tree) -> Contents:
    contents = Contents(base=".claude/")
    for kind, folder in FOLDERS.items():
        contents.found += find(tree, kind, [f".claude/{folder}"])
    for name, path in (("common/claude-md", "CLAUDE.md"), ("common/claude-folder-md", ".claude/CLAUDE.md")):
        contents.found += [Found(Kind.RULE, name, path)] if tree.has(path) else []
    written: Mapping[str, Any] = {}
    with tree.reporting():
        if tree.has(".claude/settings.json"):
            settings = read_json(tree, ".claude/settings.json").valid("mapping")
            written = settings.data
            contents.settings += project_settings(settings)
            contents.permissions += permissions(settings)
            contents.hooks += read_hooks(tree, settings) if "hooks" in settings.data else []
    with tree.reporting():
        contents.servers += read_servers(tree, read_json(tree, ".mcp.json")) if tree.has(".mcp.json") else []
    contents.servers = switched(contents.servers, written)
    contents.settings += _uncarried(tree, [".claude/output-styles", ".claude/workflows"])
    return contents


def read_plugin(tree: Tree, entry: Document | None) -> Contents:
    """`entry` is the plugin's entry in a marketplace, which may declare what a manifest does."""
    manifests = [entry] if entry else []
    with tree.reporting():
        manifests += [read_json(tree, PLUGIN_MANIFEST).valid("plugin")] if tree.has(PLUGIN_MANIFEST) else []
    contents = Contents(manifests=[manifest.data for manifest in manifests])
    for kind, folder in FOLDERS.items():
        is_selection = entry is not None and kind is Kind.SKILL and "skills" in entry.data
        declared = [path for m in manifests[: 1 if is_selection else None] for path in _paths(tree, m, folder)]
        is_one_skill = kind is Kind.SKILL and not (declared or tree.exists(folder)) and skill_file(tree, "")
        contents.found += find(tree, kind, declared if is_selection else ["" if is_one_skill else folder, *declared])
    contents.hook_files = _files(tree, manifests, "hooks", HOOKS_FILE)
    for path in contents.hook_files:
        with tree.reporting():
            contents.hooks += read_hooks_file(tree, path)
    for path in _files(tree, manifests, "mcpServers", ".mcp.json"):
        with tree.reporting():
            contents.servers += read_servers(tree, read_json(tree, path))
    for manifest in manifests:
        _read_inline(tree, manifest, contents)
    contents.settings += _uncarried(tree, (*_UNCARRIED_PATHS, *(_UNCARRIED_BESIDE_A_MANIFEST if manifests else ())))
    contents.settings += default_agents(tree, manifests)
    is_declared = manifests or tree.exists("pack.yaml")
    if not is_declared and any(tree.exists(f".claude/{folder}") for folder in FOLDERS.values()):
        message = "this folder is not read, because the pack has assets at its root"
        tree.report(codes.SKIPPED_SOURCE.at(Location(".claude"), message, "to build it instead, name it as the pack"))
    return contents


def _uncarried(tree: Tree, paths: Iterable[str]) -> list[Field]:
    return [Field(path, True, Location(path)) for path in paths if tree.exists(path)]


def _read_inline(tree: Tree, manifest: Document, contents: Contents) -> None:
    for hooks in _inline(manifest, "hooks"):
        contents.hooks += read_hooks(tree, hooks if "hooks" in hooks.data else hooks.wrapped("hooks"))
    for servers in _inline(manifest, "mcpServers"):
        contents.servers += read_servers(tree, servers)
    contents.settings += [Field(key, True, manifest.locate(key)) for key in _UNCARRIED_KEYS if manifest.data.get(key)]


def _inline(manifest: Document, key: str) -> list[Document]:
    value = manifest.data.get(key)
    if isinstance(value, list):
        return [manifest.below(key, index) for index, item in enumerate(value) if isinstance(item, dict)]
    return [manifest.below(key)] if isinstance(value, dict) else []


def _files(tree: Tree, manifests: list[Document], key: str, default: str) -> list[str]:
    declared = [path for manifest in manifests for path in _paths(tree, manifest, key)]
    return list(dict.fromkeys([default, *declared] if tree.has(default) else declared))


def _paths(tree: Tree, manifest: Document, key: str) -> Iterator[str]:
    value = manifest.data.get(key)
    for index, written in enumerate([value] if isinstance(value, str) else value if isinstance(value, list) else ()):
        if not isinstance(written, str):
            continue
        path, location = inside("", written), manifest.locate(key, index)
        if path is None:
            tree.report(codes.OUTSIDE_PACK.at(location, f"'{written}' leads out of the pack"))
        elif tree.has(path):
            yield path
        else:
            tree.report(codes.SKIPPED_SOURCE.at(location, f"the manifest names '{written}', which does not exist"))
