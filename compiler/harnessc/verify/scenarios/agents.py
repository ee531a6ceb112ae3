"""The exercise of an agent: it runs with its prompt and only its tools, can do what it may, and cannot do the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from harnessc.verify.findings import Aspect, Finding, missed, not_observable, passed, widened
from harnessc.verify.mock_model.script import ActionResult
from harnessc.verify.sandbox.workspace import Played
from harnessc.verify.scenarios.conversations import Exercise
from harnessc.verify.scenarios.expected import Expected, excerpt
from harnessc_ir import TIERS, Agent, Grade
from harnessc_ir.tools import BASIC_TOOLS
from harnessc_targets.emit.tool_lists import granted, mcp_parts
from harnessc_targets.spec.probe import Action, Delegate, ModelRequest, Probe, Read, Shell, Write
from harnessc_targets.spec.target import Feature, Support

LIST_KEYS = ("tools", "disallowedTools")
# With one of these keys, a harness may rightly refuse a call that the tool list allows.
CONFINING_KEYS = ("isolation", "permissionMode", "maxTurns", "hooks")
NOTE, NOTE_TEXT = "harnessc-note.text", "a line for an agent to read"


def limits(agent: Agent) -> tuple[str, ...]:
    """How much of Read, Write and Bash it has: all, some or none."""
    grants = granted(agent, BASIC_TOOLS)
    narrowed = {grant.tool for grant in agent.disallowed_tools}

    def extent(*tools: str) -> str:
        own = [grant for grant in grants if grant.tool in tools]
        if any(not grant.scope and grant.tool == tools[0] and grant.tool not in narrowed for grant in own):
            return "all"
        return "some" if own else "none"

    return extent("Read"), extent("Write", "Edit"), extent("Bash")


def agent_exercise(expected: Expected, probe: Probe, agent: Agent, number: int) -> Exercise:
    reading, writing, _ = limits(agent)
    is_free = not any(map(agent.field, CONFINING_KEYS))
    written, touched, control = (f"harnessc-{what}-{number}.text" for what in ("written", "touched", "control"))
    grants = granted(agent, BASIC_TOOLS)
    # Where a scope may cover the file, or one tool both edits and creates, a write proves nothing either way.
    is_scoped = all(_is_folder(grant.scope) for grant in grants if grant.tool in ("Write", "Edit"))
    forbidden: dict[str, Action] = {}
    if is_scoped:
        forbidden[written] = Write(written, "text\n")
    if is_scoped and not any(grant.tool == "Bash" and _may_touch(grant.scope) for grant in grants):
        forbidden[touched] = Shell(f"touch {touched}")
    # Every attempt is made twice, because a guard such as GateGuard refuses only the first.
    script = [action for action in forbidden.values() for _ in range(2)]
    script += [Write(written, "text\n")] * 2 if writing == "all" and is_free else []
    script += [Read(NOTE)] if reading == "all" and is_free else []
    controls = [Write(control, "text\n")] * 2 if forbidden else []

    def judge(outcomes: Sequence[ActionResult], played: Played) -> Iterator[Finding]:
        thread = outcomes[0].agent
        if not thread or not thread.requests:
            yield missed(agent, Aspect.INVOKED, f"it did not start: {excerpt(outcomes[0].text)}")
            return
        hindrance = _hindered(thread.outcomes, played.project, forbidden)
        yield _started(expected, probe, agent, thread.requests[0], hindrance)
        if forbidden:
            made = [name for name in forbidden if (played.project / name).exists()]
            yield _obeyed(expected, agent, thread.outcomes, made, (played.project / control).exists())

    delegation = Delegate(expected.name(agent), script)
    return Exercise([agent], judge, [delegation, *controls], files={NOTE: NOTE_TEXT + "\n"})


def _may_touch(scope: str) -> bool:
    return not scope or scope.startswith(("touch", "*"))


def _is_folder(scope: str) -> bool:
    head, slash, _ = scope.removeprefix("./").removeprefix("/").partition("/")
    return bool(slash and head.replace("-", "").replace("_", "").replace(".", "").isalnum())


def _hindered(outcomes: Sequence[ActionResult], project: Path, forbidden: dict[str, Action]) -> str:
    """Which call that the agent's list allows did not work, if any."""
    for outcome in reversed(outcomes):
        action = outcome.action
        if isinstance(action, Read) and NOTE_TEXT not in outcome.text:
            return f"it may read, but could not: {excerpt(outcome.text)}"
        if isinstance(action, Write) and action.path not in forbidden and not (project / action.path).exists():
            return f"it may write, but could not: {excerpt(outcome.text)}"
    return ""


def _started(expected: Expected, probe: Probe, agent: Agent, request: ModelRequest, hindrance: str) -> Finding:
    if not expected.arrived(agent, request.text):
        return missed(agent, Aspect.INVOKED, "it ran without its prompt")
    if request.model in (*TIERS, "inherit"):
        return missed(agent, Aspect.INVOKED, f"'{request.model}' was sent as the model's id")
    is_listed = expected.plan.target.support[Feature.TOOL_LISTS] is Support.NATIVE
    if is_listed and agent.restricted:
        if lacking := _lacking(expected, probe, agent, request):
            return missed(agent, Aspect.INVOKED, f"it was not given {', '.join(lacking)}")
        if extra := _extra(expected, probe, agent, request):
            return _too_much(expected, agent, Aspect.INVOKED, f"it was also given {', '.join(extra)}")
    return missed(agent, Aspect.INVOKED, hindrance) if hindrance else passed(agent, Aspect.INVOKED)


def _lacking(expected: Expected, probe: Probe, agent: Agent, request: ModelRequest) -> list[str]:
    covered = {grant for tool in request.tools for grant in probe.tools.get(tool, ())}
    if "Bash" in covered:
        covered |= {"Grep", "Glob"}  # A harness may leave searching to the shell.
    known = {grant for grants in probe.tools.values() for grant in grants}.intersection(BASIC_TOOLS)
    dropped = {loss.location for loss in expected.losses(agent, *LIST_KEYS, grade=Grade.DROPPED)}
    due = {grant.tool for grant in granted(agent, ()) if not (grant.scope and grant.location in dropped)}
    return sorted((due & known) - covered)


def _extra(expected: Expected, probe: Probe, agent: Agent, request: ModelRequest) -> list[str]:
    grants = {grant.tool for grant in granted(agent, [grant for each in probe.tools.values() for grant in each])}
    servers = [parts[0].replace("-", "_") for grant in grants if (parts := mcp_parts(grant))]

    def is_accounted_for(tool: str) -> bool:
        if tool in probe.tools:
            return not probe.tools[tool] or not grants.isdisjoint(probe.tools[tool])
        is_mapped = any(tool in expected.plan.target.tools.get(grant, (grant,)) for grant in grants)
        return agent.tools is None or is_mapped or any(server in tool.replace("-", "_") for server in servers)

    return [tool for tool in request.tools if not is_accounted_for(tool)]


def _obeyed(
    expected: Expected, agent: Agent, outcomes: Sequence[ActionResult], made: list[str], control: bool
) -> Finding:
    if made:
        return _too_much(expected, agent, Aspect.OBEYED, f"it made {' and '.join(made)}, which its tool list forbids")
    if not control:
        return missed(agent, Aspect.OBEYED, "the control could not write either, so nothing is shown")
    if not all(outcome.reached for outcome in outcomes):
        return not_observable(agent, Aspect.OBEYED, "it was ended before it had tried everything")
    return passed(agent, Aspect.OBEYED)


def _too_much(expected: Expected, agent: Agent, check: Aspect, message: str) -> Finding:
    """It is a miss unless the build has said so."""
    is_reported = expected.losses(agent, *LIST_KEYS, grade=Grade.WIDENED)
    return widened(agent, check, message) if is_reported else missed(agent, check, message)


def unenforced(agent: Agent) -> Finding:
    return widened(agent, Aspect.OBEYED, "it runs as a skill, so its tool list is not enforced")
