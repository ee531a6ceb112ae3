"""The places that a plugin and a project keep each kind in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import FOLDERS, Found, find, is_markdown, is_visible, skill_file
from harnessc.read.claude.hooks import hook_modules, read_hooks, read_hooks_file
from harnessc.read.claude.manifest import PLUGIN_MANIFEST, Declarations
from harnessc.read.claude.mcp import read_servers
from harnessc.read.claude.settings import default_agents, permissions, project_settings, switched
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Field, Hook, Kind, Location, McpServer, Permission

HOOKS_FILE = "hooks/hooks.json"


@dataclass
class Contents:
    base: str = ""  # `.claude/` in a project.
    found: list[Found] = field(default_factory=list)
    hooks: list[Hook] = field(default_factory=list)
    hook_files: list[str] = field(default_factory=list)
    hook_modules: tuple[str, ...] = ()
    servers: list[McpServer] = field(default_factory=list)
    permissions: list[Permission] = field(default_factory=list)
    settings: list[Field] = field(default_factory=list)
    declarations: Declarations | None = None  # None for a project.


def read_project(tree: Tree) -> Contents:
    contents = Contents(base=".claude/")
    for kind, folder in FOLDERS.items():
        contents.found += find(tree, kind, [f".claude/{folder}"])
    written: Mapping[str, Any] = {}
    with tree.reporting():
        if tree.has(".claude/settings.json"):
            settings = read_json(tree, ".claude/settings.json").valid("mapping")
            written = settings.data
            contents.settings += project_settings(settings)
            contents.permissions += permissions(settings)
            contents.hooks += read_hooks(tree, settings) if "hooks" in settings.data else []
    with tree.tolerating("the file"):
        contents.servers += read_servers(tree, read_json(tree, ".mcp.json")) if tree.has(".mcp.json") else []
    contents.servers = switched(contents.servers, written)
    uncarried = filter(tree.exists, [".claude/output-styles", ".claude/workflows"])
    contents.settings += (Field(path, True, Location(path)) for path in uncarried)
    return contents


def read_plugin(tree: Tree, entry: Document | None) -> Contents:
    """`entry` is the plugin's entry in a marketplace, which may declare what a manifest does."""
    declared = Declarations(tree, entry)
    contents = Contents(declarations=declared)
    for kind, folder in FOLDERS.items():
        contents.found += find(tree, kind, _places(declared, kind, folder))
        contents.found += _mapped_commands(declared) if kind is Kind.COMMAND else ()
        tree.report(*_unlisted(tree, folder, contents.found) if declared.replaces(folder) else ())
    contents.hook_files = _files(declared, "hooks", HOOKS_FILE)
    for path in contents.hook_files:
        with tree.reporting():
            contents.hooks += read_hooks_file(tree, path)
    for path in _files(declared, "mcpServers", ".mcp.json"):
        with tree.reporting():
            contents.servers += read_servers(tree, read_json(tree, path))
    for hooks in declared.inline("hooks"):
        if "hooks" in hooks.data:
            message = "Claude Code takes the events here without 'hooks' around them; the bundles have these hooks"
            tree.report(codes.NEAR_MISS.at(hooks.locate("hooks"), message, "remove the inner 'hooks'"))
        inline = read_hooks(tree, hooks if "hooks" in hooks.data else hooks.wrapped("hooks"))
        is_listed = entry is not None and hooks.places is entry.places
        contents.hooks = [*(_not_replaced(tree, contents.hooks, inline) if is_listed else contents.hooks), *inline]
    for servers in declared.inline("mcpServers"):
        contents.servers += read_servers(tree, servers)
    contents.hook_modules = hook_modules(tree, HOOKS_FILE)
    contents.settings += [Field("modules", True, Location(HOOKS_FILE))] if contents.hook_modules else []
    contents.settings += [*declared.unmodelled(), *default_agents(tree, declared.documents)]
    is_declared = declared.documents or tree.exists("pack.yaml")
    if not is_declared and any(tree.exists(f".claude/{folder}") for folder in FOLDERS.values()):
        message = "this folder is not read, because the pack has assets at its root"
        tree.report(codes.SKIPPED_SOURCE.at(Location(".claude"), message, "to build it instead, name it as the pack"))
    return contents


def _places(declared: Declarations, kind: Kind, folder: str) -> list[str]:
    tree, entry = declared.tree, declared.entry
    # Several plugins can share a marketplace's root, and then each lists its own skills.
    if kind is Kind.SKILL and entry and "skills" in entry.data and tree.root == tree.boundary:
        return list(declared.paths_in(entry, folder))
    named = declared.paths(folder)
    if declared.replaces(folder):
        return named
    is_one_skill = kind is Kind.SKILL and not (named or tree.exists(folder)) and skill_file(tree, "")
    return ["" if is_one_skill else folder, *named]


def _not_replaced(tree: Tree, own: Iterable[Hook], listed: Iterable[Hook]) -> Iterator[Hook]:
    events = {hook.event for hook in listed}
    for hook in own:
        if hook.event in events:
            message = (
                f"the marketplace's entry has its own hooks for {hook.event}, so Claude Code does not run this one"
            )
            tree.report(codes.SKIPPED_SOURCE.at(hook.location, message, "keep an event's hooks in one place"))
        else:
            yield hook


def _mapped_commands(declared: Declarations) -> Iterator[Found]:
    for mapping in declared.inline("commands"):
        for name, command in ((name, mapping.below(name)) for name in mapping.data):
            if "content" in command.data:
                yield Found(Kind.COMMAND, name, command.locate().path, declared=command)
            elif "source" not in command.data:
                message = f"command '{name}' has neither 'source' nor 'content'"
                declared.tree.report(codes.SKIPPED_SOURCE.at(command.locate(), message))
            elif path := declared.found(command.data["source"], command.locate("source")):
                yield Found(Kind.COMMAND, name, path, declared=command)


def _unlisted(tree: Tree, folder: str, found: Iterable[Found]) -> Iterator[Diagnostic]:
    """What lies in a folder that the manifest does list is left to the accounting."""
    listed = {each.path for each in found}
    searched = {place for kind, place in tree.searched if FOLDERS[kind] == folder}
    for path in () if folder in searched else tree.walk(folder, lambda path: is_visible(path) and path not in searched):
        if is_markdown(path) and path not in listed:
            message = f"'{folder}' in the manifest does not list this file, so Claude Code does not load it"
            yield codes.SKIPPED_SOURCE.at(Location(path), message, f"to ship it, list it in {PLUGIN_MANIFEST}")


def _files(declared: Declarations, key: str, default: str) -> list[str]:
    named = declared.paths(key)
    return list(dict.fromkeys([default, *named] if declared.tree.has(default) else named))
