"""Cursor's own format for a rule, the variables that a plugin asks for, and the limits that it cannot hold."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from harnessc_ir import Activation, Agent, Grade, Kind, Loss, McpServer, Rule, ValueKind
from harnessc_targets.emit.mcp import name_in
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.emit.render import present, render, yaml_value
from harnessc_targets.emit.restrictions import is_guard
from harnessc_targets.emit.tool_lists import list_loss
from harnessc_targets.spec.outputs import Emitting

# Text that means the same to a YAML parser and to a reader that takes the rest of the line, quotes and all.
_SAFE_BARE = re.compile(r"[^\W\d_](?:[\w ,.;/()'+&?!=-]*[\w.)?!])?")
_SERVER_MATCHER = re.compile(r"mcp__[\w-]")


def _agent(plan: Plan, agent: Agent) -> Emitting[Adapted[Agent]]:
    if agent.restricted:
        gets = "gets every tool" if agent.may_write else "is 'readonly' but gets every tool that changes nothing"
        yield list_loss(plan, agent, Grade.WIDENED, f"Cursor has no tool lists, so the agent {gets}")
    if agent.may_change and not agent.may_write:
        message = "'readonly' also stops the agent's shell commands that change something"
        yield list_loss(plan, agent, Grade.APPROXIMATED, message)
    return Adapted(agent)


def _rule(plan: Plan, rule: Rule) -> Emitting[Adapted[Rule]]:
    if rule.waits_to_be_asked and rule.directory:
        message = "with globs Cursor would attach it unasked, so it can be asked for outside its folder too"
        yield plan.loss(rule, "directory", Grade.APPROXIMATED, message)
    # With a description, the model could ask for a manual rule.
    description = "" if rule.activation is Activation.MANUAL else plan.placement(rule).description
    return Adapted(rule, {"description": " ".join(description.split())})


def _rule_text(header: Mapping[str, Any], body: str) -> str:
    """Cursor reads this header line by line: quotes would be part of a glob, and a list would be empty."""
    text = header.get("description", "")
    line = text if " " in text and "---" not in text and _SAFE_BARE.fullmatch(text) else yaml_value(text)
    return render("cursor/templates/rule.mdc.j2", header=header, description=line, body=body)


def _finish(plan: Plan, settings: Settings) -> Iterator[Loss]:
    yield from _unnamed_servers(plan)
    if "plugin" in settings.manifests:
        servers = [server for server in plan.pack.mcp_servers if name_in(plan, server) in settings.servers]
        settings.manifests["plugin"]["variables"] = _variables(servers)


def _variables(servers: Sequence[McpServer]) -> dict[str, Any] | None:
    """The manifest's schema of the values that the plugin asks its user for."""
    asked = (ValueKind.VARIABLE, ValueKind.PLUGIN_DATA)
    found = [part for server in servers for part in server.parts if part.kind in asked]
    properties = {part.name: present({"type": "string", "default": part.default}) for part in found}
    required = sorted({part.name for part in found if part.default is None})
    return {"type": "object", "properties": properties, "required": required} if found else None


def _unnamed_servers(plan: Plan) -> Iterator[Loss]:
    for hook in plan.pack.hooks:
        if _SERVER_MATCHER.search(hook.matcher):
            message = "Cursor does not tell a hook which server a tool belongs to, so a server's name matches nothing"
            if any(is_guard(plan, hook, handler) for handler in hook.handlers):
                yield plan.loss(hook, "unseen-tool", Grade.WIDENED, message)
            else:
                yield plan.loss(hook, "matcher", Grade.APPROXIMATED, message)


QUIRKS = Quirks(adapt={Kind.AGENT: _agent, Kind.RULE: _rule}, serialise={Kind.RULE: _rule_text}, finish=_finish)
