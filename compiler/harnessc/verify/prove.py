"""From a request to a proof for each bundle: build, ready a sandbox, examine."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from harnessc.bundle import Bundle, make_bundle
from harnessc.verify import foreign
from harnessc.verify.disarm import disarmed, witnessed
from harnessc.verify.examine import examine
from harnessc.verify.expected import Expected, finding
from harnessc.verify.findings import Check, Finding, Proof, Status, overall
from harnessc.verify.loaded import complaint_finding
from harnessc.verify.process import HarnessError
from harnessc.verify.sandbox import SECONDS, Sandbox, Session, locate
from harnessc.write import write
from harnessc_ir import Hook
from harnessc_targets.contract import Target
from harnessc_targets.probe import Probe

VERSION = re.compile(r"\d+\.\d+\.\d+")
MOST_AT_ONCE = 4
NEEDS_CONSENT = "the pack's own code runs only with --run-pack-code"


@dataclass(frozen=True, kw_only=True)
class Options:
    bin_dir: Path | None = None
    everything: bool = False  # Invoke every asset, not a sample.
    run_pack_code: bool = False
    seconds: int = SECONDS  # For each start of a harness.
    # Given the bundle's copy before the harness starts. Tests damage it there.
    tamper: Callable[[Path], object] = lambda folder: None


def probe_of(target: Target) -> Probe | None:
    """None for a harness that cannot be run without an account."""
    if not target.proved_with:
        return None
    probe: Probe = import_module(f"harnessc_targets.{target.harness}.probe").PROBE
    return probe


def prove_all(bundles: Sequence[Bundle], options: Options) -> Iterator[Proof]:
    """In the order of `bundles`, several at a time."""
    running: list[Sandbox] = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_AT_ONCE)) as pool:
        jobs = [pool.submit(_prove, bundle, _for_trial(bundle, options), options, running) for bundle in bundles]
        try:
            yield from (job.result() for job in jobs)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for box in running:
                box.cancel()


def _for_trial(bundle: Bundle, options: Options) -> Bundle:
    plan = bundle.plan
    pack = (witnessed if options.run_pack_code else disarmed)(plan.pack)
    return bundle if pack == plan.pack else make_bundle(bundle.source, pack, plan.target, plan.layout)


def _prove(built: Bundle, bundle: Bundle, options: Options, running: list[Sandbox]) -> Proof:
    target, started = bundle.plan.target, time.monotonic()
    proof = Proof(target.name, Status.NOT_RUN, pack=bundle.source.pack.name)
    if not (probe := probe_of(target)):
        return replace(proof, message=f"{target.title} cannot run offline, so only its structure is checked")
    if not locate(probe.program, options.bin_dir):
        return replace(proof, message=f"`{probe.program}` is not in {options.bin_dir or 'PATH'}")
    findings = [] if options.run_pack_code else list(_not_run(built))
    expected = Expected(bundle.plan, bundle.losses)
    with ExitStack() as stack:

        def sandbox() -> Sandbox:
            running.append(box := stack.enter_context(Sandbox(options.bin_dir, options.seconds)))
            return box

        try:
            session = _ready(sandbox(), probe, bundle, options)
            proof = replace(proof, version=_version(session))
            denied = _denials(built, sandbox()) if options.run_pack_code else []
            findings += examine(session, expected, options.everything, denied)
        except HarnessError as error:
            findings.append(complaint_finding(expected, str(error)))
    findings = [replace(found, path=found.path and bundle.source.prefix + found.path) for found in findings]
    if proof.version not in ("", target.proved_with):
        proof = replace(proof, message=f"harnessc was proved with version {target.proved_with}")
    return replace(proof, status=overall(findings), findings=findings, seconds=round(time.monotonic() - started, 1))


def _ready(box: Sandbox, probe: Probe, bundle: Bundle, options: Options) -> Session:
    write([bundle], str(box.root / "dist"))
    folder = box.root / "dist" / bundle.folder
    options.tamper(folder)
    return box.session(probe, folder, bundle.plan.pack.name)


def _version(session: Session) -> str:
    printed = session.box.run([session.probe.program, "--version"], session.env, check=False).stdout
    return match[0] if (match := VERSION.search(printed)) else ""


def _denials(bundle: Bundle, box: Sandbox) -> list[tuple[Hook, foreign.Bait]]:
    write([bundle], str(box.root / "dist"))
    root = box.root / "dist" / bundle.folder / bundle.plan.carried
    return foreign.denials(Expected(bundle.plan, bundle.losses), root, box)


def _not_run(bundle: Bundle) -> Iterator[Finding]:
    pack = bundle.plan.pack
    hooks = (hook for hook in pack.hooks if not all(handler.builtin for handler in hook.handlers))
    yield from (finding(hook, Check.OBEYED, Status.NOT_RUN, NEEDS_CONSENT) for hook in hooks)
    yield from (finding(server, Check.LOADED, Status.NOT_RUN, NEEDS_CONSENT) for server in pack.mcp_servers)
