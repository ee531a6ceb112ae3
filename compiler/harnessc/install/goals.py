"""From compiled packs to what a command asks of each base."""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import install_codes as problems
from harnessc.install.launches import launches_of
from harnessc.install.outcome import InstallResult
from harnessc.install.packs import Job, Ledgers, bundles_of, compiled
from harnessc.install.place import Base, Place
from harnessc.install.plan import Goal, described
from harnessc.install.scripts import with_attributes
from harnessc.install.sharing import overlap
from harnessc.install.wants import private_files, programs_of, wants_of
from harnessc.write.claims import Desired, owner
from harnessc.write.decide import Destination
from harnessc.write.ledger import Ledger
from harnessc.write.paths import parents
from harnessc_ir import Diagnostic
from harnessc_runtime import recorded
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.spec.layout import Scope


def goals_of(jobs: Iterable[Job], place: Place, ledgers: Ledgers, outcome: InstallResult) -> dict[Base, Goal]:
    """Adds what it compiles and finds to `outcome`."""
    goals: defaultdict[Base, Goal] = defaultdict(Goal)
    for job in jobs:
        compilations = compiled(job, place)
        bundles = bundles_of(compilations)
        outcome.compilations += compilations
        outcome.bundles += bundles
        outcome.is_recording |= any(_records_sessions(each, job.records[each.name].hook_profile) for each in bundles)
        outcome.diagnostics += overlap(place, bundles)
        for base in ledgers:
            if here := [bundle for bundle in bundles if place.root_of(bundle.name) == base.root]:
                outcome.diagnostics += _extend(goals[base], base, job, here)
    for base, goal in goals.items():
        outcome.diagnostics += _settle_rivals(goal, base, ledgers[base])
    outcome.diagnostics += _settle_links(goals, ledgers) if len(goals) > 1 else ()
    return goals


def _records_sessions(bundle: Bundle, hook_profile: str | None) -> bool:
    """Whether a hook that this harness runs in that profile keeps something of a session."""
    manifest = bundle.files.get(manifest_path(bundle.plan.layout))
    hooks = (hook for group in json.loads(manifest.content)["hooks"].values() for hook in group) if manifest else ()
    profile = hook_profile or "standard"
    return recorded.is_recording(hook["builtin"] for hook in hooks if profile in hook.get("profiles", ()))


def _settle_links(goals: Mapping[Base, Goal], ledgers: Ledgers) -> Iterator[Diagnostic]:
    """People link one harness's skills or instructions to another's. One ledger gets each such place."""

    def turn(each: tuple[Base, Desired, str]) -> tuple[bool, bool]:
        base, want, file = each
        return (want.claim.path, want.claim.keys) not in held[base], not file.startswith(os.path.join(base.root, ""))

    held = {base: {(claim.path, claim.keys) for claim in ledgers[base].claims} for base in goals}
    wants = [(base, want, base.real(want.claim.path)) for base, goal in goals.items() for want in goal.wants]
    keepers = {(file, want.claim.keys): base for base, want, file in sorted(wants, key=turn, reverse=True)}
    for goal in goals.values():
        goal.wants = []
    for base, want, file in wants:
        if (keeper := keepers[file, want.claim.keys]) is base:
            goals[base].wants.append(want)
        else:
            message = f"this is linked with {base.place.shown(keeper.root)}, so the copy written for that serves both"
            yield problems.SHARED_FOLDER.at(base.at(want.claim.path.partition("/")[0]), message)


def _extend(goal: Goal, base: Base, job: Job, bundles: Sequence[Bundle]) -> Iterator[Diagnostic]:
    goal.origins[job.name] = job.origin(base)
    for bundle in bundles:
        layout = bundle.plan.layout
        support, hooks = (path and base.canonical(path, follow=True) for path in (layout.support, layout.hooks))
        placed = {"support": support, "hooks": hooks, "unfinished": ""}
        goal.records[job.name, bundle.name] = replace(job.records[bundle.name], programs=programs_of(bundle), **placed)  # type: ignore[arg-type]
        goal.leaving |= {owner(job.name, bundle.name)}
        launches = [replace(each, path=base.canonical(each.path, follow=True)) for each in launches_of(bundle)]
        goal.launches[owner(job.name, bundle.name)] = launches
        goal.private |= private_files(base, bundle, launches)
    found = list(wants_of(base, bundles, job.records))
    yield from (each for each in found if not isinstance(each, Desired))
    wants = [each for each in found if isinstance(each, Desired)]
    supports = {goal.records[job.name, bundle.name].support for bundle in bundles}
    goal.wants += with_attributes(wants, supports) if base.place.scope is Scope.PROJECT else wants


def _settle_rivals(goal: Goal, base: Base, ledger: Ledger) -> Iterator[Diagnostic]:
    """Where two packs of one run want a place, it goes to the one that has it, or else to the first."""
    if len(goal.origins) < 2:
        return
    holders = {(claim.path, claim.keys): owners for claim, owners in ledger.claims.items()}

    def turn(want: Desired) -> tuple[bool, bool]:
        held = holders.get((want.claim.path, want.claim.keys), frozenset())
        return not want.claim.path.endswith("/SKILL.md"), not held & want.owners

    winners: dict[Any, Desired] = {}
    lost_skills: set[tuple[str, str]] = set()
    for want in sorted(goal.wants, key=turn):
        claim, pack = want.claim, _pack(want)
        if any((folder, pack) in lost_skills for folder in parents(claim.path)):
            continue
        destination = claim if claim.mark else (claim.path, claim.keys)
        winner = winners.setdefault(destination, want)
        if winner.claim == claim:
            winners[destination] = replace(winner, owners=winner.owners | want.owners)
            continue
        lost_skills |= {(posixpath.dirname(claim.path), pack)} if claim.path.endswith("/SKILL.md") else set()
        message = (
            f"{described(Destination(claim.path, claim.keys))} goes to the pack '{_pack(winner)}', and not to '{pack}'"
        )
        yield problems.INSTALL_CONFLICT.at(base.at(claim.path), message, "leave one of the two out with --without")
    goal.wants = list(winners.values())


def _pack(want: Desired) -> str:
    return min(want.owners).partition(":")[0]


def as_recorded(goal: Goal, ledger: Ledger, targets: Sequence[str]) -> Goal:
    """Only what the ledger has the hash of, with nothing to remove."""
    keys = [key for key in goal.records if key[1] in targets or not targets]
    owners = {owner(*key) for key in keys}
    held = ((want, ledger.claims.get(want.claim, frozenset()) & owners) for want in goal.wants)
    return Goal(
        wants=[replace(want, owners=holders) for want, holders in held if holders],
        records={key: replace(ledger.records[key], unfinished="") for key in keys},
        private=goal.private,
    )
