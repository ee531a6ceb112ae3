"""Hooks and MCP servers in Gemini CLI's shape: an extension's files, or `settings.json`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from harnessc_ir import Grade, McpServer
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.hook_wiring import Wiring
from harnessc_targets.emit.mcp import map_strings, server_placed, strings, user_rooted, with_root
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting, Fragment, Output

_PROJECT_REFERENCE = "${CLAUDE_PROJECT_DIR}"
_BARE_VARIABLE = re.compile(r"\$\w")


def manifest(plan: Plan) -> Fragment:
    """What names an extension. Its servers go into the same file."""
    pack = plan.pack
    about = {"name": pack.name, "version": pack.version, "description": pack.description}
    return Fragment(plan.layout.mcp, present(about), schema="extension")


def hook_groups(plan: Plan, wiring: Wiring, ticks_per_second: int) -> Iterator[Output]:
    groups = {}
    for registration in wiring:
        handler = {
            "type": "command",
            "name": f"harnessc-{plan.pack.name}",
            "command": registration.command,
            "timeout": registration.timeout * ticks_per_second,
        }
        groups[registration.event] = [present({"matcher": registration.matcher, "hooks": [handler]})]
    if groups:
        yield Fragment(plan.layout.hooks, {"hooks": groups}, schema="hooks")


def server(plan: Plan, source: McpServer, remote: Mapping[str, Any] | None) -> Iterator[Output]:
    """`remote` holds the keys that name a remote server's address, if the harness has its transport."""
    if source.transport != "stdio" and not remote:
        yield plan.loss(source, "kind", Grade.DROPPED, f"{plan.target.title} has no '{source.transport}' transport")
        return
    if any(map(_BARE_VARIABLE.search, strings(source))):
        message = f"{plan.target.title} also expands '$NAME' without braces, and has no way to keep it as text"
        yield plan.loss(source, "variable", Grade.APPROXIMATED, message)
    local = yield from _located(plan, source)
    entry = {
        **(remote or {}),
        "command": local.command,
        "args": list(local.args) or None,
        "env": dict(local.env) or None,
        "cwd": local.cwd,
        "headers": dict(local.headers) or None,
        "timeout": local.timeout,
        "description": local.description,
    }
    yield Fragment(plan.layout.mcp, {"mcpServers": {source.name: present(entry)}}, source.location.path, "mcp")
    yield from server_placed(plan, source, plan.layout.mcp, ("cwd", "timeout", "description"))


def _located(plan: Plan, source: McpServer) -> Emitting[McpServer]:
    # In a settings file no variable names the project, but a server starts there unless it has a folder of its own.
    project = "${workspacePath}" if plan.layout.scope is Scope.BUNDLE else "${PWD}" if source.cwd else "."
    source = map_strings(source, lambda text: text.replace(_PROJECT_REFERENCE, project))
    if plan.layout.home:
        return (yield from user_rooted(plan, source, plan.layout.home))
    base = "${extensionPath}" if plan.layout.scope is Scope.BUNDLE else project
    return with_root(source, f"{base}/{plan.carried}")
