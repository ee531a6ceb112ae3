"""What a Claude Code plugin spells differently from the source, which is nearly one itself."""

from collections.abc import Iterator, Sequence

from harnessc_ir import Agent, Command, Grade, Kind
from harnessc_targets.claude.hooks import native_hooks, user_config
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import IGNORED_IN_A_PLUGIN, is_withheld
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.emit.tool_lists import listed_grants, mcp_parts, scope_loss
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    yield from (scope_loss(plan, agent, grant, field) for field, grant in listed_grants(agent) if grant.scope)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _ignored_limits(plan, agent)
    tools = None if agent.tools is None else _tool_names(plan, [grant.tool for grant in agent.tools])
    return Adapted(agent, {"tools": tools, "disallowedTools": _tool_names(plan, agent.denied_tools) or None})


def _ignored_limits(plan: Plan, agent: Agent) -> Iterator[Output]:
    """What the author wrote for Claude Code alone is passed on, even into a plugin, where it does nothing."""
    for field in agent.header:
        is_passed_on = field.target and not is_withheld(plan.pack, agent, field)
        if is_passed_on and field.key in IGNORED_IN_A_PLUGIN and header_key_restricts(plan, agent, field):
            message = f"Claude Code ignores '{field.key}' on a plugin's agent, so its limit is not enforced"
            yield plan.loss(agent, field.key, Grade.WIDENED, message)


def _tool_names(plan: Plan, tools: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(_tool_name(plan, tool) for tool in tools))


def _tool_name(plan: Plan, tool: str) -> str:
    """A plugin's own servers get the plugin's name in front of theirs."""
    parts = mcp_parts(tool)
    if parts and plan.layout.scope is Scope.BUNDLE and any(s.name == parts[0] for s in plan.pack.mcp_servers):
        return f"mcp__plugin_{plan.pack.name}_{tool.removeprefix('mcp__')}"
    return tool


def _command(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    """A plugin's command answers to a bare `/name` only if it declares that name, which a nested one cannot."""
    yield from ()
    return Adapted(command, {"name": None} if ":" in plan.placement(command).name else {})


def _finish(plan: Plan, settings: Settings) -> Iterator[Output]:
    yield from native_hooks(plan, settings)
    if "plugin" in settings.manifests:
        settings.manifests["plugin"]["userConfig"] = user_config(plan.pack)


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.COMMAND: _command}, finish=_finish)
