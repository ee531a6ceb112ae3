"""Installs a copy of a project for all the chosen harnesses together, and examines one of them there."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from harnessc.build.bundle import Bundle
from harnessc.build.request import Request
from harnessc.install import Place
from harnessc.install.origins import PROJECT
from harnessc.read.instructions.passages import Heard
from harnessc.read.instructions.rules import NEAR_COPY
from harnessc.read.source import Source
from harnessc.select import select
from harnessc.select.specialise import specialise
from harnessc.verify.examine import examine
from harnessc.verify.findings import Aspect, Finding, Proof, Status, explained, not_run
from harnessc.verify.project.disarmed_copy import ProjectCopy, copy_project
from harnessc.verify.project.refusals import Restriction, refusals, restrictions, with_stand_in_servers
from harnessc.verify.project.told import Conversation, Deliveries, files_to_touch, fillers
from harnessc.verify.prove import NewSandbox, ProofOptions, Trial, installed, run_trials
from harnessc.verify.sandbox.disarm import disarmed
from harnessc.verify.sandbox.workspace import Sandbox, Session
from harnessc.verify.scenarios.expected import Expected
from harnessc.verify.scenarios.mentions import emitted_texts
from harnessc_ir import Kind, Pack, plain_text
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Probe, Read
from harnessc_targets.spec.target import Target

_HEADER = re.compile(r"\A---\n.*?\n---", re.DOTALL)
_NO_ROOM = "the always-on text has no room for it, so it loads on demand"
_FOUND_TWICE = "the harness also finds the copy of a skill that another harness needs, and loads one of the two"


@dataclass(frozen=True)
class _Project:
    source: Source
    selected: Pack
    copy: ProjectCopy
    request: Request  # For the copy.
    touched: Sequence[str]
    rules: Sequence[Restriction]

    @property
    def reads(self) -> list[str]:
        """Each file is read twice, since an instruction must come only the first time."""
        return [*self.touched, *fillers(self.copy.instructions, self.touched), *self.touched]


def prove_project(request: Request, source: Source, options: ProofOptions) -> Iterator[Proof]:
    """`request` names the targets, and `source` is the project as it was read."""
    copy = copy_project(source.tree)
    rules = restrictions(copy.settings, source.pack.permissions)
    copy = with_stand_in_servers(copy, rules, options.everything)
    touched = files_to_touch(copy.instructions, options.everything)
    project = _Project(source, select(source, request)[0], copy, _for_the_copy(request, source, copy), touched, rules)

    def trial(target: Target) -> Trial:
        return Trial(target, source.pack.name, lambda probe, new: _findings(project, target, options, probe, new))

    return run_trials([trial(load_target(name)) for name in request.targets], options)


def _for_the_copy(request: Request, source: Source, copy: ProjectCopy) -> Request:
    """The copy has none of the project's servers, so none of those can be named."""
    include, exclude = (
        tuple(each for each in selectors if not each.startswith(f"{Kind.MCP}:"))
        for selectors in (request.include, request.exclude)
    )
    config = source.config_file and os.path.abspath(source.config_file)
    return replace(request, include=include, exclude=exclude, mcp=copy.servers, config=config, adapt=_disarmed)


def _disarmed(pack: Pack) -> Pack:
    return replace(disarmed(pack), mcp_servers=pack.mcp_servers)


def _findings(
    project: _Project, target: Target, options: ProofOptions, probe: Probe, new: NewSandbox
) -> Iterator[Finding]:
    box = _with_copy(project, new())
    bundles: Sequence[Bundle] = ()
    if disarmed(project.selected).has_content:
        place = Place(box.project, box.home, box.environment)
        bundles = installed(replace(project.request, pack=str(box.project / PROJECT)), place)
    options.tamper(box.project)
    session = box.session(probe, pack=bundles[0].plan.pack.name if bundles else "")
    uninstalled = cache(lambda: _with_copy(project, new()).session(probe))
    own = [bundle for bundle in bundles if bundle.name == target.name]
    yield from _instructions(project, target, own, session, uninstalled)
    for bundle in own:
        for found in _assets(bundle, session, uninstalled, options.everything):
            yield _explained_if_a_copy(found, project.selected, bundles)
    yield from refusals(session, project.rules, options.everything)
    reason = "a project's own code is never run here"
    yield from (not_run(hook, Aspect.OBEYED, reason) for hook in disarmed(project.selected).hooks)
    yield from (not_run(server, Aspect.LOADED, reason) for server in project.selected.mcp_servers)


def _with_copy(project: _Project, box: Sandbox) -> Sandbox:
    project.copy.write(box.project)
    for path in project.reads:
        if not (box.project / path).exists():
            box.put(path, "{}\n")
    return box


def _instructions(
    project: _Project, target: Target, own: Sequence[Bundle], session: Session, uninstalled: Callable[[], Session]
) -> Iterator[Finding]:
    def heard(each: Session) -> Conversation:
        played = each.play([Read(path) for path in project.reads])
        texts = [request.text for request in played.requests if request.tools]
        lines = dict.fromkeys(line for text in texts for line in text.split("\n"))
        return Conversation(played.first.text, texts[-1], "\n".join(lines))

    wanted = {rule.location.path for rule in specialise(project.selected, target).rules}
    unwanted = {rule.location.path: rule for rule in project.source.pack.rules if rule.location.path not in wanted}
    yield from (explained(rule, Aspect.TOLD, "the selection leaves it out") for rule in unwanted.values())
    gone = {*unwanted, *(path for rule in unwanted.values() for path in rule.copies)}
    on_demand = (rule for bundle in own for group in bundle.plan.rules.on_demand.values() for rule in group)
    put_off = [rule for rule in on_demand if rule.is_always_on]
    late = {rule.location.path for rule in put_off}
    its_text = Heard(plain_text(rule.body) for rule in put_off)  # A near copy is sent only what it adds to that.
    for each in project.copy.instructions:
        if not each.scope and (each.path in late or its_text.share_of(each.text) >= NEAR_COPY):
            gone.add(each.path)
            yield Finding(Aspect.TOLD, Status.EXPLAINED, Kind.RULE, each.path, each.path, _NO_ROOM)
    for path in dict.fromkeys(each.origin for each in project.copy.instructions):
        if not project.source.config.counts(path):
            gone.add(path)
            yield Finding(Aspect.TOLD, Status.EXPLAINED, Kind.RULE, path, path, "'sources' in pack.yaml leaves it out")
    instructions = [each for each in project.copy.instructions if gone.isdisjoint((each.path, each.origin))]
    if instructions:
        headers = "\n".join(match[0] for text in project.copy.files.values() if (match := _HEADER.match(text)))
        told = Deliveries(instructions, headers, heard(session), cache(lambda: heard(uninstalled())))
        yield from told.findings(project.touched)


def _assets(
    bundle: Bundle, session: Session, uninstalled: Callable[[], Session], everything: bool
) -> Iterator[Finding]:
    """The agents, skills, commands and hooks that the install gave this harness."""
    pack = replace(bundle.plan.pack, rules=(), mcp_servers=())
    if not (pack.assets or pack.hooks):
        return

    @cache
    def earlier_complaints() -> set[str]:
        return {_general(text, uninstalled()) for text in uninstalled().survey().complaints}

    expected, texts = Expected(bundle.plan, bundle.losses), emitted_texts(bundle.plan, session.box.project)
    for found in examine(session, expected, texts, everything, pack=pack):
        if found.kind == "harness" and _general(found.message, session) in earlier_complaints():
            found = replace(
                found, status=Status.EXPLAINED, message=f"it said this before the install too: {found.message}"
            )
        yield found


def _explained_if_a_copy(found: Finding, pack: Pack, bundles: Sequence[Bundle]) -> Finding:
    """A harness may warn of a skill that lies in the folders of two other harnesses."""
    paths = {skill.name: {skill.location.path, *skill.copies} for skill in pack.skills}
    for each in (each for bundle in bundles for each in bundle.placements if each.kind is Kind.SKILL):
        paths.setdefault(each.asset, set()).add(each.path)
    for name, copies in paths.items():
        if len(named := sorted(path for path in copies if path in found.message)) > 1:
            return Finding(Aspect.LOADED, Status.EXPLAINED, Kind.SKILL, name, named[0], _FOUND_TWICE)
    return found


def _general(complaint: str, session: Session) -> str:
    """Without what differs from one start to the next."""
    return re.sub(r"\brun=\S+|\d+", "", complaint.replace(str(session.box.root), ""))
