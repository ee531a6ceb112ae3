"""The files of an OpenCode config directory."""

import re
from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Agent, Command, Grade, Kind, Loss, Part, PartKind
from harnessc_runtime import shell
from harnessc_runtime.permissions import scopes
from harnessc_targets.emit.body import shell_in_words
from harnessc_targets.emit.documents import agent_name, markdown
from harnessc_targets.emit.hook_wiring import wire
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.families.shim import own_context, shim
from harnessc_targets.opencode import servers
from harnessc_targets.opencode.permissions import hook_losses, permission
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Fragment, Output

# A colour's name makes OpenCode refuse its whole configuration.
_COLORS = {
    "red": "#e5484d",
    "blue": "#0090ff",
    "green": "#30a46c",
    "yellow": "#ffc53d",
    "purple": "#8e4ec6",
    "orange": "#f76b15",
    "pink": "#d6409f",
    "cyan": "#00a2c7",
    "teal": "#12a594",
}
_BUILT_IN_AGENTS = {"general-purpose": "general", "Explore": "explore"}


def emit(plan: Plan) -> Iterator[Output]:
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for command in plan.pack.commands:
        yield from _command(plan, command)
    for server in plan.pack.mcp_servers:
        yield from servers.server(plan, server)
    yield from _nested_skills(plan)
    yield from _config(plan)
    yield from _plugin(plan)


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    color, steps = str(agent.get("color", "")).lower(), agent.get("maxTurns")
    optional = {
        "color": color if re.fullmatch("#[0-9a-f]{6}", color) else _COLORS.get(color),
        "steps": steps if type(steps) is int and steps > 0 else None,
    }
    header = {
        "description": plan.placement(agent).description,
        "mode": "subagent",
        "model": (yield from model_id(plan, agent)),
        **{key: value for key, value in optional.items() if value},
        "permission": (yield from permission(plan, agent)) or None,
    }
    carried = ["tools", "disallowedTools", *(["maxTurns"] if optional["steps"] else [])]
    yield from markdown(plan, agent, header, carried)


def _command(plan: Plan, command: Command) -> Iterator[Output]:
    header = {"description": plan.placement(command).description, "model": (yield from model_id(plan, command))}
    carried = ["disable-model-invocation"]  # The model can never start a command.
    if command.get("context") == "fork" or command.get("subtask") is True:
        written = str(command.get("agent", "general-purpose"))
        agent = agent_name(plan, written) or _BUILT_IN_AGENTS.get(written)
        header |= {"agent": agent or "general", "subtask": True}  # type: ignore[dict-item]
        carried.append("context")
        if not agent:
            message = f"OpenCode has no agent '{written}', so the command runs in one that has every tool"
            yield plan.loss(command, "agent", Grade.WIDENED, message)
    yield from _numbering_loss(plan, command)
    body: list[Part] = []
    for part in command.body:
        body += (yield from _shell_part(plan, command, part)) if part.kind is PartKind.SHELL else [part]
    yield from markdown(plan, replace(command, body=tuple(body)), header, carried)


def _shell_part(plan: Plan, command: Command, part: Part) -> Emitting[list[Part]]:
    """OpenCode puts arguments into a shell command too, counting from 1, and ends the command at any backtick."""
    if "`" in part.value:
        message = "OpenCode cannot run a shell command that holds a backtick, so the model is asked to run it"
        yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
        return shell_in_words(part, "Run this and use its output:\n\n```sh\n{}\n```")
    approved = [grant.scope or "*" for grant in command.allowed_tools if grant.tool == "Bash"]
    if not _needs_no_consent(part.value, approved):
        message = "OpenCode runs this shell command without asking, though 'allowed-tools' does not approve it"
        yield plan.loss(command, part.kind, Grade.WIDENED, message, part.location)
    return [part]


def _numbering_loss(plan: Plan, command: Command) -> Iterator[Loss]:
    if numbered := [part for part in command.body if part.kind is PartKind.ARGUMENT]:
        last = max(numbered, key=lambda part: int(part.value))
        message = "OpenCode gives the highest numbered placeholder all the remaining arguments"
        yield plan.loss(command, "arguments", Grade.APPROXIMATED, message, last.location)


def _needs_no_consent(text: str, approved: list[str]) -> bool:
    commands = (" ".join(command.prefix + command.argv) for command in shell.parse(text).commands)
    return shell.is_read_only(text) or all(any(scopes.command_in(s, each) for s in approved) for each in commands)


def _nested_skills(plan: Plan) -> Iterator[Loss]:
    for skill in plan.pack.skills:
        for file in (file for file in skill.resources if file.path.endswith("/SKILL.md")):
            message = f"OpenCode looks for skills at any depth, so it also loads '{file.path}' as a skill"
            yield plan.loss(skill, "resources", Grade.APPROXIMATED, message)


def _config(plan: Plan) -> Iterator[Output]:
    hidden = [p.name for p in plan.placements.values() if p.form is Kind.SKILL and p.explicit]
    if hidden:
        # A denied skill is neither listed nor loadable, but stays a slash command. Under the key `skill`, this would
        # replace a rule of the user's such as `"skill": "ask"`; a wildcard matches the same tool and adds to it.
        rules = {"permission": {"skill*": dict.fromkeys(hidden, "deny")}}
        yield Fragment(plan.layout.mcp, servers.SCHEMA | rules, schema="config", depth=3)
    elif plan.layout.scope is Scope.BUNDLE:
        yield Fragment(plan.layout.mcp, servers.SCHEMA, schema="config")


def _has_grants(agent: Agent) -> bool:
    """Its rules allow something or name a path, and so depend on the user's own rules or on the project's place."""
    has_own_rules = any(field.target and field.key == "permission" for field in agent.header)
    return has_own_rules or bool(agent.tools) or any(grant.scope for grant in agent.disallowed_tools)


def _plugin(plan: Plan) -> Iterator[Output]:
    """With any plugin, OpenCode waits at its first start for a download, so a bundle has one only if it needs it."""
    wiring = yield from wire(plan, [agent for agent in plan.pack.agents if any(hook_losses(plan, agent))])
    agents = [plan.placement(agent).name for agent in plan.pack.agents if _has_grants(agent)]
    names = [server.name for server in plan.pack.mcp_servers if servers.needs_plugin(server)]
    if wiring or agents or names or own_context(plan):
        settings = {"agents": agents, "servers": names, "skills": plan.layout.skills}
        yield from shim(plan, wiring, ["plugin.mjs", "config.mjs"], settings)
