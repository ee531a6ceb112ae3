"""From compiled packs to what a command asks of each base."""

import json
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import install_codes as codes
from harnessc.install.desired import desired_of, private_files, programs_of
from harnessc.install.install_result import InstallResult
from harnessc.install.launches import launches_of
from harnessc.install.left_out import remaining
from harnessc.install.packs import Job, compiled
from harnessc.install.personal import Room
from harnessc.install.personal_goal import choose_models, confine, switch_off
from harnessc.install.place import Base, Ledgers, Place
from harnessc.install.plan import Goal, described
from harnessc.install.scripts import with_git_files
from harnessc.install.sharing import overlap
from harnessc.link.runtime import hooks_in
from harnessc.read.source import Source
from harnessc.read.tree import inside
from harnessc.write.claims import Desired, digest, entry_digest, owner, pack_and_target
from harnessc.write.decide import Destination
from harnessc.write.ledger import Ledger
from harnessc.write.paths import parents
from harnessc_ir import Diagnostic, Location
from harnessc_runtime import recorded
from harnessc_targets import TARGETS

_LEAVE_OUT = "leave it out for every harness that shares the folder, or move it if it is source"


def goals_of(jobs: Iterable[Job], place: Place, ledgers: Ledgers, result: InstallResult) -> dict[Base, Goal]:
    """Adds what it compiles and finds to `result`."""
    goals: defaultdict[Base, Goal] = defaultdict(Goal)
    for job in jobs:
        compilations = compiled(job, place)
        bundles = [bundle for compilation in compilations for bundle in compilation.bundles]
        bundles.sort(key=lambda bundle: list(TARGETS).index(bundle.name))
        result.compilations += compilations
        result.bundles += bundles
        result.diagnostics += overlap(place, bundles)
        for base in ledgers:
            if here := [bundle for bundle in bundles if place.root_of(bundle.name) == base.root]:
                goals[base].add(_goal_of(job, base, ledgers[base], here, bundles, result))
        done = result.bundles[len(result.bundles) - len(bundles) :]
        result.is_recording |= any(_records_sessions(each, job.record(each.name).hook_profile) for each in done)
    for base, goal in goals.items():
        result.diagnostics += _settle_rivals(goal, base, ledgers[base])
    result.diagnostics += _settle_links(goals, ledgers) if len(goals) > 1 else ()
    return goals


def _goal_of(
    job: Job, base: Base, ledger: Ledger, here: Sequence[Bundle], bundles: Sequence[Bundle], result: InstallResult
) -> Goal:
    """`here` are those of the job's bundles that go below this base."""
    goal, place = Goal(), base.place
    result.diagnostics += _extend(goal, base, job, here)
    room = Room(base, ledger, job.records) if place.is_local else None
    if room:
        confine(goal, base, room, job, here, result)
        for bundle in here if job.request.config else ():
            choose_models(goal, base, room, bundle, result)
    if job.team and any(record.exclude for record in job.records.values()):
        teams = compiled(replace(job, records=job.team, team={}), replace(place, is_local=False))
        bundles = [*bundles, *(bundle for compilation in teams for bundle in compilation.bundles)]
    for bundle in here:
        left = remaining(place, bundle, job.records[bundle.name].exclude, bundles)
        for each, why in switch_off(goal, base, room, bundle, left, result) if room else ((each, "") for each in left):
            message = f"{bundle.plan.target.title} reads this, so it still gets {each}{why and f'; {why}'}"
            hint = "turn it off in the harness's settings in your home, if they can" if room else _LEAVE_OUT
            result.diagnostics.append(
                codes.NOT_LEFT_OUT.at(Location(place.shown(place.anchor / each.path)), message, hint)
            )
            result.undone.setdefault((job.name, bundle.name), {})[f"leaving out {each}"] = None
    return goal


def _records_sessions(bundle: Bundle, hook_profile: str | None) -> bool:
    """Whether a hook that this harness runs in that profile keeps something of a session."""
    hooks = hooks_in(json.loads(bundle.manifest.content)) if bundle.manifest else ()
    profile = hook_profile or "standard"
    return recorded.is_recording(hook["builtin"] for hook in hooks if profile in hook.get("profiles", ()))


def _settle_links(goals: Mapping[Base, Goal], ledgers: Ledgers) -> Iterator[Diagnostic]:
    """People link one harness's skills or instructions to another's. One ledger gets each such place."""

    def turn(each: tuple[Base, Desired, str]) -> tuple[bool, bool]:
        base, desired, file = each
        return desired.claim.place not in held[base], not file.startswith(os.path.join(base.root, ""))

    held = {base: {claim.place for claim in ledgers[base].claims} for base in goals}
    places = [
        (base, desired, base.real(desired.claim.path)) for base, goal in goals.items() for desired in goal.desired
    ]
    keepers = {(file, desired.claim.keys): base for base, desired, file in sorted(places, key=turn, reverse=True)}
    for goal in goals.values():
        goal.desired = []
    for base, desired, file in places:
        if (keeper := keepers[file, desired.claim.keys]) is base:
            goals[base].desired.append(desired)
        else:
            message = f"this is linked with {base.place.shown(keeper.root)}, so the copy written for that serves both"
            yield codes.SHARED_FOLDER.at(base.at(desired.claim.path.partition("/")[0]), message)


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
    found = list(desired_of(base, bundles, {name: job.record(name) for name in job.records}))
    yield from (each for each in found if not isinstance(each, Desired))
    desired = [each for each in found if isinstance(each, Desired)]
    supports = {goal.records[job.name, bundle.name].support for bundle in bundles}
    goal.desired += with_git_files(desired, supports, _is_public(job.source)) if base.place.is_committed else desired


def _is_public(source: Source) -> Callable[[str], bool]:
    """Whether a file of the pack would be part of it even without `carry`."""
    let_in = {inside("", written) for written in source.config.carry or () if source.tree.is_let_in(written)}
    return lambda path: let_in.isdisjoint((path, *parents(path)))


def _settle_rivals(goal: Goal, base: Base, ledger: Ledger) -> Iterator[Diagnostic]:
    """Where two packs of one run want a place, it goes to the one that has it, or else to the first."""
    if len(goal.origins) < 2:
        return
    holders = {claim.place: owners for claim, owners in ledger.claims.items()}

    def turn(desired: Desired) -> tuple[bool, bool]:
        held = holders.get(desired.claim.place, frozenset())
        return not desired.claim.path.endswith("/SKILL.md"), not held & desired.owners

    winners: dict[Hashable, Desired] = {}
    lost_skills: set[tuple[str, str]] = set()
    for desired in sorted(goal.desired, key=turn):
        claim, pack = desired.claim, _pack(desired)
        if any((folder, pack) in lost_skills for folder in parents(claim.path)):
            continue
        winner = winners.setdefault(claim.identity, desired)
        if winner.claim == claim:
            winners[claim.identity] = winner._replace(owners=winner.owners | desired.owners)
            continue
        lost_skills |= {(posixpath.dirname(claim.path), pack)} if claim.path.endswith("/SKILL.md") else set()
        what = described(Destination(claim.path, claim.keys))
        message = f"{what} goes to the pack '{_pack(winner)}', and not to '{pack}'"
        yield codes.INSTALL_CONFLICT.at(base.at(claim.path), message, "leave one of the two out with --without")
    goal.desired = list(winners.values())


def _pack(desired: Desired) -> str:
    return pack_and_target(min(desired.owners))[0]


def _hashed_whole(desired: Desired) -> Desired:
    """As a ledger of format 1 has it."""
    whole = entry_digest(desired.value) if desired.claim.keys else digest(desired.value.content)
    return desired._replace(claim=desired.claim._replace(digest=whole))


def as_recorded(goal: Goal, ledger: Ledger, targets: Sequence[str]) -> Goal:
    """Only what the ledger has the hash of, with nothing to remove."""
    keys = [key for key in goal.records if key[1] in targets or not targets]
    owners = {owner(*key) for key in keys}
    known = (each if each.claim in ledger.claims else _hashed_whole(each) for each in goal.desired)
    held = ((desired, ledger.claims.get(desired.claim, frozenset()) & owners) for desired in known)
    return Goal(
        desired=[desired._replace(owners=holders) for desired, holders in held if holders],
        records={key: replace(ledger.records[key], unfinished="") for key in keys},
        private=goal.private,
    )
