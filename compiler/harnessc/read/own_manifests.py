"""The manifests that a plugin's author keeps by hand for other harnesses."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc.read.syntax.document import read_json
from harnessc.read.tree import Tree, inside
from harnessc_ir import Diagnostic, Field, OwnManifest, Pack, Resource, Severity
from harnessc_ir.nodes.values import strings_in
from harnessc_targets.spec.manifests import COMPONENT_KEYS, Manifest
from harnessc_targets.spec.target import Target


def with_own_manifests(tree: Tree, pack: Pack, target: Target) -> tuple[Pack, list[Diagnostic]]:
    """They are read for one target at a time, since only its table knows where they lie."""
    wanted = [each for each in target.manifests if each.keeps_own_keys and tree.is_file(each.path)]
    if not (pack.plugin and wanted):
        return pack, []
    with tree.reporting_apart() as faults:
        found = tuple(own for manifest in wanted for own in _read(tree, manifest))
    # The pack loads in Claude Code whatever these hold.
    warnings = [replace(fault, severity=Severity.WARNING) for fault in faults]
    return replace(pack, plugin=replace(pack.plugin, own_manifests=found)), warnings


def _read(tree: Tree, manifest: Manifest) -> Iterator[OwnManifest]:
    with tree.reporting():
        document = read_json(tree, manifest.path).valid("mapping")
        keys = tuple(Field(key, value, document.locate(key)) for key, value in document.data.items())
        yield OwnManifest(path=manifest.path, keys=keys, files=tuple(_named_files(tree, keys)))


def _named_files(tree: Tree, keys: tuple[Field, ...]) -> Iterator[Resource]:
    written = strings_in([field.value for field in keys if field.key not in COMPONENT_KEYS])
    for path in dict.fromkeys(inside("", text) for text in written if "." in text):
        if path and tree.is_file(path) and (file := tree.swept(path)):
            yield file
