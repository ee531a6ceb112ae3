"""Read, check, select, emit and link: all of a build but the writing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from harnessc.build.budget import over_budget
from harnessc.build.bundle import Bundle, make_bundle
from harnessc.build.credential_copies import files_with_credentials, with_blanked_copies
from harnessc.build.request import Request
from harnessc.build.withheld_servers import without_credentialed_servers
from harnessc.checks import check_carried, check_curated, check_source
from harnessc.checks.credentials import LITERAL_CREDENTIAL
from harnessc.diagnostics import codes
from harnessc.diagnostics.accept import accepts_warning, widened
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc.read import Reading, read, within
from harnessc.read.ecc.curation import DEFAULT_MANIFEST
from harnessc.read.portability import unportable
from harnessc.read.source import Source
from harnessc.select import select, validate
from harnessc_ir import Diagnostic, Location, Pack, Severity
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import File
from harnessc_targets.spec.target import Target

LayoutFor = Callable[[Target, Source], Layout]
Progress = Callable[[str], None]  # Is told of each step.


@dataclass(frozen=True)
class Compilation:
    reading: Reading
    bundles: Sequence[Bundle]  # Empty if there is an error.
    diagnostics: Sequence[Diagnostic]  # In report order, without those that the pack accepts.
    ok: bool


def compile_pack(
    request: Request, layout_for: LayoutFor | None = None, progress: Progress = lambda step: None
) -> Compilation:
    """Raises UsageError for a request that names what does not exist."""
    progress("reading")
    return compile_reading(read_request(request), request, layout_for, progress)


def read_request(request: Request) -> Reading:
    for name in request.targets:
        if name not in TARGETS:
            raise unknown("target", name, TARGETS)
    return read(request.pack, request.config, request.plugin, request.hidden)


def compile_reading(
    reading: Reading, request: Request, layout_for: LayoutFor | None = None, progress: Progress = lambda step: None
) -> Compilation:
    own_trees = {id(source.tree) for source in reading.sources}
    diagnostics = [] if id(reading.tree) in own_trees else list(reading.tree.diagnostics)
    selections = [_selection(source, request) for source in reading.sources]
    # After an error, a name in the request may be that of something which could not be read.
    if not errors_among([*diagnostics, *(each for _, found in selections for each in found)]):
        validate(reading.sources, request)
    bundles: list[Bundle] = []
    for source, (pack, found) in zip(reading.sources, selections, strict=True):
        found += _checked(source, pack)
        first = len(bundles)
        for bundle in _bundles(source, pack, request, layout_for or _bundle_layout, found):
            bundles.append(bundle)
            progress(f"compiled {bundle.folder}")
        shipped = [file for bundle in bundles[first:] for file in bundle.files.values()]
        found += check_carried(source, shipped)
        found += unportable(file.source for file in shipped)
        diagnostics += (
            within(source, each) for each in _said_once(found) if not accepts_warning(source.config.accept, each)
        )
    if errors_among(diagnostics):
        bundles = []
    elif not bundles:
        raise UsageError("the selection leaves nothing to build")
    ok = bool(bundles) and not (request.strict and diagnostics)
    return Compilation(reading, bundles, sorted(set(diagnostics)), ok)


def _selection(source: Source, request: Request) -> tuple[Pack, list[Diagnostic]]:
    """What is selected, with the diagnostics of reading and selecting. An asset's errors count only if it is."""
    pack, found = select(source, request)
    return pack, [*(each for each in source.tree.diagnostics if each not in source.tree.owners), *found]


def _checked(source: Source, selected: Pack) -> list[Diagnostic]:
    """The warnings about the whole pack, and the errors of what is selected."""
    found = list(check_source(source))
    if not errors_among(found):
        return found
    warnings = [each for each in found if each.severity is not Severity.ERROR]
    return warnings + errors_among(check_source(replace(source, pack=selected)))


def _said_once(found: Sequence[Diagnostic]) -> Iterator[Diagnostic]:
    """The warning about a server's credential is an error once that server is selected."""
    refused = {(each.location, each.message) for each in found if each.code == LITERAL_CREDENTIAL.code}
    return (each for each in found if each.severity is Severity.ERROR or (each.location, each.message) not in refused)


def _bundle_layout(target: Target, source: Source) -> Layout:
    return target.layouts[Scope.BUNDLE]


def _bundles(
    source: Source, pack: Pack, request: Request, layout_for: LayoutFor, found: list[Diagnostic]
) -> Iterator[Bundle]:
    """Adds to `found`. A pack with errors is still emitted, so that one run reports the later gates' errors too."""
    is_sound = not errors_among(found)
    # A bundle keeps out the files of all that its source has and its selection lacks, so also those of a stand-in.
    source = replace(source, pack=source.whole, unread=()) if source.unread else source
    pack = request.adapt(pack) if request.adapt else pack
    if not pack.has_content:
        return
    pack, earlier = pack if is_sound else _safe_to_emit(pack), dict[tuple[str, int], File]()
    private = files_with_credentials(source)
    for target in _targets(source, request):
        if target.curated and not pack.curation:
            found += [_no_curation(target)] if is_sound else []
            continue
        layout = layout_for(target, source)
        safe, withheld = without_credentialed_servers(pack) if layout.in_place else (pack, [])
        bundle = with_blanked_copies(make_bundle(source, safe, target, layout, earlier), private)
        found += withheld
        found += (each for each in _diagnostics(bundle) if is_sound or each.severity is Severity.ERROR)
        yield bundle


def _targets(source: Source, request: Request) -> list[Target]:
    named = request.targets or source.config.targets
    targets = [load_target(name) for name in TARGETS if name in named or not named]
    return [target for target in targets if named or source.pack.curation or not target.curated]


def _diagnostics(bundle: Bundle) -> Iterator[Diagnostic]:
    yield from bundle.diagnostics
    yield from widened(bundle.source.config.accept, bundle.losses)
    yield from over_budget(bundle)
    if bundle.plan.layout.scope is not Scope.USER:
        yield from LITERAL_CREDENTIAL.run(bundle.plan.pack)
    if bundle.plan.target.curated:
        yield from check_curated(bundle.source, bundle.files, bundle.name)


def _no_curation(target: Target) -> Diagnostic:
    start = '{"skills": {"include": ["NAME"], "exclude": {"OTHER": "the reason"}}, "commands": {"include": []}}'
    message = f"{target.name} is built from a curation manifest, and the pack has none"
    return codes.NO_CURATION.at(Location(DEFAULT_MANIFEST), message, f"start this file as {start}", target.name)


def _safe_to_emit(pack: Pack) -> Pack:
    """Emitters count on hooks that passed the checks."""
    return replace(pack, hooks=(), hook_rules=())
