"""The files of a Claude Code plugin, or of a `.claude` folder."""

from collections.abc import Iterator, Sequence
from typing import Any

from harnessc_ir import Agent, Command, Grade, Kind, McpServer, Rule, ToolGrant
from harnessc_targets.claude.hooks import hooks, user_config
from harnessc_targets.emit.documents import json_file, markdown, present
from harnessc_targets.emit.mcp import server_placed, with_root
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import IGNORED_IN_A_PLUGIN, is_withheld
from harnessc_targets.emit.restrictions import header_key_restricts
from harnessc_targets.emit.skills import invocable_header
from harnessc_targets.emit.tool_lists import mcp_parts, scope_loss
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Fragment, Output

INVOCABLE_KEYS = frozenset(
    "when_to_use argument-hint arguments allowed-tools disallowed-tools model effort disable-model-invocation "
    "user-invocable context agent paths hooks shell".split()
)
_AGENT_KEYS = frozenset(["maxTurns", "effort", "memory", "isolation", "color", "background"])
_SERVER_KEYS = ("timeout", "oauth", "headersHelper")


def emit(plan: Plan) -> Iterator[Output]:
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for command in plan.pack.commands:
        yield from _command(plan, command)
    for rule in plan.rules.native:
        yield from _rule(plan, rule)
    for server in plan.pack.mcp_servers:
        yield from _server(plan, server)
    yield from hooks(plan)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _manifests(plan)


def _manifests(plan: Plan) -> Iterator[Output]:
    pack = plan.pack
    about = {"name": pack.name, "version": pack.version, "description": pack.description or f"The {pack.name} pack."}
    author = {"name": pack.author or pack.name}
    plugin = present(about | {"author": author, "license": pack.license, "homepage": pack.homepage})
    plugin |= present({"userConfig": user_config(pack)})
    yield json_file(".claude-plugin/plugin.json", plugin, "plugin")
    entry = {"name": pack.name, "source": "./", "description": about["description"]}
    marketplace = {"name": pack.name, "owner": author, "description": about["description"], "plugins": [entry]}
    yield json_file(".claude-plugin/marketplace.json", marketplace, "marketplace")


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    stays_unpackaged = plan.pack.is_project and plan.layout.scope is not Scope.BUNDLE
    keys = _AGENT_KEYS | IGNORED_IN_A_PLUGIN if stays_unpackaged else _AGENT_KEYS
    outright = [grant for grant in agent.disallowed_tools if not grant.scope]
    header: dict[str, Any] = {
        "name": placement.name,
        "description": placement.description,
        "tools": None if agent.tools is None else _tool_names(plan, agent.tools),
        "disallowedTools": _tool_names(plan, outright) or None,
        "model": (yield from model_id(plan, agent)),
        "skills": [_skill_name(plan, name) for name in agent.get("skills", ())] or None,
    }
    for field, grants in (("tools", agent.tools or ()), ("disallowedTools", agent.disallowed_tools)):
        yield from (scope_loss(plan, agent, grant, field) for grant in grants if grant.scope)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _ignored_limits(plan, agent)
    yield from markdown(plan, agent, header | {field.key: field.value for field in agent.header if field.key in keys})


def _ignored_limits(plan: Plan, agent: Agent) -> Iterator[Output]:
    """What the author wrote for Claude Code alone is passed on, even into a plugin, where it does nothing."""
    for field in agent.header:
        is_passed_on = field.target and not is_withheld(plan.pack, agent, field)
        if is_passed_on and field.key in IGNORED_IN_A_PLUGIN and header_key_restricts(plan, agent, field):
            message = f"Claude Code ignores '{field.key}' on a plugin's agent, so its limit is not enforced"
            yield plan.loss(agent, field.key, Grade.WIDENED, message)


def _skill_name(plan: Plan, written: str) -> str:
    placement = plan.placements.get((Kind.SKILL, written.rpartition(":")[2]))
    return plan.layout.prefix + placement.name if placement else written


def _tool_names(plan: Plan, grants: Sequence[ToolGrant]) -> list[str]:
    return list(dict.fromkeys(_tool_name(plan, grant.tool) for grant in grants))


def _tool_name(plan: Plan, tool: str) -> str:
    """A plugin's own servers get the plugin's name in front of theirs."""
    parts = mcp_parts(tool)
    if parts and plan.layout.scope is Scope.BUNDLE and any(s.name == parts[0] for s in plan.pack.mcp_servers):
        return f"mcp__plugin_{plan.pack.name}_{tool.removeprefix('mcp__')}"
    return tool


def _command(plan: Plan, command: Command) -> Iterator[Output]:
    placement = plan.placement(command)
    # A plugin's command answers to a bare `/name` only if it declares that name.
    header = {"name": None if ":" in placement.name else placement.name, "description": placement.description}
    yield from markdown(plan, command, header | (yield from invocable_header(plan, command, INVOCABLE_KEYS)))


def _rule(plan: Plan, rule: Rule) -> Iterator[Output]:
    yield from markdown(plan, rule, {"paths": list(rule.globs) or None})


def _server(plan: Plan, server: McpServer) -> Iterator[Output]:
    if not plan.layout.mcp:
        message = "Claude Code keeps a user's servers in its own state file; add it with `claude mcp add --scope user`"
        yield plan.loss(server, "kind", Grade.DROPPED, message)
        return
    # In a project's `.mcp.json` no variable names the project, but servers start there.
    base = plan.layout.root if plan.layout.scope is Scope.BUNDLE else "."
    server = with_root(server, f"{base}/{plan.carried}")
    entry = {
        "type": server.transport,
        "command": server.command,
        "args": list(server.args) or None,
        "env": dict(server.env) or None,
        "url": server.url,
        "headers": dict(server.headers) or None,
        "timeout": server.timeout,
    } | {key: value for key, value in server.extra.items() if key in _SERVER_KEYS}
    yield Fragment(plan.layout.mcp, {"mcpServers": {server.name: present(entry)}}, server.location.path, "mcp")
    yield from server_placed(plan, server, plan.layout.mcp, _SERVER_KEYS)
