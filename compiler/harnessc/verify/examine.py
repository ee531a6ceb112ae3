"""All the checks, on one harness that has been readied with one bundle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harnessc.verify import guards
from harnessc.verify.agents import unenforced
from harnessc.verify.expected import Expected, finding
from harnessc.verify.findings import Check, Finding, Status
from harnessc.verify.invoked import choose, invocations
from harnessc.verify.loaded import Loaded, complaint_finding
from harnessc.verify.sandbox import Session
from harnessc.verify.trials import Trial, run_trials
from harnessc_ir import Asset, Grade, Kind


def examine(session: Session, expected: Expected, everything: bool) -> Iterator[Finding]:
    pack = expected.plan.pack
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
    yield from guards.session_start_findings(expected, opening.first)

    planned = [*guards.guard_trials(expected), *invocations(loaded, choose(loaded, everything))]
    tried = [each for each in planned if isinstance(each, Finding)]
    tried += run_trials(session, [each for each in planned if isinstance(each, Trial)])
    yield from tried
    settled = {(found.kind, found.asset) for found in listed}
    yield from _loaded_by_use([asset for asset in pack.assets if (asset.kind, asset.name) not in settled], tried)
    yield from (unenforced(a) for a in pack.agents if a.restricted and expected.placement(a).form is Kind.SKILL)


def _loaded_by_use(assets: Sequence[Asset], tried: Sequence[Finding]) -> Iterator[Finding]:
    invoked = {(found.kind, found.asset): found for found in tried if found.check is Check.INVOKED}
    for asset in assets:
        yield replace(invoked[asset.kind, asset.name], check=Check.LOADED)
        if asset.kind is not Kind.RULE and asset.description:
            yield finding(asset, Check.DESCRIBED, Status.NOT_OBSERVABLE, "the harness does not list it")
