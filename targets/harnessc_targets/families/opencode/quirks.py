"""What OpenCode's tables cannot say: permission rules, shell commands, and when it needs our plugin."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from harnessc_ir import Agent, Command, Grade, Kind, Loss, McpServer, Part, PartKind, ValueKind
from harnessc_runtime import shell
from harnessc_runtime.shell.spellings import command_in
from harnessc_targets.emit.body import shell_in_words
from harnessc_targets.emit.headers import placed_name
from harnessc_targets.emit.native_rules import asked_command
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.families.opencode.permissions import hook_losses, permission
from harnessc_targets.families.shim import own_context, shim
from harnessc_targets.spec.outputs import Emitting, Fragment, Output

_SUBSTITUTED = re.compile(r"\{(?:env|file):")


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    color = agent.color.lower()
    values: dict[str, Any] = {"color": color} if re.fullmatch("#[0-9a-f]{6}", color) else {}
    values["permission"] = (yield from permission(plan, agent)) or None
    return Adapted(replace(agent, color=color), values, refused=() if agent.max_turns else ("max_turns",))


def _command(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    yield from _numbering_loss(plan, command)
    body: list[Part] = []
    for part in command.body:
        body += (yield from _shell_part(plan, command, part)) if part.kind is PartKind.SHELL else [part]
    command = replace(command, body=tuple(body))
    if command.context != "fork" and not command.subtask:
        return Adapted(command, refused=("agent",))
    written = command.agent or "general-purpose"
    agent = placed_name(plan, Kind.AGENT, written) or plan.target.wording.agents.get(written)
    if not agent:
        message = f"{plan.target.title} has no agent '{written}', so the command runs in one that has every tool"
        yield plan.loss(command, "agent", Grade.WIDENED, message)
    return Adapted(command, {"agent": agent or "general", "subtask": True})


def _shell_part(plan: Plan, command: Command, part: Part) -> Emitting[list[Part]]:
    """OpenCode puts arguments into a shell command too, counting from 1, and ends the command at any backtick."""
    if "`" in part.value:
        message = (
            f"{plan.target.title} cannot run a shell command that holds a backtick, so the model is asked to run it"
        )
        yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
        return shell_in_words(part, "Run this and use its output:\n\n```sh\n{}\n```")
    approved = [grant.scope or "*" for grant in command.allowed_tools if grant.tool == "Bash"]
    if not _needs_no_consent(part.value, approved):
        message = (
            f"{plan.target.title} runs this shell command without asking, though 'allowed-tools' does not approve it"
        )
        yield plan.loss(command, part.kind, Grade.WIDENED, message, part.location)
    return [part]


def _numbering_loss(plan: Plan, command: Command) -> Iterator[Loss]:
    if numbered := [part for part in command.body if part.kind is PartKind.ARGUMENT]:
        last = max(numbered, key=lambda part: int(part.value))
        message = f"{plan.target.title} gives the highest numbered placeholder all the remaining arguments"
        yield plan.loss(command, "arguments", Grade.APPROXIMATED, message, last.location)


def _needs_no_consent(text: str, approved: list[str]) -> bool:
    commands = (" ".join(command.prefix + command.argv) for command in shell.parse(text).commands)
    return shell.is_read_only(text) or all(any(command_in(s, each) for s in approved) for each in commands)


def _nested_skills(plan: Plan) -> Iterator[Loss]:
    for skill in plan.pack.skills:
        for file in (file for file in skill.resources if file.path.endswith("/SKILL.md")):
            message = f"{plan.target.title} looks for skills at any depth, so it also loads '{file.path}' as a skill"
            yield plan.loss(skill, "resources", Grade.APPROXIMATED, message)


def _server(plan: Plan, server: McpServer) -> Emitting[Adapted[McpServer] | None]:
    title = plan.target.title
    if _SUBSTITUTED.search(json.dumps([server.name, *server.values, *server.env, *server.headers, server.extra])):
        message = f"{title} would put a variable or a file's text in place of '{{env:' or '{{file:', and has no escape"
        yield plan.loss(server, "kind", Grade.DROPPED, message)
        return None
    if _needs_plugin(server):
        message = (
            f"{title}'s config has no defaults for variables and no name for a folder, so the plugin fills them in"
        )
        yield plan.loss(server, "variable", Grade.BY_HOOK, message)
    return Adapted(server)


def _needs_plugin(server: McpServer) -> bool:
    return any(part.default or part.kind in (ValueKind.PACK_ROOT, ValueKind.PROJECT_DIR) for part in server.parts)


def _finish(plan: Plan, settings: Settings) -> Iterator[Output]:
    yield from _nested_skills(plan)
    yield from _hidden_skills(plan)
    yield from _plugin(plan, settings)


def _hidden_skills(plan: Plan) -> Iterator[Output]:
    hidden = [p.name for p in plan.placements.values() if p.form is Kind.SKILL and p.explicit]
    if hidden and plan.target.mcp:
        # A denied skill is neither listed nor loadable, but stays a slash command. Under the key `skill`, this would
        # replace a rule of the user's such as `"skill": "ask"`; a wildcard matches the same tool and adds to it.
        rules = {"permission": {"skill*": dict.fromkeys(hidden, "deny")}}
        yield Fragment(plan.layout.mcp, {**plan.target.mcp.frame, **rules}, schema="config", depth=3)


def _has_grants(agent: Agent) -> bool:
    """Its rules allow something or name a path, and so depend on the user's own rules or on the project's place."""
    has_own_rules = "permission" in agent.native_keys
    return has_own_rules or bool(agent.tools) or any(grant.scope for grant in agent.disallowed_tools)


def _plugin(plan: Plan, settings: Settings) -> Iterator[Output]:
    """With any plugin, OpenCode waits at its first start for a download, so a bundle has one only if it needs it."""
    agents = [plan.placement(agent).name for agent in plan.pack.agents if _has_grants(agent)]
    servers = [each.name for each in plan.pack.mcp_servers if each.name in settings.servers and _needs_plugin(each)]
    if settings.wiring or agents or servers or own_context(plan):
        data: dict[str, Any] = {"agents": agents, "servers": servers, "skills": plan.layout.skills}
        asked = [command for rule in plan.pack.permissions if (command := asked_command(plan, rule))]
        data |= {"asked": asked} if asked else {}
        transcript = any(not handler.builtin for _, handler in plan.pack.handlers)
        modules = ["plugin.mjs", "config.mjs", "transcripts.mjs"]
        yield from shim(
            plan, settings.wiring, "families/opencode/templates", modules, data | {"transcript": transcript}
        )


QUIRKS = Quirks(
    adapt={Kind.AGENT: _agent, Kind.COMMAND: _command, Kind.MCP: _server},
    needs_policy=lambda plan, agent: any(hook_losses(plan, agent)),
    finish=_finish,
)
