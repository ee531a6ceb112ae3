"""MCP servers. Copilot expands references as the source format does, but has few names for folders."""

import re
from collections.abc import Iterator

from harnessc_ir import Grade, Loss, McpServer
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.mcp import (
    PROJECT_REFERENCE,
    ROOT_REFERENCE,
    map_strings,
    server_placed,
    strings,
    user_rooted,
    with_root,
)
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Fragment, Output

_BARE_VARIABLE = re.compile(r"\$[A-Za-z_]")


def servers(plan: Plan) -> Iterator[Output]:
    for server in plan.pack.mcp_servers:
        if server.transport == "ws":
            yield plan.loss(server, "kind", Grade.DROPPED, "Copilot CLI cannot speak 'ws', so the server is left out")
        else:
            yield from _differences(plan, server)
            yield from _server(plan, server)


def _server(plan: Plan, server: McpServer) -> Iterator[Output]:
    if plan.layout.home:
        server = yield from user_rooted(plan, server, plan.layout.home)
    base = plan.layout.root if plan.layout.scope is Scope.BUNDLE else "${PWD}" if server.cwd else "."
    server = with_root(server, f"{base}/{plan.carried}")
    server = map_strings(server, lambda text: text.replace(PROJECT_REFERENCE, "${PWD}"))
    # Left to itself, a plugin's server starts in the plugin's folder.
    starts_elsewhere = server.command and plan.layout.scope is Scope.BUNDLE
    entry = {
        "type": server.transport,
        "command": server.command,
        "args": list(server.args) or None,
        "env": dict(server.env) or None,
        "cwd": server.cwd or ("${PWD}" if starts_elsewhere else None),
        "url": server.url,
        "headers": dict(server.headers) or None,
        "timeout": server.timeout,
    }
    yield Fragment(plan.layout.mcp, {"mcpServers": {server.name: present(entry)}}, server.location.path, "mcp")
    yield from server_placed(plan, server, plan.layout.mcp, ("cwd", "timeout"))


def _differences(plan: Plan, server: McpServer) -> Iterator[Loss]:
    text = "\n".join(strings(server))
    if ROOT_REFERENCE in text and plan.layout.scope is Scope.PROJECT:
        message = "its files are found only when Copilot CLI is started at the project's root"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    if PROJECT_REFERENCE in text:
        message = f"Copilot CLI has nothing like '{PROJECT_REFERENCE}' here, so it is the folder that it was started in"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    if _BARE_VARIABLE.search(text):
        yield plan.loss(server, "variable", Grade.APPROXIMATED, "Copilot CLI also expands a '$NAME' that has no braces")
