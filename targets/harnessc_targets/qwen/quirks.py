"""What would make Qwen Code skip an agent or a command, or give an agent every tool."""

from dataclasses import replace

from harnessc_ir import Agent, Command, Grade, Kind, Part, PartKind, plain_text
from harnessc_targets.emit.hook_tools import dialect_of
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks
from harnessc_targets.emit.tool_lists import allowlist, mcp_parts, scope_loss
from harnessc_targets.families.gemini_commands import injectable
from harnessc_targets.spec.outputs import Emitting

_SHORTEST_PROMPT = 10
_SUBSTITUTIONS = ("$(", "`", "<(", ">(", "@P}")
# Qwen takes an empty list for every tool. This one it never gives to a subagent.
_NO_TOOLS = ["todo_write"]


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    tools = None if agent.tools is None else (yield from allowlist(plan, agent)) or _NO_TOOLS
    denied = yield from _denied(plan, agent)
    if len(plain_text(agent.body).strip()) < _SHORTEST_PROMPT:
        message = f"Qwen Code skips an agent whose prompt is under {_SHORTEST_PROMPT} characters, so a line is added"
        yield plan.loss(agent, "body", Grade.APPROXIMATED, message)
        line = Part(PartKind.TEXT, f"\nYou are the {plan.placement(agent).name} agent.\n", agent.location)
        agent = replace(agent, body=(*agent.body, line))
    return Adapted(agent, {"tools": tools, "disallowedTools": denied or None})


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


def _command(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    return Adapted((yield from injectable(plan, command, _SUBSTITUTIONS)))


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.COMMAND: _command})
