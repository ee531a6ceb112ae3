"""Where Copilot CLI does less, or more, than its files say."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Grade, Kind, Loss, McpServer, PartKind, Rule, Skill
from harnessc_targets.copilot import PLACEHOLDER
from harnessc_targets.copilot.source_hooks import source_hook_losses
from harnessc_targets.emit.hook_wiring import Wiring
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.emit.tool_lists import edit_creates
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    yield from edit_creates(plan, agent)
    if scoped := agent.scoped_grants:
        message = f"no hook is told when a person makes it the main agent, so '{scoped[0]}' is not enforced then"
        yield plan.loss(agent, "main-agent", Grade.WIDENED, message, scoped[0].location)
    return Adapted(agent)


def _rule(plan: Plan, rule: Rule) -> Emitting[Adapted[Rule]]:
    """The header of an always-on rule would be sent to the model as text, so it gets none."""
    yield from ()
    return Adapted(rule, {"description": None} if rule.is_always_on else {})


def _server(plan: Plan, server: McpServer) -> Emitting[Adapted[McpServer]]:
    """Left to itself, a plugin's server starts in the plugin's folder."""
    yield from ()
    starts_elsewhere = server.command and not server.cwd and plan.layout.scope is Scope.BUNDLE
    return Adapted(server, {"cwd": "${PWD}"} if starts_elsewhere else {})


def _with_failures(wiring: Wiring) -> Wiring:
    return [*wiring, *(replace(each, event="PostToolUseFailure") for each in wiring if each.event == "PostToolUse")]


def _finish(plan: Plan, settings: Settings) -> Iterator[Loss]:
    yield from source_hook_losses(plan)
    for skill in plan.pack.skills:
        yield from _false_placeholders(plan, skill)


def _false_placeholders(plan: Plan, skill: Skill) -> Iterator[Loss]:
    """An escape would reach the model as a stray backslash, and the model is who usually loads such a skill."""
    if skill.explicit_only or not skill.user_invocable:
        return
    for part in skill.body:
        if part.kind in (PartKind.TEXT, PartKind.ESCAPED) and (match := PLACEHOLDER.search(part.text)):
            message = (
                "Copilot CLI puts an argument in place of this text when a person, not the model, starts the skill"
            )
            yield plan.loss(skill, "body", Grade.APPROXIMATED, message, part.location.after(part.text, match.start()))
            return


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.RULE: _rule, Kind.MCP: _server}, rewire=_with_failures, finish=_finish)
