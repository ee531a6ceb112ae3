"""The files of a Pi package, or of a `.pi` folder."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from harnessc_ir import Agent, Command, Grade, McpServer, Part, PartKind, with_inner
from harnessc_targets.emit.documents import json_file, markdown, present
from harnessc_targets.emit.hook_wiring import wire
from harnessc_targets.emit.mcp import server_placed
from harnessc_targets.emit.models import model_id
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.tool_lists import allowlist, mcp_parts, scope_loss
from harnessc_targets.families.shim import own_context, shim
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Output

_TOOL_NAME_LIMIT = 64
_OAUTH_KEYS = frozenset(["clientId", "callbackPort", "scope", "authServerMetadataUrl"])


def emit(plan: Plan) -> Iterator[Output]:
    pack, layout = plan.pack, plan.layout
    for agent in pack.agents:
        yield from _agent(plan, agent)
    yield from prompts(plan)
    servers: dict[str, Any] = {}
    for server in pack.mcp_servers:
        servers |= yield from _server(plan, server, servers)
    wiring = yield from wire(plan, [agent for agent in pack.agents if _has_scopes(plan, agent)])
    names_root = layout.scope is Scope.BUNDLE and _names_root(plan)
    has_extension = bool(wiring or pack.agents or servers or own_context(plan) or names_root)
    if has_extension:
        agents = [plan.placement(agent).path for agent in pack.agents]
        settings = {"rootName": layout.text_root if names_root else "", "agents": agents, "servers": servers}
        yield from shim(plan, wiring, ["extension.mjs", "hooks.mjs", "agents.mjs"], settings)
    if layout.scope is Scope.BUNDLE:
        yield _package(plan, has_extension)


def prompts(plan: Plan) -> Iterator[Output]:
    for command in plan.pack.commands:
        header = {"description": plan.placement(command).description, "argument-hint": command.argument_hint}
        # The model can never start a prompt.
        yield from markdown(plan, _taking_arguments(command), header, ["disable-model-invocation"])


def _taking_arguments(command: Command) -> Command:
    """Pi throws away the arguments to a prompt that has no placeholder, where Claude Code appends them."""
    if any(part.kind in (PartKind.ARGUMENTS, PartKind.ARGUMENT) for part in command.body):
        return command
    gap = "\n" if command.body and command.body[-1].text.endswith("\n") else "\n\n"
    ending = ((PartKind.TEXT, gap), (PartKind.ARGUMENTS, "$ARGUMENTS"), (PartKind.TEXT, "\n"))
    return replace(command, body=(*command.body, *(Part(kind, text, command.location) for kind, text in ending)))


def _package(plan: Plan, has_extension: bool) -> Output:
    pack, layout = plan.pack, plan.layout
    about = {"name": pack.name, "version": pack.version, "description": pack.description, "license": pack.license}
    # With a `pi` key, only the kinds that it lists load. A `type` would change how Node reads the skills' scripts.
    kinds = {"extensions": [f"./{posixpath.dirname(layout.hooks)}"]} if has_extension else {}
    kinds |= {"skills": [f"./{layout.skills}"], "prompts": [f"./{layout.commands}"]}
    return json_file("package.json", present(about) | {"keywords": ["pi-package"], "pi": kinds}, "manifest")


def _names_root(plan: Plan) -> bool:
    assets = (*plan.pack.agents, *plan.pack.commands)
    return any(part.kind is PartKind.PACK_ROOT and part.value for asset in assets for part in with_inner(asset.body))


def _agent(plan: Plan, agent: Agent) -> Iterator[Output]:
    placement = plan.placement(agent)
    denied = [name for grant in agent.disallowed_tools if not grant.scope for name in _tool_names(plan, grant.tool)]
    header = {
        "name": placement.name,
        "description": placement.description,
        "tools": None if agent.tools is None else (yield from allowlist(plan, agent, _mcp_name)),
        "disallowedTools": denied or None,
        "model": (yield from model_id(plan, agent)),
    }
    for grant in agent.disallowed_tools if agent.tools is None else ():
        if grant.scope and _tool_names(plan, grant.tool):
            yield scope_loss(plan, agent, grant, "disallowedTools")
    yield from markdown(plan, agent, header)


def _has_scopes(plan: Plan, agent: Agent) -> bool:
    return any(
        grant.scope and _tool_names(plan, grant.tool) for grant in (*(agent.tools or ()), *agent.disallowed_tools)
    )


def _tool_names(plan: Plan, tool: str) -> tuple[str, ...]:
    return (_mcp_name(*parts),) if (parts := mcp_parts(tool)) else plan.target.tools.get(tool, ())


def _mcp_name(server: str, tool: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_*]", "_", f"mcp__{server}__{tool}")
    if len(name) <= _TOOL_NAME_LIMIT or "*" in name:
        return name
    ending = "_" + hashlib.sha256(f"{server}\0{tool}".encode()).hexdigest()[:8]
    return name[: _TOOL_NAME_LIMIT - len(ending)] + ending


def _server(plan: Plan, server: McpServer, others: Mapping[str, Any]) -> Emitting[dict[str, Any]]:
    """Its references stay as written: Pi expands few of them, and the extension sees to the rest at each start."""
    name = re.sub(r"[^A-Za-z0-9_-]", "_", server.name)
    twin = next((other for other in others if other.replace("-", "_") == name.replace("-", "_")), None)
    if twin or server.transport not in ("stdio", "http"):
        cause = f"cannot tell its name from '{twin}'" if twin else f"has no '{server.transport}' transport"
        yield plan.loss(server, "kind", Grade.DROPPED, f"Pi {cause}")
        return {}
    if name != server.name:
        yield plan.loss(server, "name", Grade.APPROXIMATED, f"its name is not valid in Pi, so it is called '{name}'")
    if server.transport == "stdio":
        entry: dict[str, Any] = {"command": server.command, "args": list(server.args), "env": dict(server.env)}
        entry["cwd"] = server.cwd
    else:
        oauth = server.extra.get("oauth")
        entry = {"url": server.url, "headers": dict(server.headers)}
        entry["oauth"] = oauth if isinstance(oauth, Mapping) and oauth.keys() <= _OAUTH_KEYS else None
    # By default Pi does not declare a server's tools to the model.
    entry |= {"description": server.description, "timeout": (server.timeout or 0) / 1000, "exposure": "direct"}
    entry = {key: value for key, value in entry.items() if value}
    yield from server_placed(plan, server, plan.layout.mcp, entry)
    return {name: entry}
