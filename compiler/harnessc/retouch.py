"""A build after an edit to the prose of one agent, skill or command, which compiles only that asset.

It is compiled alone twice, as it was and as it is. The shortcut is taken only if the two differ in nothing but the
content of the asset's own files, and if the first gives exactly what the locks hold. Anything else gets a full build.
"""

import os
import posixpath
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from harnessc import cache
from harnessc.builder import output_folders
from harnessc.bundle import make_bundle
from harnessc.checks import check_source
from harnessc.link.carried import carried_copy
from harnessc.outcome import Data
from harnessc.pipeline import Compilation
from harnessc.read import read, seen_from_root
from harnessc.read.source import Source
from harnessc.read.tree import Lone
from harnessc.request import Request
from harnessc.write.amend import Change, amend
from harnessc_ir import Asset, Kind, PartKind, Severity
from harnessc_targets import load_target
from harnessc_targets.layout import Scope
from harnessc_targets.outputs import File


@dataclass(frozen=True)
class _Alone:
    source: Source
    asset: Asset
    files: Mapping[str, Sequence[File]]  # By target.
    rest: Sequence[object]  # All else that the edit might change, which is only ever compared.


def retouchable(compilation: Compilation) -> dict[str, tuple[bytes, dict[str, Any]]]:
    """Not a rule, as rules share a budget; nor what another asset includes, or what a safety gate may have to see."""
    if len(compilation.reading.sources) != 1:
        return {}
    tree = compilation.reading.sources[0].tree
    is_gated = any(bundle.plan.target.curated for bundle in compilation.bundles)
    kinds = (Kind.AGENT,) if is_gated else (Kind.AGENT, Kind.SKILL, Kind.COMMAND)
    paths = {each.source for b in compilation.bundles for each in b.placements if each.kind in kinds} - tree.included
    return {os.path.join(tree.root, path): (tree.saved[path], tree.entries(posixpath.dirname(path))) for path in paths}


def retouch(key: str, memory: cache.Memory, changed: Collection[str], request: Request, out: str) -> Data | None:
    """The result of the build, or None if it has to be done in full."""
    started = time.time_ns()
    file = max(changed, key=len)
    if file not in memory.texts or not {file, os.path.dirname(file)}.issuperset(changed):
        return None
    (was, listing), result = memory.texts[file], memory.result
    names = (each["target"] for each in result["bundles"])
    folders = {name: os.path.join(out, name) for name in names if not load_target(name).curated}
    request = replace(request, targets=tuple(folders), hidden=(*request.hidden, *output_folders(request.pack, out)))
    new = _alone(request, Lone(file))
    old = new and _alone(request, Lone(file, was))
    if not (old and new and old.rest == new.rest):
        return None
    tree, path = new.source.tree, new.asset.location.path
    is_in_place = tree.entries(posixpath.dirname(path)) == listing and path not in tree.symlinks
    if not is_in_place or _quotes_an_edited_line(result, new, was):
        return None
    changes = {folders[name]: list(zip(old.files[name], new.files[name], strict=True)) for name in folders}
    surveys = amend(out, new.source.pack.name, path, changes)
    if surveys is None:
        return None
    growth = {survey.folder: _growth(changes[survey.folder], survey.changed) for survey in surveys}
    bundles = [
        each | {"bytes": each["bytes"] + growth.get(folders.get(each["target"], ""), 0)} for each in result["bundles"]
    ]
    # The new text may have made the reader look into a folder that it never had to.
    seen = cache.stamps_of(tree)
    stamps = seen | memory.stamps | {each: seen[each] for each in changed}
    texts = memory.texts | {file: (tree.saved[path], listing)}
    memory = cache.Memory(result | {"bundles": bundles}, stamps, texts)
    written = [f"{s.folder}/{each}" for s in surveys for name in s.changed for each in (name, posixpath.dirname(name))]
    cache.remember(key, memory, {each: cache.stamp(each) for each in written}, started)
    return memory.result | {"written": sum(len(survey.changed) for survey in surveys)}


def _alone(request: Request, lone: Lone) -> _Alone | None:
    reading = read(request.pack, request.config, request.plugin, request.hidden, lone)
    findings = list(reading.diagnostics)
    assets = [asset for source in reading.sources for asset in source.pack.assets]
    if len(assets) != 1 or any(found.severity is Severity.ERROR for found in findings):
        return None
    (source,), (asset,) = reading.sources, assets
    path, pack = asset.location.path, replace(source.pack, hooks=(), hook_rules=())
    marked = [part for part in asset.body if part.kind is not PartKind.TEXT or part.location.path != path]
    rest: list[object] = [replace(asset, body=tuple(marked)), findings, list(check_source(source))]
    saved, files = replace(source.tree.resource(path), content=source.tree.saved[path]), {}
    for target in map(load_target, request.targets):
        bundle = make_bundle(source, pack, target, target.layouts[Scope.BUNDLE])
        # The whole pack's hooks may need a copy of the source too.
        copy = carried_copy(bundle.plan, saved, is_asset=bool(bundle.placements))
        own = {file.path: file for file in bundle.files.values() if file.source == path} | {copy.path: copy}
        others = [file for file in bundle.files.values() if file.path not in own]
        files[target.name] = list(own.values())
        rest.append((list(own), others, bundle.placements, bundle.losses, bundle.diagnostics))
    return _Alone(source, asset, files, rest)


def _quotes_an_edited_line(result: Data, new: _Alone, was: bytes) -> bool:
    before, after = was.split(b"\n"), new.source.tree.saved[new.asset.location.path].split(b"\n")
    path = seen_from_root(new.source, new.asset.location).path
    lines = (slice(found["line"] - 1, found["line"]) for found in result["diagnostics"] if found["path"] == path)
    return any(before[line] != after[line] for line in lines)


def _growth(changes: Sequence[Change], written: Collection[str]) -> int:
    return sum(len(new.content) - len(old.content) for old, new in changes if new.path in written)
