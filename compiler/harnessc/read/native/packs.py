"""A pack that was written for another harness: an extension, a plugin, a package, or only a folder of skills."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.discover import FOLDERS
from harnessc.read.native.data import read_data, tolerating
from harnessc.read.native.gather import Gathered
from harnessc.read.native.harnesses import harnesses
from harnessc.read.syntax.document import Document
from harnessc.read.tree import Tree, inside
from harnessc_ir import Field, Kind, Location, Plugin
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.backwards import (
    AssetFolder,
    ServerPlace,
    backwards_of,
    hook_places,
    layout_folders,
    server_places,
)
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.manifests import COMPONENT_KEYS, About
from harnessc_targets.spec.target import Target

_MARKETPLACE = "marketplace"
_DESCRIPTIVE = frozenset(about.source_key for about in About)
_IMPORT = re.compile(r"^@(\S+\.md)[ \t]*$", re.MULTILINE)


class PackManifest(NamedTuple):
    target: Target
    path: str  # Empty if the pack has none.
    only_skills: str | None = None  # Their folder, if it has nothing else.


def marketplaces() -> dict[str, Target]:
    return {each.path: t for t in harnesses() for each in t.manifests if each.schema == _MARKETPLACE}


def manifests_in(tree: Tree) -> list[PackManifest]:
    found = []
    for target in harnesses():
        paths = {each.path: "" for each in target.manifests if each.schema != _MARKETPLACE}
        for path, sign in (paths | dict(backwards_of(target).manifests)).items():
            with suppress(PackError):
                if tree.is_file(path) and (not sign or re.search(sign, tree.text(path))):
                    found.append(PackManifest(target, path))
    return found


def gather_pack(tree: Tree, manifests: Sequence[PackManifest]) -> tuple[Gathered, list[Document]]:
    """Also gives the manifests that describe the pack."""
    gathered, documents = Gathered(tree, Scope.BUNDLE), []
    for target, path, only_skills in manifests:
        if only_skills is not None:
            gathered.add_folder(target, AssetFolder(Kind.SKILL, only_skills))
            continue
        with tree.reporting():
            manifest = read_data(tree, path) if path else Document({}, {(): Location(".")})
            _gather(gathered, target, manifest)
            documents += [manifest] if "name" in manifest.data else []
    _gather_unloaded(gathered, manifests)
    return gathered, documents


def plugin_of(name: str, harness: str, documents: Sequence[Document]) -> Plugin:
    fields = {
        key: Field(key, value, document.locate(key))
        for document in reversed(documents)
        for key, value in document.data.items()
        if key in _DESCRIPTIVE
    }
    return Plugin(name=name, harness=harness, manifest=tuple(fields.values()))


def _gather(gathered: Gathered, target: Target, manifest: Document) -> None:
    tree, backwards, layout = gathered.tree, backwards_of(target), target.layouts[Scope.BUNDLE]
    has_own = isinstance(manifest.data.get(backwards.components_key), dict)
    components = manifest.below(backwards.components_key) if has_own else manifest
    named = {kind: _paths(tree, components, key) for key, kind in backwards.manifest_keys.items()}
    for folder in layout_folders(layout):
        for path in named.get(folder.kind) or [folder.path]:
            gathered.add_folder(target, folder._replace(path=path))
    for path in _paths(tree, manifest, backwards.context_key) or filter(tree.is_file, [layout.context]):
        _add_context(gathered, target, path)
    own_path = manifest.locate().path
    files = [ServerPlace(path) for path in _paths(tree, manifest, "mcpServers")]
    for place in files or server_places(target, Scope.BUNDLE):
        gathered.add_server_file(target, place, [own_path, *filter(_is_ours, [place.path])])
    if isinstance(manifest.data.get("mcpServers"), dict) and own_path != layout.mcp:
        inline = manifest.below("mcpServers")
        gathered.add_servers(target, inline.below("mcpServers") if "mcpServers" in inline.data else inline)
    for path in _paths(tree, manifest, "hooks") or hook_places(target, Scope.BUNDLE):
        gathered.add_hook_place(target, path) if path != own_path else None
    if isinstance(hooks := manifest.data.get("hooks"), dict) and "hooks" in hooks:
        gathered.add_hooks(target, manifest.below("hooks", "hooks"))
    gathered.add_uncarried(target)
    if not has_own:  # Otherwise the manifest is another tool's too.
        container = target.mcp.files[Scope.BUNDLE].container if target.mcp else ""
        gathered.add_keys(target, manifest, {*_DESCRIPTIVE, *COMPONENT_KEYS, container})


def _is_ours(path: str) -> bool:
    return path.startswith("harnessc/")


def _gather_unloaded(gathered: Gathered, manifests: Sequence[PackManifest]) -> None:
    """A pack may hold kinds that its harness has no place for. They are in the source format, for want of another."""
    loaded = {folder.path for target, *_ in manifests for folder in layout_folders(target.layouts[Scope.BUNDLE])}
    for kind, folder in FOLDERS.items():
        if folder not in loaded:
            gathered.add_folder(manifests[0].target, AssetFolder(kind, folder, (".md",), is_loaded=False))


def _paths(tree: Tree, manifest: Document, key: str) -> list[str]:
    value: Any = manifest.data.get(key)
    paths = []
    for written in (each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)):
        path = inside("", written.partition("*")[0])
        with tolerating(tree):
            if path is not None and tree.has(path):
                paths.append(path)
            elif path not in FOLDERS.values() and not written.startswith("!"):
                message = f"the manifest names '{written}', which is not part of the pack"
                tree.report(codes.SKIPPED_SOURCE.at(manifest.locate(key), message))
    return paths


def _add_context(gathered: Gathered, target: Target, path: str) -> None:
    """With the files that it imports."""
    waiting = [path]
    while waiting:
        path = waiting.pop(0)
        if path not in gathered.instructions and all(found.path != path for found in gathered.found):
            gathered.instructions.add(path)
            name = "common/" + posixpath.splitext(path)[0].lower().replace("/", "-")
            gathered.add(target, AssetFolder(Kind.RULE, path, file=AssetFile()), name, path)
            waiting += _imports(gathered.tree, path)


def _imports(tree: Tree, path: str) -> Iterator[str]:
    with suppress(PackError):
        paths = (inside(posixpath.dirname(path), written) for written in _IMPORT.findall(tree.text(path)))
        yield from (each for each in paths if each and tree.is_file(each))
