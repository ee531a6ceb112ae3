"""All the checks, on one harness that has been readied with one bundle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from harnessc.verify.findings import Aspect, Finding, Status, not_observable, not_run
from harnessc.verify.sandbox.workspace import Session
from harnessc.verify.scenarios import foreign_hooks, guards
from harnessc.verify.scenarios.agents import unenforced
from harnessc.verify.scenarios.conversations import Exercise, run_exercises
from harnessc.verify.scenarios.expected import Expected
from harnessc.verify.scenarios.invoked import choose, invocations
from harnessc.verify.scenarios.loaded import Loaded, complaint_finding
from harnessc.verify.scenarios.mentions import mention_exercises
from harnessc_ir import Asset, Grade, Hook, Kind, Pack
from harnessc_runtime.lib import crashes


def examine(
    session: Session,
    expected: Expected,
    texts: Mapping[str, str],
    everything: bool,
    denied: Sequence[tuple[Hook, foreign_hooks.Bait]] = (),
    pack: Pack | None = None,
) -> Iterator[Finding]:
    """`texts` are the emitted assets by their paths, and `denied` are the calls that the pack's own hooks must stop.

    `pack` is the part of the bundle's pack to examine, if not all.
    """
    pack = pack or expected.plan.pack
    guards.seed_session_start(expected, session.box)
    opening = session.play()
    listing = session.survey(opening)
    loaded = Loaded(expected, session.probe, listing, opening.first)
    yield from (complaint_finding(expected, text) for text in dict.fromkeys(listing.complaints))
    listed = [found for asset in pack.assets for found in loaded.findings(asset)]
    yield from listed
    for server in pack.mcp_servers:
        if not expected.losses(server, "kind", grade=Grade.DROPPED):
            yield loaded.server_finding(server)

    planned = [*guards.guard_exercises(expected), *invocations(loaded, choose(loaded, pack.assets, everything))]
    planned += mention_exercises(loaded, texts)
    own_hooks = foreign_hooks.own_hooks(expected)
    planned += [foreign_hooks.exercise(own_hooks, denied)] if own_hooks else []
    tried = [each for each in planned if isinstance(each, Finding)]
    tried += guards.session_start_findings(expected, opening.first)
    tried += run_exercises(session, [each for each in planned if isinstance(each, Exercise)])
    yield from tried
    yield from (foreign_hooks.fired(hook, session.box.home) for hook in own_hooks)
    judged = {found.asset for found in tried if found.kind == Kind.HOOK} | {hook.name for hook in own_hooks}
    yield from (_untried(expected, hook) for hook in pack.hooks if hook.name not in judged)
    yield from _crashes(session, expected)
    settled = {(found.kind, found.asset) for found in listed}
    yield from _loaded_by_use([asset for asset in pack.assets if (asset.kind, asset.name) not in settled], tried)
    yield from (unenforced(a) for a in pack.agents if a.restricted and expected.placement(a).form is Kind.SKILL)


def _loaded_by_use(assets: Sequence[Asset], tried: Sequence[Finding]) -> Iterator[Finding]:
    invoked = {(found.kind, found.asset): found for found in tried if found.check is Aspect.INVOKED}
    for asset in assets:
        yield replace(invoked[asset.kind, asset.name], check=Aspect.LOADED)
        if asset.kind is not Kind.RULE and asset.description:
            yield not_observable(asset, Aspect.DESCRIBED, "the harness does not list it")


def _untried(expected: Expected, hook: Hook) -> Finding:
    if expected.never_runs(hook):
        return not_run(hook, Aspect.OBEYED, "the build reports that it never runs in this harness")
    return not_observable(hook, Aspect.OBEYED, "no scenario shows its effect")


def _crashes(session: Session, expected: Expected) -> Iterator[Finding]:
    """A hook that fails lets the call through, so only the runtime's log shows it."""
    hooks = {hook.name: hook for hook in expected.plan.pack.hooks}
    logged = {record["hook"]: record["error"] for record in crashes.read(session.box.environment)}
    for name, error in logged.items():
        path = hooks[name].location.path if name in hooks else ""
        yield Finding(Aspect.INVOKED, Status.MISSED, Kind.HOOK, name or "dispatcher", path, f"it failed: {error}")
