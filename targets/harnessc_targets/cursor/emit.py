"""The files of a Cursor plugin, or of a `.cursor` folder."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Agent, Command, Grade, Kind, Loss, Rule
from harnessc_targets.cursor.servers import servers, variables
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.documents import comma_globs, finished_header, json_file, markdown, present, shared_json
from harnessc_targets.emit.hook_wiring import HookSupport, wire
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import render, yaml_value
from harnessc_targets.emit.restrictions import is_guard
from harnessc_targets.emit.tool_lists import SHELL_TOOLS, WRITING_TOOLS, granted
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File, Output

HOOKS = HookSupport(
    events={
        "SessionStart": "sessionStart",
        "UserPromptSubmit": "beforeSubmitPrompt",
        "PreToolUse": "preToolUse",
        "PostToolUse": "postToolUse",
        "PostToolUseFailure": "postToolUseFailure",
        "PreCompact": "preCompact",
        "Stop": "stop",
        "SessionEnd": "sessionEnd",
        "SubagentStop": "subagentStop",
    },
    caveats={
        "UserPromptSubmit": "can stop a prompt but not add context to it",
        "PreToolUse": "takes no context before a tool call, and needs the answer 'allow' to let one go on",
        "PostToolUseFailure": "ignores the answer",
    },
    matcher="|".join,
)

# Text that means the same to a YAML parser and to a reader that takes the rest of the line, quotes and all.
_SAFE_BARE = re.compile(r"[^\W\d_](?:[\w ,.;/()'+&?!=-]*[\w.)?!])?")
_SERVER_MATCHER = re.compile(r"mcp__[\w-]")


def emit(plan: Plan) -> Iterator[Output]:
    for agent in plan.pack.agents:
        yield from _agent(plan, agent)
    for command in plan.pack.commands:
        yield from _command(plan, command)
    for rule in plan.rules.native:
        yield from _rule(plan, rule)
    yield from servers(plan)
    yield from _hooks(plan)
    if plan.layout.scope is Scope.BUNDLE:
        yield from _manifests(plan)


def _manifests(plan: Plan) -> Iterator[Output]:
    pack = plan.pack
    about = present({"name": pack.name, "description": pack.description})
    author = {"name": pack.author or pack.name}
    more = {"version": pack.version, "author": author, "license": pack.license, "homepage": pack.homepage}
    yield json_file(".cursor-plugin/plugin.json", present(about | more | {"variables": variables(pack)}), "plugin")
    marketplace = {"name": pack.name, "owner": author, "plugins": [about | {"source": "./"}]}
    yield json_file(".cursor-plugin/marketplace.json", marketplace, "marketplace")


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    tools = {grant.tool for grant in granted(agent, ["Write", "Edit", "Bash"])}
    is_read_only = tools.isdisjoint(WRITING_TOOLS)
    header = {
        "name": placement.name,
        "description": placement.description,
        "model": (yield from model_id(plan, agent)),
        "readonly": is_read_only or None,
        "is_background": agent.get("background") is True or None,
    }
    if is_read_only and plan.layout.scope is Scope.BUNDLE:  # The loader of plugins does not read `readonly`.
        header["permissionMode"] = "readonly"
    yield from markdown(plan, agent, header, ["tools", "disallowedTools", "background"])
    field = "disallowedTools" if agent.tools is None else "tools"
    if agent.restricted:
        gets = "is 'readonly' but gets every tool that changes nothing" if is_read_only else "gets every tool"
        yield plan.loss(agent, field, Grade.WIDENED, f"Cursor has no tool lists, so the agent {gets}")
    if is_read_only and not tools.isdisjoint(SHELL_TOOLS):
        message = "'readonly' also stops the agent's shell commands that change something"
        yield plan.loss(agent, field, Grade.APPROXIMATED, message)


def _command(plan: Plan, command: Command) -> Iterator[Output]:
    placement = plan.placement(command)
    header = {"name": placement.name, "description": placement.description}
    yield from markdown(plan, command, header, ["disable-model-invocation"])  # Only a person starts a command.


def _rule(plan: Plan, rule: Rule) -> Iterator[Output]:
    """Cursor reads this header line by line: quotes would be part of a glob, and a list would be empty."""
    globs = yield from comma_globs(plan, rule)
    always = not globs and rule.get("alwaysApply") is not False
    wanted = {"description": " ".join(rule.description.split()), "globs": globs, "alwaysApply": always}
    header = yield from finished_header(plan, rule, wanted)
    body = yield from body_text(plan, rule)
    text = render("cursor/templates/rule.mdc.j2", header=header, description=_line(wanted["description"]), body=body)
    yield File(plan.placement(rule).path, text.encode(), rule.location.path, data=header, schema=Kind.RULE)


def _line(text: Any) -> str:
    return text if " " in text and "---" not in text and _SAFE_BARE.fullmatch(text) else yaml_value(text)


def _hooks(plan: Plan) -> Iterator[Output]:
    hooks = {
        each.event: [present({"command": each.command, "matcher": each.matcher, "timeout": each.timeout})]
        for each in (yield from wire(plan))
    }
    yield from _unnamed_servers(plan)
    if hooks:
        yield shared_json(plan, plan.layout.hooks, {"version": 1, "hooks": hooks}, "hooks")


def _unnamed_servers(plan: Plan) -> Iterator[Loss]:
    for hook in plan.pack.hooks:
        if _SERVER_MATCHER.search(hook.matcher):
            message = "Cursor does not tell a hook which server a tool belongs to, so a server's name matches nothing"
            if any(is_guard(plan, hook, handler) for handler in hook.handlers):
                yield plan.loss(hook, "unseen-tool", Grade.WIDENED, message)
            else:
                yield plan.loss(hook, "matcher", Grade.APPROXIMATED, message)
