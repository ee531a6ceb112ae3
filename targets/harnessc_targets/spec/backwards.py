"""What a target's tables lack when they are read backwards: a harness accepts more forms than the one that we write."""

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from harnessc_ir import Kind
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.target import Target

LIMIT = "a limit"  # The value of a setting that forbids something in the harness that it was written for.


class Uncarried(NamedTuple):
    """What a file says under `key`, and the source format cannot."""

    key: str
    what: str = ""  # If it is only a part of that key.
    is_limit: bool = False


# Takes the keys that it knows out of a header or a server's entry, and gives the source format's keys for them.
Translate = Callable[[dict[str, Any]], Iterator[tuple[str, str, Any] | Uncarried]]  # The old key, the new, its value.


class AssetFolder(NamedTuple):
    kind: Kind
    path: str
    suffixes: tuple[str, ...] = ()  # If not those of its kind.
    file: AssetFile | None = None  # If the target writes no such kind.
    is_loaded: bool = True  # Otherwise only an editor or an extension reads it, so the harness still lacks it.


class ServerPlace(NamedTuple):
    path: str
    container: str = ""  # If not that of the target's table.
    is_loaded: bool = True


@dataclass(frozen=True, kw_only=True)
class Backwards:
    folders: tuple[AssetFolder, ...] = ()  # Of a project, besides those of its layout.
    nested: tuple[Kind, ...] = ()  # Their folder is also looked for in each folder of a project.
    suffixes: Mapping[Kind, tuple[str, ...]] = field(default_factory=dict)  # Besides the one that we write.
    pack_suffixes: Mapping[Kind, tuple[str, ...]] = field(default_factory=dict)  # Those that only a pack may use.
    server_files: Mapping[Scope, tuple[ServerPlace, ...]] = field(default_factory=dict)  # Besides its layout's.
    hook_files: Mapping[Scope, tuple[str, ...]] = field(default_factory=dict)  # Likewise.
    uncarried: Mapping[Scope, tuple[str, ...]] = field(default_factory=dict)  # Other places that it loads.
    read_elsewhere: tuple[str, ...] = ()  # Keys of its settings that another reader accounts for.
    # Keys of its settings that map names to assets, each with their kind and the key of their text.
    inline: Mapping[str, tuple[Kind, str]] = field(default_factory=dict)
    off_key: str = ""  # In a header, it switches the asset off.
    limits: frozenset[str] = frozenset()  # The keys and places that forbid something.
    # Files that make a folder a pack, besides its bundle's manifest. Each has a text that such a file holds, if its
    # name alone says too little.
    manifests: Mapping[str, str] = field(default_factory=dict)
    manifest_keys: Mapping[str, Kind] = field(default_factory=dict)  # Keys that name the places of a kind.
    components_key: str = ""  # Holds those keys, if the manifest does not.
    context_key: str = ""  # Names the files of always-on text.
    tools: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Other names, each to its neutral tools.
    mcp_tool: str = r"mcp__(?P<server>.+?)(?:__(?P<tool>.+))?"
    link_prefix: str = ""  # Before a link's path that starts at the project's root.
    file_mark: str = ""  # How a command inlines a file of the project; `{}` stands for the path.
    variables: Mapping[str, str] = field(default_factory=dict)  # In a server's values, to the source format's text.
    translate: Mapping[Kind, Translate] = field(default_factory=dict)
    # A file beside a skill, and the keys in it whose value `false` hides the skill from the model.
    skill_policy: tuple[str, ...] = ()


@cache
def _backwards(harness: str) -> Backwards:
    module = f"harnessc_targets.{harness}.backwards"
    backwards: Backwards = import_module(module).BACKWARDS if find_spec(module) else Backwards()
    return backwards


def backwards_of(target: Target) -> Backwards:
    return _backwards(target.harness)


def layout_folders(layout: Layout) -> list[AssetFolder]:
    """Less the part of a path that keeps packs apart. A folder within a pack's own is none that people write in."""
    paths = {Kind.SKILL: layout.skills, Kind.AGENT: layout.agents, Kind.COMMAND: layout.commands}
    paths[Kind.RULE] = layout.rules.removesuffix("/{pack}")
    return [AssetFolder(kind, path) for kind, path in paths.items() if path and "{pack}" not in path]


def project_folders(target: Target) -> list[AssetFolder]:
    layout = target.layouts[Scope.PROJECT]
    own = [AssetFolder(Kind.SKILL, layout.own_skills)] if layout.own_skills else []
    return [*layout_folders(layout), *own, *backwards_of(target).folders]


def server_places(target: Target, scope: Scope) -> list[ServerPlace]:
    path = target.layouts[scope].mcp
    own = [ServerPlace(path)] if path and "{pack}" not in path else []
    return [*own, *backwards_of(target).server_files.get(scope, ())]


def hook_places(target: Target, scope: Scope) -> list[str]:
    """Files, and folders of files."""
    path = target.layouts[scope].hooks
    path = posixpath.dirname(path) if "{pack}" in posixpath.basename(path) else path
    return [*[path] * bool(path and "{pack}" not in path), *backwards_of(target).hook_files.get(scope, ())]


def _read_places(target: Target) -> list[AssetFolder | ServerPlace]:
    return [*project_folders(target), *server_places(target, Scope.PROJECT)]


def own_places(target: Target) -> list[str]:
    """Every file and folder of a project in which people write for this harness, but for instructions."""
    paths = [place.path for place in _read_places(target)]
    return [*paths, *hook_places(target, Scope.PROJECT), *backwards_of(target).uncarried.get(Scope.PROJECT, ())]


def loads(target: Target, layout: Layout) -> Callable[[str], bool]:
    """Whether the harness, started in a project, loads what is at a path by itself."""
    folders, unloaded = project_folders(target), {place.path for place in _read_places(target) if not place.is_loaded}
    places = tuple(f"{path}/" for path in (*own_places(target), *layout.reads_too) if path not in unloaded)
    nested = [f"/{folder.path}/" for folder in folders if folder.kind in backwards_of(target).nested]
    return lambda path: f"{path}/".startswith(places) or any(folder in path for folder in nested)
