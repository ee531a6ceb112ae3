"""Install, repair and uninstall: compile, plan against the ledger and the disk, and only then write.

A request that names what does not exist raises UsageError, and an unusable ledger or shared file PackError.
The compiler is imported only where it is used, since an uninstall does without it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from harnessc.build.request import Request
from harnessc.diagnostics import install_codes as codes
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc.install.carry_out import apply_plan, locked
from harnessc.install.damage import damaged, missing, unrunnable
from harnessc.install.hosts import broken_programs, found_targets, hidden_files, steps_left, unread_hooks
from harnessc.install.install_result import InstallResult
from harnessc.install.place import Base, Ledgers, Place, installable, read_ledger
from harnessc.install.plan import Goal, InstallPlan
from harnessc.install.scripts import as_written
from harnessc.write.claims import Desired, owner
from harnessc.write.ledger import Ledger
from harnessc_ir import Pack, Severity
from harnessc_targets.spec.layout import Scope

__all__ = ["InstallResult", "NoTarget", "Place", "install", "repair", "uninstall"]


class NoTarget(UsageError):
    """No target was named, and there is no earlier choice to repeat."""

    def __init__(self, found: Sequence[str]) -> None:
        flags = " ".join(f"--target {name}" for name in found)
        ways = (
            f"; for those on this machine: {flags}"
            if found
            else f" with --target: {', '.join(installable(Scope.PROJECT))}"
        )
        super().__init__(f"there is no earlier install to repeat, so name a target{ways}")
        self.found = tuple(found)


def install(
    request: Request,
    place: Place,
    *,
    is_named: bool = True,
    hook_profile: str | None = None,
    kind: str | None = None,
    force: bool = False,
    dry_run: bool = False,
) -> InstallResult:
    """With no targets it repeats the last choice for that pack, or for every pack if the user has not named it.

    `kind` says whether the folder stands for its project or for its product.
    """
    from harnessc.install.clones import ignored_files
    from harnessc.install.goals import goals_of
    from harnessc.install.origins import meant
    from harnessc.install.packs import (
        delisted,
        mistaken_identities,
        named_jobs,
        recorded_jobs,
        refuse_outside_packs,
        teams_ledgers,
    )

    result = InstallResult()
    with _opened(place, request.targets, dry_run) as ledgers:
        teams = teams_ledgers(ledgers)
        is_for_teams_packs = any(each.origins for each in teams.values())
        repeats_all = not (is_named or kind or (request.targets and not is_for_teams_packs))
        if repeats_all:
            refuse_outside_packs({**ledgers, **(teams if request != Request(request.pack) else {})})
        else:
            request, note = meant(request, place, [*ledgers.values(), *teams.values()], kind)
            result.notes += filter(None, [note])
        gone = set(delisted(None if repeats_all else request, ledgers))
        staying = {
            base: replace(each, origins={name: o for name, o in each.origins.items() if (name, base) not in gone})
            for base, each in ledgers.items()
        }
        jobs = list((recorded_jobs if repeats_all else named_jobs)(request, place, staying, hook_profile))
        if not (jobs or gone):
            raise NoTarget(found_targets(place))
        if jobs and not (is_named or repeats_all or kind):
            _refuse_to_guess(jobs[0].source.pack, place, ledgers)
        result.diagnostics += (found for job in jobs for found in mistaken_identities(job, staying))
        goals = goals_of(jobs, place, ledgers, result)
        for name, base in gone:
            goals.setdefault(base, Goal()).leaving |= {owner(*key) for key in ledgers[base].records if key[0] == name}
        result.delisted = sorted({name for name, _ in gone})
        if place.is_committed and result.ok:
            _make_room(goals, result, force, dry_run)
        _reconcile(goals, ledgers, result, "install", force, dry_run)
    if result.ok:
        result.diagnostics += (found for plan in result.plans for found in ignored_files(plan))
        result.diagnostics += (found for plan in result.plans for found in hidden_files(plan))
    if result.ok and not dry_run:
        for plan in result.plans:
            result.diagnostics += unread_hooks(plan.base, plan.after, plan.goal.records)
            result.steps += (step.text for step in steps_left(plan.base, plan.after, plan.goal.records))
        records = [record for plan in result.plans for record in plan.goal.records.values()]
        result.diagnostics += (replace(found, severity=Severity.WARNING) for found in broken_programs(place, records))
    return result


def _make_room(goals: dict[Base, Goal], result: InstallResult, force: bool, dry_run: bool) -> None:
    """A personal layer gives way to the team's install, or git would ignore the team's files or commit its own."""
    from harnessc.install.personal import giving_way, in_the_way

    for base, goal in goals.items():
        personal = base.other_layer()
        own = read_ledger(personal)
        paths = in_the_way(own, goal)
        if paths and dry_run:
            result.notes.append(f"Your personal layer would first give up {len(paths):,} of its files to the team.")
        elif own.records and not dry_run:
            plan = giving_way(personal, own, paths, force)
            result.diagnostics += plan.diagnostics
            result.backups += apply_plan(plan, "install") if result.ok else ()
            if paths:
                result.steps.append(f"Run {personal.place.command('install')}, as the team now has some of its files")


def _refuse_to_guess(pack: Pack, place: Place, ledgers: Ledgers) -> None:
    """An install makes any project look like a pack, so its `.claude/` is not taken for a further one unasked."""
    origins = {name: origin for each in ledgers.values() for name, origin in each.origins.items()}
    is_plugin = not pack.is_project and (pack.assets or pack.hooks)
    if place.scope is Scope.PROJECT and origins and pack.name not in origins and not is_plugin:
        choices = ", ".join(f"{origin.source} for '{name}'" for name, origin in origins.items())
        raise UsageError(f"name the pack after `install`: {choices}, or . for the project's own .claude/")


def repair(place: Place, targets: tuple[str, ...] = (), *, force: bool = False, dry_run: bool = False) -> InstallResult:
    """Writes only what the ledger has the hash of, so a pack that has changed since is not installed by the way."""
    from harnessc.install.goals import as_recorded, goals_of
    from harnessc.install.packs import recorded_jobs

    result = InstallResult()
    with _opened(place, targets, dry_run) as ledgers:
        result.has_installs = any(each.installs(targets) for each in ledgers.values())
        broken = {base: _broken_part(base, each, targets) for base, each in ledgers.items()}
        goals = goals_of(recorded_jobs(Request(""), place, broken), place, ledgers, result)
        result.diagnostics.clear()  # They are about the install, which has told of them.
        goals = {
            base: as_recorded(goal, ledgers[base], targets) for base, goal in goals.items() if broken[base].origins
        }
        for base, each in ledgers.items():
            for claim, _ in unrunnable(base, each, each.installs(targets)):
                mended = Desired(claim, as_written(base.root / claim.path, claim), each.claims[claim])
                goals.setdefault(base, Goal()).desired.append(mended)
        _reconcile(goals, ledgers, result, "repair", force, dry_run)
        hint = f"the pack has changed since, so run {place.command('install PACK')} to get its new version"
        for plan in result.plans if result.ok else ():
            restored = {each.claim for each in plan.goal.desired}
            for destination in damaged(plan.base, plan.before, plan.goal.records):
                if destination.found is None and restored.isdisjoint(destination.owned):
                    result.diagnostics.append(missing(plan.base, destination, hint))
    return result


def _broken_part(base: Base, whole: Ledger, targets: Sequence[str]) -> Ledger:
    """A pack with nothing to mend need not be at hand."""
    records = whole.installs(targets)
    for (pack, _), record in records.items():
        if record.unfinished == "install":
            hint = "run that `harnessc install` again, which finishes it"
            raise codes.UNFINISHED_RUN.refusal(base.at(base.ledger), f"an install of '{pack}' was stopped", hint)
    owners = {
        name for destination in damaged(base, whole, records) for each in destination.owned.values() for name in each
    }
    packs = {key[0] for key, record in records.items() if owner(*key) in owners or record.unfinished}
    return replace(whole, origins={name: origin for name, origin in whole.origins.items() if name in packs})


def uninstall(
    place: Place,
    targets: tuple[str, ...] = (),
    packs: tuple[str, ...] = (),
    *,
    force: bool = False,
    dry_run: bool = False,
) -> InstallResult:
    """Of all targets and all packs, unless some are named. It needs only the ledger, and no pack."""
    result = InstallResult()
    with _opened(place, targets, dry_run) as ledgers:
        installed = {name for each in ledgers.values() for name in each.origins}
        if installed and (strangers := set(packs) - installed):
            raise unknown("pack", min(strangers), installed)
        goals = {}
        for base, each in ledgers.items():
            named = (owner(pack, target) for pack, target in each.installs(targets) if pack in packs or not packs)
            goals[base] = Goal(frozenset(named))
        _reconcile(goals, ledgers, result, "uninstall", force, dry_run)
    return result


@contextmanager
def _opened(place: Place, targets: tuple[str, ...], dry_run: bool) -> Iterator[Ledgers]:
    """The ledgers of these targets. No other run writes there meanwhile, unless this one only looks."""
    bases = place.bases(targets)
    with nullcontext() if dry_run else locked(place):
        yield {base: read_ledger(base) for base in bases}


def _reconcile(
    goals: dict[Base, Goal], ledgers: Ledgers, result: InstallResult, command: str, force: bool, dry_run: bool
) -> None:
    """Every base is planned before any is changed."""
    if not result.ok:
        return
    for base, goal in goals.items() if command != "repair" else ():
        goal.leaving |= ledgers[base].strays
    result.plans = [InstallPlan(base, ledgers[base], goal, force) for base, goal in goals.items()]
    result.diagnostics += (diagnostic for plan in result.plans for diagnostic in plan.diagnostics)
    if result.ok and not dry_run:
        result.backups += (backup for plan in result.plans for backup in apply_plan(plan, command))
        result.is_applied = True
