"""The files of a Copilot plugin, or of a `.github` or `.copilot` folder."""

import re
from collections.abc import Iterator, Sequence

from harnessc_ir import Agent, Grade, Kind, Loss, PartKind, Rule, Skill, ToolGrant
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets.copilot.servers import servers
from harnessc_targets.emit.documents import comma_globs, json_file, markdown, present
from harnessc_targets.emit.hook_wiring import HookSupport, anchored, wire
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.tool_lists import allowlist, denials_within_servers, edit_creates
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Output

PLACEHOLDER = re.compile(r"\$(?=[0-9]|ARGUMENTS\b)")
_EFFORTS = ("low", "medium", "high", "xhigh", "max")


def _matcher(tools: Sequence[str]) -> str:
    """A patch arrives under the name Edit."""
    return anchored(sorted({"Edit" if tool == "apply_patch" else tool for tool in tools}))


HOOKS = HookSupport(
    # A command that exits with an error is a success to Copilot, so both events have to go through the dialect.
    events={event: event for event in (*EVENTS, "SubagentStart", "SubagentStop")}
    | {"PostToolUseFailure": "PostToolUse"},
    caveats={"SessionEnd": "sends this after every turn unless it is interactive"},
    matcher=_matcher,
    prefixes_agents=True,
)


def emit(plan: Plan) -> Iterator[Output]:
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for rule in plan.rules.native:
        yield from _rule(plan, rule)
    for skill in plan.pack.skills:
        yield from _false_placeholders(plan, skill)
    yield from servers(plan)
    yield from _hooks(plan)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _manifests(plan)


def _manifests(plan: Plan) -> Iterator[Output]:
    pack = plan.pack
    about = present({"name": pack.name, "version": pack.version, "description": pack.description})
    author = {"name": pack.author or pack.name}
    plugin = present(about | {"author": author, "license": pack.license, "homepage": pack.homepage})
    yield json_file(".github/plugin/plugin.json", plugin, "plugin")
    marketplace = {"name": pack.name, "owner": author, "plugins": [about | {"source": "./"}]}
    yield json_file(".github/plugin/marketplace.json", marketplace, "marketplace")


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    effort = agent.get("effort") if agent.get("effort") in _EFFORTS else None
    header = {
        "name": placement.name,
        "description": placement.description,
        "tools": (yield from allowlist(plan, agent, "{}/{}".format)),
        "model": (yield from model_id(plan, agent)),
        "reasoning-effort": effort,
        "skills": [_skill_name(plan, name) for name in agent.get("skills", ())] or None,
        "include-custom-instructions": True,  # Without it a subagent is given none of the project's rules.
    }
    yield from denials_within_servers(plan, agent)
    yield from edit_creates(plan, agent)
    if scoped := _scoped(agent):
        message = f"no hook is told when a person makes it the main agent, so '{scoped[0]}' is not enforced then"
        yield plan.loss(agent, "main-agent", Grade.WIDENED, message, scoped[0].location)
    yield from markdown(plan, agent, header, ["disallowedTools", *(["effort"] if effort else [])])


def _scoped(agent: Agent) -> list[ToolGrant]:
    return [grant for grant in (*(agent.tools or ()), *agent.disallowed_tools) if grant.scope]


def _skill_name(plan: Plan, written: str) -> str:
    placement = plan.placements.get((Kind.SKILL, written.rpartition(":")[2]))
    return placement.name if placement else written


def _rule(plan: Plan, rule: Rule) -> Iterator[Output]:
    """The header of an always-on rule would be sent to the model as text, so it gets none."""
    globs = yield from comma_globs(plan, rule)
    yield from markdown(plan, rule, {"applyTo": globs, "description": globs and rule.description})


def _false_placeholders(plan: Plan, skill: Skill) -> Iterator[Loss]:
    """An escape would reach the model as a stray backslash, and the model is who usually loads such a skill."""
    if skill.explicit_only or skill.get("user-invocable") is False:
        return
    for part in skill.body:
        if part.kind in (PartKind.TEXT, PartKind.ESCAPED) and (match := PLACEHOLDER.search(part.text)):
            message = (
                "Copilot CLI puts an argument in place of this text when a person, not the model, starts the skill"
            )
            yield plan.loss(skill, "body", Grade.APPROXIMATED, message, part.location.after(part.text, match.start()))
            return


def _hooks(plan: Plan) -> Iterator[Output]:
    scoped = [agent for agent in plan.pack.agents if _scoped(agent)]
    hooks = {}
    # With these event names, rather than its own in camel case, Copilot sends Claude Code's names for its tools.
    for each in (yield from wire(plan, scoped)):
        entry = present({"type": "command", "bash": each.command, "matcher": each.matcher, "timeoutSec": each.timeout})
        hooks[each.event] = [entry]
    if "PostToolUse" in hooks:
        hooks["PostToolUseFailure"] = hooks["PostToolUse"]
    if hooks:
        yield json_file(plan.layout.hooks, {"version": 1, "hooks": hooks}, "hooks")
