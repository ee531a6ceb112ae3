"""MCP servers. In a plugin `${NAME}` is a value from Cursor's dashboard; elsewhere `${env:NAME}` is a variable."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc_ir import Grade, McpServer, Pack
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.mcp import (
    PROJECT_REFERENCE,
    REFERENCE,
    ROOT_REFERENCE,
    map_strings,
    server_placed,
    strings,
    without_defaults,
)
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Fragment, Output

_BASES = {Scope.BUNDLE: "${CURSOR_PLUGIN_ROOT}", Scope.PROJECT: "${workspaceFolder}", Scope.USER: "${userHome}/.cursor"}


def _references(server: McpServer) -> list[re.Match[str]]:
    found = (match for text in strings(server) for match in REFERENCE.finditer(text))
    return [match for match in found if match[0] not in (ROOT_REFERENCE, PROJECT_REFERENCE)]


def variables(pack: Pack) -> dict[str, Any] | None:
    """The manifest's schema of the values that the plugin asks its user for."""
    found = [match for server in pack.mcp_servers if server.transport != "ws" for match in _references(server)]
    properties = {match["name"]: present({"type": "string", "default": match["default"]}) for match in found}
    required = sorted({match["name"] for match in found if match["default"] is None})
    return {"type": "object", "properties": properties, "required": required} if found else None


def servers(plan: Plan) -> Iterator[Output]:
    for server in plan.pack.mcp_servers:
        if server.transport == "ws":
            yield plan.loss(server, "kind", Grade.DROPPED, "Cursor cannot speak 'ws', so the server is left out")
        else:
            yield from _server(plan, server)


def _server(plan: Plan, server: McpServer) -> Iterator[Output]:
    is_plugin = plan.layout.scope is Scope.BUNDLE
    places = {ROOT_REFERENCE: f"{_BASES[plan.layout.scope]}/{plan.carried}", PROJECT_REFERENCE: "${workspaceFolder}"}
    spelling = "${%s}" if is_plugin else "${env:%s}"
    if not is_plugin:
        server = yield from without_defaults(plan, server)
    elif _references(server):
        message = "a Cursor plugin takes its variables from its settings in the dashboard, not from the environment"
        yield plan.loss(server, "variable", Grade.APPROXIMATED, message)
    spelt = map_strings(server, lambda text: REFERENCE.sub(lambda m: places.get(m[0], spelling % m["name"]), text))
    entry = {
        "type": "stdio" if server.transport == "stdio" else None,
        "command": spelt.command,
        "args": list(spelt.args) or None,
        "env": dict(spelt.env) or None,
        "cwd": spelt.cwd if is_plugin else None,
        "url": spelt.url,
        "headers": dict(spelt.headers) or None,
    }
    yield Fragment(plan.layout.mcp, {"mcpServers": {server.name: present(entry)}}, server.location.path, "mcp")
    yield from server_placed(plan, server, plan.layout.mcp, ["cwd"] if is_plugin else [])
