"""From what a pack would install to the part of it that a personal layer can hold, and a report of the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import install_codes as codes
from harnessc.install.exclude import hiding
from harnessc.install.install_result import InstallResult
from harnessc.install.left_out import Remaining
from harnessc.install.packs import Job
from harnessc.install.personal import Room, personal_file
from harnessc.install.place import Base
from harnessc.install.plan import Goal
from harnessc.write.claims import Desired, owner, pack_and_target
from harnessc.write.entries import entries_of
from harnessc_ir import Kind, Location
from harnessc_targets.emit.hook_manifest import manifest_path
from harnessc_targets.spec.host import host_of
from harnessc_targets.spec.outputs import Fragment, Placement


def confine(part: Goal, base: Base, room: Room, job: Job, bundles: Sequence[Bundle], result: InstallResult) -> None:
    """`part` is what this one job asks."""
    desired = [_redirected(each, base, job) for each in part.desired if not _team_has(each, room, job)]
    for (pack, target), record in part.records.items():
        if target not in job.team:
            part.records[pack, target] = replace(record, hooks=personal_file(target, record.hooks))
    supports = {record.support for record in part.records.values()}
    closed = room.closed(desired, supports)
    shown = hiding(closed, supports)
    for each in (each for each in desired if each.claim.path in closed):
        for key in map(pack_and_target, each.owners):
            result.undone.setdefault(key, {})[f"what belongs in {shown[each.claim.path]}"] = None
    for path, cause in {shown[path]: cause for path, cause in sorted(closed.items())}.items():
        message = f"this {cause}, so --local cannot put there what '{job.name}' needs"
        hint = "install it for the whole team, or with --scope user"
        result.diagnostics.append(codes.NOT_PERSONAL.at(base.at(path), message, hint))
    part.desired = [each for each in desired if each.claim.path not in closed]
    for bundle in bundles:
        name = owner(job.name, bundle.name)
        paths = {each.claim.path for each in part.desired if name in each.owners}
        is_registered = part.records[job.name, bundle.name].hooks in paths
        manifest = base.canonical(manifest_path(bundle.plan.layout))
        launches = (replace(each, path=personal_file(bundle.name, each.path)) for each in part.launches[name])
        part.launches[name] = [
            each for each in launches if each.path in paths and (is_registered or each.path != manifest)
        ]
        index = next(index for index, each in enumerate(result.bundles) if each is bundle)
        result.bundles[index] = _as_done(bundle, base, paths)


def _team_has(desired: Desired, room: Room, job: Job) -> bool:
    """The team's copy of a skill serves one more harness as it is."""
    claim = desired.claim
    if claim in room.team.claims:
        return True
    is_for_another = any(pack_and_target(name)[1] not in job.team for name in desired.owners)
    return is_for_another and not claim.keys and job.name in room.packs_at.get(claim.path, ())


def _redirected(desired: Desired, base: Base, job: Job) -> Desired:
    targets = (target for _, target in map(pack_and_target, sorted(desired.owners)) if target not in job.team)
    path = personal_file(next(targets, ""), desired.claim.path) if desired.claim.keys else desired.claim.path
    return desired._replace(claim=desired.claim._replace(path=base.canonical(path, bool(desired.claim.keys))))


def _as_done(bundle: Bundle, base: Base, paths: set[str]) -> Bundle:
    """With only what lies in these files, and whose setting or hook does too."""
    layout = bundle.plan.layout

    def has(path: str) -> bool:
        return base.canonical(personal_file(bundle.name, path), follow=True) in paths

    def is_done(each: Placement) -> bool:
        listed = layout.context_list
        is_delivered = not (each.in_context and listed) or has(listed.file)
        return has(each.path) and is_delivered and (not each.on_touch or has(layout.hooks))

    files = {path: file for path, file in bundle.files.items() if path != manifest_path(layout) or has(layout.hooks)}
    return replace(bundle, files=files, placements=list(filter(is_done, bundle.placements)))


def switch_off(
    part: Goal, base: Base, room: Room, bundle: Bundle, left: Sequence[Remaining], result: InstallResult
) -> Iterator[tuple[Remaining, str]]:
    """Adds the harness's own switch for each skill. Gives the rest, each with the reason."""
    pack, switch = bundle.source.pack.name, host_of(bundle.plan.target).skill_switch
    for each in left:
        if each.form is not Kind.SKILL or each.kind is Kind.RULE or not switch:
            yield each, "a project has no switch for it"
        elif why_not := _set(part, base, room, bundle, switch(each.name)):
            yield each, why_not
        else:
            result.switched_off.setdefault((pack, bundle.name), []).append(str(each))


def choose_models(part: Goal, base: Base, room: Room, bundle: Bundle, result: InstallResult) -> None:
    """For the project's agents that the harness reads from their source, where no model can be written into them."""
    pack, target = bundle.source.pack, bundle.plan.target
    switch, written = host_of(target).model_switch, {agent.name for agent in bundle.plan.pack.agents}
    for tier, model in (
        bundle.source.config.models.get(target.harness, {}).items() if bundle.plan.layout.in_place else ()
    ):
        agents = [each for each in pack.agents if each.model and each.model.tier == tier and each.name not in written]
        why_not = _set(part, base, room, bundle, switch(tier, model)) if switch else "it has no setting for that"
        if not why_not:
            result.notes.append(f"In {target.title}, '{tier}' means {model} in this project.")
        for agent in agents if why_not else ():
            message = f"{target.title} reads this agent from the source, so it does not get {model}; {why_not}"
            result.diagnostics.append(codes.NOT_PERSONAL.at(Location(agent.location.path), message))
            result.undone.setdefault((pack.name, bundle.name), {})[f"the model of agent '{agent.name}'"] = None


def _set(part: Goal, base: Base, room: Room, bundle: Bundle, setting: Fragment) -> str:
    """Gives the reason if it cannot."""
    pack, path = bundle.source.pack.name, base.canonical(personal_file(bundle.name, setting.path), follow=True)
    owners = frozenset([owner(pack, bundle.name)])
    desired = [Desired(claim, value, owners) for claim, value in entries_of(setting, path, pack)]
    if cause := room.closed(desired, ()).get(path):
        return f"its switch is in {path}, which {cause}"
    part.desired += desired
    return ""
