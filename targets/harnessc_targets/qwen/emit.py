"""The files of a Qwen Code extension, or of a `.qwen` folder."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Command, Grade, Part, PartKind, plain_text
from harnessc_targets.emit.documents import markdown
from harnessc_targets.emit.hook_wiring import dialect_of, wire
from harnessc_targets.emit.mcp import without_defaults
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.plugin_agents import is_withheld
from harnessc_targets.emit.skills import invocable_header
from harnessc_targets.emit.tool_lists import allowlist, mcp_parts, scope_loss
from harnessc_targets.families import gemini_settings
from harnessc_targets.families.gemini_commands import injectable
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output

COMMAND_KEYS = frozenset(["argument-hint", "disable-model-invocation"])

_ADDRESS_KEYS = {"http": "httpUrl", "sse": "url"}
_SHORTEST_PROMPT = 10
_SUBSTITUTIONS = ("$(", "`", "<(", ">(", "@P}")
# Qwen takes an empty list for every tool. This one it never gives to a subagent.
_NO_TOOLS = ["todo_write"]
# Keys that it reads as Claude Code does, with the values that it knows. The modes left out would skip a prompt.
_AGENT_CHOICES = {
    "permissionMode": ("default", "plan"),
    "color": ("red", "blue", "green", "yellow", "purple", "orange", "pink", "cyan"),
    "background": (True, False),
}


def emit(plan: Plan) -> Iterator[Output]:
    if plan.layout.scope is Scope.BUNDLE:
        yield gemini_settings.manifest(plan)
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for command in plan.pack.commands:
        yield from _command(plan, command)
    for rule in plan.rules.native:
        yield from markdown(plan, rule, {"paths": list(rule.globs) or None})
    for source in plan.pack.mcp_servers:
        server = yield from without_defaults(plan, source)
        key = _ADDRESS_KEYS.get(server.transport)
        yield from gemini_settings.server(plan, server, {key: server.url} if key else None)
    scoped = [a for a in plan.pack.agents if any(grant.scope for grant in (*(a.tools or ()), *a.disallowed_tools))]
    yield from gemini_settings.hook_groups(plan, (yield from wire(plan, scoped)), ticks_per_second=1)


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    header = {
        "name": placement.name,
        "description": placement.description,
        "tools": None if agent.tools is None else (yield from allowlist(plan, agent, _mcp_tool)) or _NO_TOOLS,
        "disallowedTools": (yield from _denied(plan, agent)) or None,
        "model": (yield from model_id(plan, agent)),
        "maxTurns": agent.get("maxTurns"),
    }
    for field in agent.header:
        if field.value in _AGENT_CHOICES.get(field.key, ()) and not is_withheld(plan.pack, agent, field):
            header[field.key] = field.value
    if len(plain_text(agent.body).strip()) < _SHORTEST_PROMPT:
        message = f"Qwen Code skips an agent whose prompt is under {_SHORTEST_PROMPT} characters, so a line is added"
        yield plan.loss(agent, "body", Grade.APPROXIMATED, message)
        line = Part(PartKind.TEXT, f"\nYou are the {placement.name} agent.\n", agent.location)
        agent = replace(agent, body=(*agent.body, line))
    yield from markdown(plan, agent, header)


def _mcp_tool(server: str, tool: str) -> str | None:
    """An allowlist holds exact names only."""
    return None if "*" in tool else f"mcp__{server}__{tool}"


def _denied(plan: Plan, agent: Agent) -> Emitting[list[str]]:
    """Every tool that can do what is denied: a monitor, for one, runs a shell command."""
    names = []
    for grant in agent.disallowed_tools:
        if grant.scope and agent.tools is None:  # With a list, `allowlist` reports it.
            yield scope_loss(plan, agent, grant, "disallowedTools")
        elif not grant.scope and (parts := mcp_parts(grant.tool)):
            names.append(f"mcp__{parts[0]}" if parts[1] == "*" else grant.tool)
        elif not grant.scope:
            names += [native for native, neutral in dialect_of(plan).TOOLS.items() if neutral == grant.tool]
    return names


def _command(plan: Plan, command: Command) -> Iterator[Output]:
    header = {"description": plan.placement(command).description}
    header |= yield from invocable_header(plan, command, COMMAND_KEYS)
    yield from markdown(plan, (yield from injectable(plan, command, _SUBSTITUTIONS)), header)
