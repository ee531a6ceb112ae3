"""From a request to a proof for each bundle: build, ready a sandbox, examine."""

import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from harnessc.build.bundle import Bundle, make_bundle
from harnessc.build.out_folder import write
from harnessc.build.request import Request
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import PackError
from harnessc.install import InstallResult, Place, install
from harnessc.read import seen_from_root
from harnessc.select import select
from harnessc.verify.examine import examine
from harnessc.verify.findings import Aspect, Finding, Proof, Status, not_run, overall
from harnessc.verify.reference.compare import compare
from harnessc.verify.sandbox.disarm import disarmed, own_code, without_named_programs, witnessed
from harnessc.verify.sandbox.disarm_files import disarm_folder
from harnessc.verify.sandbox.workspace import SECONDS, Sandbox, Session, locate
from harnessc.verify.scenarios import foreign_hooks
from harnessc.verify.scenarios.expected import Expected
from harnessc.verify.scenarios.loaded import complaint_finding
from harnessc.verify.scenarios.mentions import emitted_texts
from harnessc_ir import Diagnostic, Hook, Location
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.probe import HarnessError, Probe
from harnessc_targets.spec.target import Target

VERSION = re.compile(r"\d+\.\d+\.\d+")
MOST_AT_ONCE = 4
NEEDS_CONSENT = "the pack's own code runs only with --run-pack-code"
_ONE_READER = threading.Lock()  # The bundles of one source share its tree, which keeps state.


@dataclass(frozen=True, kw_only=True)
class ProofOptions:
    bin_dir: Path | None = None
    scope: Scope = Scope.BUNDLE
    everything: bool = False  # Invoke every asset, not a sample.
    run_pack_code: bool = False
    seconds: int = SECONDS  # For each start of a harness.
    # Given each copy of the bundle before the harness starts. Tests damage it there.
    tamper: Callable[[Path], object] = lambda folder: None


def probe_of(target: Target) -> Probe | None:
    """None for a harness that cannot be run without an account."""
    if not target.proved_with:
        return None
    probe: Probe = import_module(f"harnessc_targets.{target.harness}.probe").PROBE
    return probe


NewSandbox = Callable[[], Sandbox]


@dataclass(frozen=True)
class Trial:
    """What to find out in one harness. The sandboxes that it asks for last until it ends."""

    target: Target
    pack: str
    findings: Callable[[Probe, NewSandbox], Iterable[Finding]]


def prove_all(request: Request, bundles: Sequence[Bundle], options: ProofOptions) -> Iterator[Proof]:
    """`bundles` are what `request` compiles to."""
    request = replace(request, adapt=witnessed if options.run_pack_code else disarmed)
    trials = [Trial(b.plan.target, b.source.pack.name, partial(_findings, request, b, options)) for b in bundles]
    return run_trials(trials, options)


def run_trials(trials: Sequence[Trial], options: ProofOptions) -> Iterator[Proof]:
    """They run several at a time, and their proofs are given in order."""
    running: list[Sandbox] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool:
        jobs = [pool.submit(_prove, trial, options, running) for trial in trials]
        try:
            yield from (job.result() for job in jobs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for box in running:
                box.cancel()


def _prove(trial: Trial, options: ProofOptions, running: list[Sandbox]) -> Proof:
    target, started = trial.target, time.monotonic()
    proof = Proof(target.name, Status.NOT_RUN, pack=trial.pack)
    if not (probe := probe_of(target)):
        return replace(proof, message=f"{target.title} cannot run offline, so only its structure is checked")
    if not locate(probe.program, options.bin_dir):
        return replace(proof, message=f"`{probe.program}` is not in {options.bin_dir or 'PATH'}")
    findings: list[Finding] = []
    boxes: list[Sandbox] = []
    with ExitStack() as stack:

        def sandbox() -> Sandbox:
            boxes.append(box := stack.enter_context(Sandbox(options.bin_dir, options.seconds)))
            running.append(box)
            return box

        try:
            findings += trial.findings(probe, sandbox)
        except HarnessError as error:
            findings.append(Finding(Aspect.LOADED, Status.MISSED, "harness", target.name, "", str(error)))
        with suppress(HarnessError):
            proof = replace(proof, version=_version(boxes[0].sessions[0]) if boxes and boxes[0].sessions else "")
    if proof.version not in ("", target.proved_with):
        proof = replace(proof, message=f"harnessc was proved with version {target.proved_with}")
    return replace(proof, status=overall(findings), findings=findings, seconds=round(time.monotonic() - started, 1))


def _findings(
    request: Request, built: Bundle, options: ProofOptions, probe: Probe, sandbox: NewSandbox
) -> list[Finding]:
    findings = [] if options.run_pack_code else list(_needing_consent(built))
    box = sandbox()
    bundle, folder = _put_in(box, request, built, options.scope)
    options.tamper(folder if options.scope is Scope.BUNDLE else box.root)
    texts = emitted_texts(bundle.plan, folder)
    if built.plan.target.is_source_harness and not options.run_pack_code:
        own = own_code(bundle)
        disarm_folder(folder, own=replace(own, paths={*own.paths, ".git"} if folder == box.project else own.paths))
    expected = Expected(bundle.plan, bundle.losses)
    try:
        is_built = options.scope is Scope.BUNDLE
        session = box.session(probe, folder if is_built else None, bundle.plan.pack.name, options.scope.value)
        denied = _denials(built, sandbox()) if options.run_pack_code else []
        findings += examine(session, expected, texts, options.everything, denied)
        if probe.inspector and is_built:
            options.tamper(whole := _written(built, sandbox()))
            findings += compare(built, whole, request.plugin, probe.inspector, sandbox)
    except HarnessError as error:
        findings.append(complaint_finding(expected, str(error)))
    return [replace(found, path=_from_root(built, found.path)) for found in findings]


def _from_root(bundle: Bundle, path: str) -> str:
    return path and seen_from_root(bundle.source, Location(path)).path


def _put_in(box: Sandbox, request: Request, built: Bundle, scope: Scope) -> tuple[Bundle, Path]:
    """Builds or installs the adapted pack in the sandbox. The folder is the one that its paths start from."""
    source, target = built.source, built.plan.target
    if scope is Scope.BUNDLE:
        assert request.adapt
        with _ONE_READER:
            bundle = make_bundle(source, request.adapt(select(source, request)[0]), target, built.plan.layout)
        bundle = without_named_programs(bundle) if request.adapt is disarmed else bundle
        return bundle, _written(bundle, box)
    request = replace(request, targets=(target.name,), plugin=request.plugin or source.out_folder or None)
    place = Place(box.project, box.home, box.environment, scope)
    return installed(request, place)[0], place.root_of(target.name)


def installed(request: Request, place: Place) -> Sequence[Bundle]:
    outcome = install(request, place)
    if not outcome.ok:
        raise PackError(*errors_of(outcome))
    return outcome.bundles


def errors_of(outcome: InstallResult) -> list[Diagnostic]:
    return errors_among([*outcome.diagnostics, *(each for done in outcome.compilations for each in done.diagnostics)])


def _written(bundle: Bundle, box: Sandbox) -> Path:
    write([bundle], str(box.root / "dist"))
    return box.root / "dist" / bundle.folder


def _version(session: Session) -> str:
    printed = session.box.run([session.probe.program, "--version"], session.env, check=False).stdout
    return match[0] if (match := VERSION.search(printed)) else ""


def _denials(bundle: Bundle, box: Sandbox) -> list[tuple[Hook, foreign_hooks.Bait]]:
    root = _written(bundle, box) / bundle.plan.carried
    return foreign_hooks.denials(Expected(bundle.plan, bundle.losses), root, box)


def _needing_consent(bundle: Bundle) -> Iterator[Finding]:
    pack = bundle.plan.pack
    hooks = (hook for hook in pack.hooks if not all(handler.builtin for handler in hook.handlers))
    yield from (not_run(hook, Aspect.OBEYED, NEEDS_CONSENT) for hook in hooks)
    yield from (not_run(server, Aspect.LOADED, NEEDS_CONSENT) for server in pack.mcp_servers)
