"""What lies in one harness's places: its assets, its servers, and all that is not carried."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.discover import FOLDERS, Found, is_visible, skill_file
from harnessc.read.native.data import read_data, tolerating
from harnessc.read.native.headers import NativeFormat, setting
from harnessc.read.native.servers import native_servers
from harnessc.read.syntax.document import Document, is_comment
from harnessc.read.tree import Tree
from harnessc_ir import Field, Kind, Location, McpServer
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.backwards import AssetFolder, ServerPlace, Uncarried, backwards_of
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.loading import loading_of
from harnessc_targets.spec.target import Target

_PROSE = (".md", ".mdc", ".markdown", ".toml")
_DATA = (".json", ".jsonc", ".toml", ".yaml")
_GATES = ("PreToolUse", "UserPromptSubmit")
_SKILL_DEPTH = 3
HIDDEN_SKILL_GROUPS = (".curated", ".experimental", ".system")


@dataclass
class Gathered:
    tree: Tree
    scope: Scope
    found: list[Found] = field(default_factory=list)
    servers: list[McpServer] = field(default_factory=list)
    settings: list[Field] = field(default_factory=list)
    directories: dict[str, str] = field(default_factory=dict)  # Of the rules that hold for a folder, by their paths.
    places: dict[str, str] = field(default_factory=dict)  # By an asset's path, the folder that it was found in.
    instructions: set[str] = field(default_factory=set)  # The paths of a pack's always-on text.
    _seen: set[tuple[Kind, str]] = field(default_factory=set)  # Harnesses share places, and the first reads each.

    def is_new(self, kind: Kind, path: str) -> bool:
        is_new = (kind, path) not in self._seen
        self._seen.add((kind, path))
        return is_new

    def add(self, target: Target, folder: AssetFolder, name: str, path: str, inline: Document | None = None) -> None:
        if inline or self.is_new(folder.kind, path):
            file = folder.file or target.files.get(folder.kind, AssetFile())
            native = NativeFormat(self.tree, target, self.scope, folder.kind, file, inline)
            self.found.append(Found(folder.kind, name, path, native=native))
            self.places[path] = folder.path

    def add_folder(self, target: Target, folder: AssetFolder, directory: str = "") -> None:
        """A manifest may name a single file as a folder."""
        tree, place = self.tree, posixpath.join(directory, folder.path)
        with tolerating(tree):
            if not tree.has(place):
                return
            if folder.kind is Kind.SKILL:
                for path in skills_below(tree, place if tree.is_dir(place) else posixpath.dirname(place)):
                    self.add(target, folder, posixpath.basename(posixpath.dirname(path) or tree.root), path)
                return
            base = place if tree.is_dir(place) else posixpath.dirname(place)
            suffixes = folder.suffixes or self._suffixes(target, folder.kind)
            for path in tree.walk(place, is_visible) if tree.is_dir(place) else [place]:
                suffix = next((suffix for suffix in suffixes if path.lower().endswith(suffix)), "")
                if _is_for_people(path) and not (suffix and suffix != ".md"):
                    continue
                if suffix:
                    name = posixpath.join(directory, path[len(base) : -len(suffix)].lstrip("/"))
                    self.add(target, folder, name, path)
                    self.directories |= {path: directory} if directory else {}
                elif path.lower().endswith(_PROSE) and (folder.kind, path) not in self._seen:
                    message = f"{target.title} reads only files that end in {suffixes[0]} as {FOLDERS[folder.kind]}"
                    tree.report(codes.SKIPPED_SOURCE.at(Location(path), message, "rename it, or move it elsewhere"))

    def _suffixes(self, target: Target, kind: Kind) -> tuple[str, ...]:
        backwards = backwards_of(target)
        in_a_pack = backwards.pack_suffixes.get(kind, ()) if self.scope is Scope.BUNDLE else ()
        return target.naming.suffixes.get(kind, ".md"), *backwards.suffixes.get(kind, ()), *in_a_pack

    def add_servers(self, target: Target, servers: Document) -> None:
        for each in native_servers(self.tree, target, self.scope, servers):
            self.servers.append(each) if isinstance(each, McpServer) else self.settings.append(each)

    def add_server_file(self, target: Target, place: ServerPlace, accounted: Collection[str] = ()) -> None:
        """`accounted` are the files whose other keys are read elsewhere."""
        with tolerating(self.tree, "the file"):
            if not (target.mcp and self.tree.has(place.path) and self.is_new(Kind.MCP, place.path)):
                return
            document = read_data(self.tree, place.path)
            container = place.container or target.mcp.files[self.scope].container
            if container in document.data:
                self.add_servers(target, document.below(container))
            elif self.scope is Scope.BUNDLE and posixpath.basename(place.path).lstrip(".") == "mcp.json":
                self.add_servers(target, document)
                return
            if place.path not in accounted:
                self.is_new(Kind.HOOK, place.path)
                self.add_keys(target, document, [container, *backwards_of(target).read_elsewhere])

    def add_keys(self, target: Target, document: Document, modelled: Collection[str]) -> None:
        for key, value in document.data.items():
            if key == "hooks":
                self.add_hooks(target, document.below(key))
            elif key in backwards_of(target).inline and isinstance(value, dict):
                self._add_inline(target, key, document.below(key))
            elif not (key in modelled or is_comment(key) or value in (None, [], {}) or _instructs(target, key, value)):
                self._lose(target, key, document.locate(key))

    def _add_inline(self, target: Target, key: str, assets: Document) -> None:
        """An entry without a text changes an asset that is defined elsewhere."""
        backwards, path = backwards_of(target), assets.locate().path
        kind, body_key = backwards.inline[key]
        folder = AssetFolder(kind, path, file=replace(target.files[kind], body_key=body_key))
        for name, entry in assets.data.items():
            if isinstance(entry, dict) and body_key in entry:
                self.add(target, folder, name, path, assets.below(name))
            else:
                is_limit = isinstance(entry, dict) and not backwards.limits.isdisjoint(entry)
                self.settings.append(setting(Uncarried(f"{key}.{name}", is_limit=is_limit), assets.locate(name)))

    def add_hook_place(self, target: Target, place: str) -> None:
        tree = self.tree
        with tolerating(tree):
            for path in tree.walk(place, is_visible) if tree.is_dir(place) else [place] * tree.has(place):
                with tolerating(tree, "the file"):
                    if not self.is_new(Kind.HOOK, path):
                        continue
                    if path.endswith(_DATA) and posixpath.basename(path) != "package.json":
                        if "hooks" in (document := read_data(tree, path)).data:
                            self.add_hooks(target, document.below("hooks"))
                    elif target.hooks and not target.hooks.file:  # A program, which may refuse any call.
                        self.settings.append(setting(Uncarried(path, is_limit=True), Location(path)))

    def add_hooks(self, target: Target, events: Document) -> None:
        gates = {native for event, native in target.hooks.events.items() if event in _GATES} if target.hooks else set()
        for event, handlers in events.data.items() if isinstance(events.data, dict) else ():
            if handlers and isinstance(handlers, list):
                is_limit = event in gates or event in backwards_of(target).limits
                self.settings.append(setting(Uncarried(f"hooks.{event}", is_limit=is_limit), events.locate(event)))

    def add_uncarried(self, target: Target) -> None:
        for path in filter(self.tree.exists, backwards_of(target).uncarried.get(self.scope, ())):
            self._lose(target, path, Location(path))

    def _lose(self, target: Target, key: str, location: Location) -> None:
        self.settings.append(setting(Uncarried(key, is_limit=key in backwards_of(target).limits), location))


def _instructs(target: Target, key: str, value: Any) -> bool:
    """Whether it only says which instructions the harness loads, which their reader follows."""
    places = {each.keys for each in loading_of(target).settings}
    return (key,) in places or (isinstance(value, dict) and all((key, inner) in places for inner in value))


def _is_for_people(path: str) -> bool:
    name = posixpath.basename(path)
    return name.lower().startswith("readme.") or name in ("AGENTS.md", "CLAUDE.md")


def skills_below(tree: Tree, place: str, depth: int = _SKILL_DEPTH) -> Iterator[str]:
    """People sort skills into groups. A skill's own folder holds no further skill."""
    if path := skill_file(tree, place):
        yield path
        return
    names: Iterable[str] = (name for name in tree.entries(place) if is_visible(name) or name in HIDDEN_SKILL_GROUPS)
    for folder in (posixpath.join(place, name) for name in names) if depth else ():
        if tree.has(folder) and tree.is_dir(folder):
            yield from skills_below(tree, folder, depth - 1)
