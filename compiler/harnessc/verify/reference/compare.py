"""Loads the source and the bundle, each disarmed in the same way, and judges every difference."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from harnessc.build.bundle import Bundle
from harnessc.verify.findings import Aspect, Finding, Status
from harnessc.verify.reference.differences import Pair, paired
from harnessc.verify.reference.explanations import Explanations
from harnessc.verify.reference.inventory import Component, Inventory, needed_files, take_inventory
from harnessc.verify.reference.source_copy import SourceCopy, copy_source
from harnessc.verify.sandbox.disarm import own_code
from harnessc.verify.sandbox.disarm_files import Disarmed, disarm_folder
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc.verify.scenarios.expected import excerpt
from harnessc_ir import Asset
from harnessc_targets.spec.probe import HarnessError, Probe

_SHOWN = 160


def compare(
    bundle: Bundle, folder: Path, plugin: str | None, probe: Probe, sandbox: Callable[[], Sandbox]
) -> Iterator[Finding]:
    """`folder` is a copy of the bundle as it was built, and is disarmed here. `plugin` is the one asked for."""
    box, name = sandbox(), bundle.plan.pack.name
    copy = copy_source(bundle.source, plugin, box.root / "source")
    try:
        reference = _load_source(bundle, copy, probe, box)
    except HarnessError as error:
        reason = f"{bundle.plan.target.title} cannot load the source: {str(error).replace(str(box.root), '')}"
        yield Finding(Aspect.MATCHED, Status.NOT_OBSERVABLE, "plugin", name, "", reason)
        return
    disarmed = disarm_folder(folder)
    session = sandbox().session(probe, folder, name)
    built = take_inventory(session, session.site.bundle, disarmed)
    explanations, dispatcher = Explanations(bundle), own_code(bundle).commands
    ours = [item for item in built.items if item.program and str(item.program.written.get("command")) in dispatcher]
    for item in ours:
        yield Finding(Aspect.MATCHED, Status.EXPLAINED, item.kind, item.name, "", "it starts the dispatcher")
    for pair in paired(reference, replace(built, items=[item for item in built.items if item not in ours])):
        yield from _judged(pair, explanations)
    if not bundle.source.pack.is_project:
        needed = needed_files(copy.folder / bundle.source.prefix, copy.disarmed)
        yield from _files(bundle, needed, copy.disarmed, disarmed)


def _load_source(bundle: Bundle, copy: SourceCopy, probe: Probe, box: Sandbox) -> Inventory:
    source = bundle.source
    if source.pack.is_project:
        box.copy(copy.folder, box.project)
        return take_inventory(box.session(probe), box.project, copy.disarmed)
    session = box.session(probe, copy.folder, source.pack.folder, entry=copy.entry)
    inventory = take_inventory(session, session.site.bundle / source.prefix, copy.disarmed)
    if not inventory.plugin:
        raise HarnessError("; ".join(inventory.complaints) or "it does not list the plugin")
    return inventory


def _judged(pair: Pair, explanations: Explanations) -> Iterator[Finding]:
    item, node = pair.item, explanations.node(pair.item)
    kind, path = (node.kind, node.location.path) if node else (item.kind, item.path)
    finding = partial(Finding, Aspect.MATCHED, kind=kind, asset=item.name, path=path)

    def difference(reason: str, message: str) -> Finding:
        return finding(Status.EXPLAINED, message=reason) if reason else finding(Status.MISSED, message=message)

    if not (pair.source and pair.bundle):
        where = "the source has it, and the bundle does not" if pair.source else "only the bundle has it"
        handler = f": {excerpt(item.facets['handler'])}" if "handler" in item.facets else ""
        yield difference(explanations.of_absence(pair), where + handler)
        return
    for facet in pair.changed:
        yield difference(explanations.of_facet(item, facet), _contrast(facet, pair.source, pair.bundle))
    if not pair.changed:
        yield finding(Status.PASSED)


def _contrast(facet: str, source: Component, bundle: Component) -> str:
    texts = [side.facets.get(facet, "") for side in (source, bundle)]
    alike = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), min(map(len, texts)))
    start = alike - _SHOWN // 4 if alike > _SHOWN // 2 else 0
    before, after = (excerpt("…" * bool(start) + text[start:], _SHOWN) if text else "none" for text in texts)
    return f"{facet}: {before} in the source, and {after} in the bundle"


def _files(bundle: Bundle, needed: Mapping[str, list[str]], source: Disarmed, built: Disarmed) -> Iterator[Finding]:
    """A file counts if a hook, a server or an asset that is in the bundle names it."""
    nodes = bundle.plan.pack.nodes
    holders = {node.location.path for node in nodes if isinstance(node, Asset)}
    left_out = {node.location.path for node in bundle.source.pack.nodes} - {node.location.path for node in nodes}
    in_programs = str([program.written for program in built.programs.values()])
    for path, named_by in needed.items():
        if path in left_out or not (holder := next((h for h in named_by if h in holders or path in in_programs), "")):
            continue
        finding = partial(Finding, Aspect.MATCHED, kind="file", asset=path, path=holder)
        places = [place for place in (path, bundle.plan.destination(path)) if place in built.files]
        if not places:
            yield finding(Status.MISSED, message="it is named from the plugin's root, and the bundle lacks it")
        elif source.files[path] and not any(built.files[place] for place in places):
            yield finding(Status.MISSED, message="it is executable only in the source")
        else:
            yield finding(Status.PASSED)
