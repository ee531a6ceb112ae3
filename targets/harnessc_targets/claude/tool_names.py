"""Tools as Claude Code calls them. A plugin's own servers have the plugin's name in front of theirs."""

import re
from collections.abc import Iterable, Iterator

from harnessc_ir import Agent, Asset, Grade, McpServer
from harnessc_ir.nodes.mcp import in_tool_names
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import IGNORED_IN_A_PLUGIN, is_withheld
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.emit.tool_lists import listed_grants, mcp_parts, scope_loss
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output

PREFIXED = "a plugin's own servers have its name in their tools' names, so that is added"
_DENIALS = ("disallowedTools", "disallowed-tools")
_WORD = re.compile(r"[\w*.-]+")


def in_plugin(plugin: str, server: McpServer) -> str:
    return in_tool_names(f"plugin_{plugin}_{server.name}")


def _tool_name(plan: Plan, tool: str) -> str:
    parts = mcp_parts(tool)
    for server in plan.pack.mcp_servers if parts and plan.layout.scope is Scope.BUNDLE else ():
        if parts and in_tool_names(server.name) == parts[0]:
            return tool.replace(parts[0], in_plugin(plan.pack.plugin_name, server), 1)
    return tool


def agent_lists(plan: Plan, agent: Agent) -> Emitting[dict[str, list[str] | None]]:
    """Its two lists with whole tools only, by their keys."""
    yield from (scope_loss(plan, agent, grant, field) for field, grant in listed_grants(agent) if grant.scope)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _ignored_limits(plan, agent)
    tools = None if agent.tools is None else tool_names(plan, agent, "tools", (grant.tool for grant in agent.tools))
    return {"tools": tools, "disallowedTools": tool_names(plan, agent, "disallowedTools", agent.denied_tools) or None}


def _ignored_limits(plan: Plan, agent: Agent) -> Iterator[Output]:
    """What the author wrote for Claude Code alone is passed on, even into a plugin, where it does nothing."""
    for field in agent.header:
        is_passed_on = field.target and not is_withheld(plan.pack, agent, field)
        if is_passed_on and field.key in IGNORED_IN_A_PLUGIN and header_key_restricts(plan, agent, field):
            message = f"Claude Code ignores '{field.key}' on a plugin's agent, so its limit is not enforced"
            yield plan.loss(agent, field.key, Grade.WIDENED, message)


def written_words(asset: Asset) -> set[str]:
    return set(_WORD.findall(asset.written_header or ""))


def tool_names(plan: Plan, asset: Asset, key: str, tools: Iterable[str]) -> list[str]:
    """In the source, a denial of `mcp__SERVER__TOOL` holds for the user's own server of that name, so it stays too."""
    names, written = [], written_words(asset) if plan.layout.mirrors and key in _DENIALS else None
    for tool in tools:
        stays = written is not None and (not written or tool.partition("(")[0] in written)
        names += [tool] * stays + [_tool_name(plan, tool)]
    return list(dict.fromkeys(names))
