"""One pack for one target: emitted, held to the target's schemas, and linked. Nothing here is written."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.violations import violations
from harnessc.link import link
from harnessc.link.carried import left_out, needs_of, skill_packages
from harnessc.link.runtime import TARGETS_FOLDER
from harnessc.read.beside import leaving_links
from harnessc.read.module_types import of_skills
from harnessc.read.own_manifests import with_own_manifests
from harnessc.read.reach import files_for
from harnessc.read.rest_of_plugin import with_the_rest
from harnessc.read.source import Source
from harnessc.select.specialise import specialise
from harnessc.write.line_ends import git_attributes
from harnessc.write.paths import LOCK, is_plain_path
from harnessc_ir import Diagnostic, Location, Loss, Pack
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.emit.loop import emit, plan_for
from harnessc_targets.emit.mentions import respelt
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import json_text, toml_text, yaml_block
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import File, Fragment, Placement
from harnessc_targets.spec.target import Target

_SERIALISERS: dict[str, Callable[[Mapping[str, Any]], str]] = {
    ".json": json_text,
    ".toml": toml_text,
    ".yaml": yaml_block,
}


@dataclass(frozen=True)
class Bundle:
    source: Source
    plan: Plan
    files: Mapping[str, File]  # In the order of their paths.
    fragments: Sequence[Fragment]  # Of files shared with the user. In the bundle layout they are merged into `files`.
    placements: Sequence[Placement]
    losses: Sequence[Loss]
    diagnostics: Sequence[Diagnostic]

    @property
    def name(self) -> str:
        return self.plan.target.name

    @property
    def folder(self) -> str:
        """Its place below the output folder."""
        return posixpath.join(self.source.out_folder, self.name)

    @property
    def manifest(self) -> File | None:
        """The list of the hooks that our dispatcher runs, if it runs any."""
        return self.files.get(manifest_path(self.plan.layout))


def make_bundle(
    source: Source, pack: Pack, target: Target, layout: Layout, earlier: dict[tuple[str, int], File] | None = None
) -> Bundle:
    """`pack` is what was selected from the source. `earlier` gathers the files of bundles that are kept together."""
    pack, unread = with_own_manifests(source.tree, pack, target) if layout.scope is Scope.BUNDLE else (pack, [])
    seen, cut = specialise(pack, target), list[Diagnostic]()
    if pack.is_project and pack.rules:
        from harnessc.select.lacking import lacking  # A plugin does not pay for loading it.

        seen, cut = lacking(source.tree, seen, target, layout.in_place)
    plan, lost_names = respelt(plan_for(target, seen, layout), source.pack)
    outputs: defaultdict[type, list[Any]] = defaultdict(list, {Loss: lost_names})
    for output in emit(plan):
        outputs[type(output)].append(output)
    files, fragments, diagnostics = outputs[File], outputs[Fragment], outputs[Diagnostic]
    diagnostics += [*unread, *cut, *_schema_faults(plan, [*files, *fragments])]
    if layout.scope is Scope.BUNDLE:
        files, fragments = [*files, *_merged(fragments)], []
    if not target.curated:  # That holds skills and prompts, and nothing that the safety gate has not seen.
        absent = left_out(plan, source.pack)
        reached = files_for(source, needs_of(plan, files), absent)
        reached = with_the_rest(source, reached, absent) if plan.layout.mirrors else reached
        linked, broken = link(plan, files, reached, leaving_links(source.tree, pack.skills))
        files += [*linked, *skill_packages(plan, of_skills(source.tree, plan.pack.skills))]
        files += git_attributes(files) if layout.scope is Scope.BUNDLE else ()
        diagnostics += reached.diagnostics
        outputs[Loss] += broken
    by_path: dict[str, File] = {}
    for file in _sharing(sorted(files, key=lambda file: file.path), {} if earlier is None else earlier):
        if fault := _path_fault(file, by_path.setdefault(file.path, file), layout):
            diagnostics.append(codes.INVALID_OUTPUT.at(Location(file.source or "."), fault, target=target.name))
    losses = sorted(set(outputs[Loss]), key=_in_source_order)
    return Bundle(source, plan, by_path, fragments, outputs[Placement], losses, diagnostics)


def _sharing(files: Iterable[File], earlier: dict[tuple[str, int], File]) -> Iterator[File]:
    """Two thirds of a build's bytes are the same in several bundles, so they are held, and later hashed, only once."""
    for file in files:
        content = earlier.setdefault((file.source, len(file.content)), file).content
        is_copy = content is not file.content and content == file.content
        yield File(file.path, content, file.source, file.executable, file.data, file.schema) if is_copy else file


def _in_source_order(loss: Loss) -> tuple[Any, ...]:
    at = loss.location
    return at.path, at.line, at.column, loss.asset, loss.field, loss.grade, loss.message


def _path_fault(file: File, first: File, layout: Layout) -> str:
    if first.content != file.content:
        return f"this and {first.source or 'a generated file'} would both be written to {file.path}"
    if layout.scope is Scope.BUNDLE and (file.path == LOCK or not is_plain_path(file.path)):
        return f"a bundle cannot hold a file at {file.path!r}"
    return ""


def _schema_faults(plan: Plan, outputs: Iterable[File | Fragment]) -> Iterator[Diagnostic]:
    target = plan.target
    assets = {asset.location.path: asset for asset in plan.pack.assets}
    for output in outputs:
        if not output.schema:
            continue
        data = output.data if isinstance(output, File) else output.content
        for place, fault, hint in violations(data, _schema_file(target.harness, output.schema)):
            field = assets[output.source].field(str(place[0])) if place and output.source in assets else None
            message = f"{target.title} would not accept {output.path}: {fault}"
            location = field.location if field else Location(output.source or ".")
            yield codes.INVALID_OUTPUT.at(location, message, hint, target.name)


@cache
def _schema_file(harness: str, name: str) -> Path:
    return TARGETS_FOLDER / harness / "schemas" / f"{name}.json"


def _merged(fragments: Iterable[Fragment]) -> Iterator[File]:
    by_path: defaultdict[str, list[Fragment]] = defaultdict(list)
    for fragment in fragments:
        by_path[fragment.path].append(fragment)
    for path, parts in by_path.items():
        sources = {part.source for part in parts if part.source}
        source = sources.pop() if len(sources) == 1 else ""
        if isinstance(parts[0].content, str):
            yield File(path, "\n".join(str(part.content) for part in parts).encode(), source)
        else:
            data = merge_data(part.content for part in parts if not isinstance(part.content, str))
            yield File(path, _SERIALISERS[posixpath.splitext(path)[1]](data).encode(), source, data=data)


def merge_data(parts: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Mappings are merged and lists joined."""
    by_key: defaultdict[str, list[Any]] = defaultdict(list)
    for part in parts:
        for key, value in part.items():
            by_key[key].append(value)
    return {key: _joined(values) for key, values in by_key.items()}


def _joined(values: Sequence[Any]) -> Any:
    if all(isinstance(value, Mapping) for value in values):
        return merge_data(values)
    return [item for value in values for item in value] if all(type(v) is list for v in values) else values[-1]
