"""MCP servers in `opencode.json`."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from harnessc_ir import Grade, McpServer
from harnessc_targets.emit.documents import present
from harnessc_targets.emit.mcp import REFERENCE, map_strings, server_placed, strings
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Fragment, Output

# Without this line OpenCode writes it into the file.
SCHEMA = {"$schema": "https://opencode.ai/config.json"}

_TYPES = {"stdio": "local", "http": "remote", "sse": "remote"}
_PATHS = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR")
_SUBSTITUTED = re.compile(r"\{(?:env|file):")
_OAUTH_KEYS = ("clientId", "clientSecret", "scope", "callbackPort")


def needs_plugin(server: McpServer) -> bool:
    return not _refusal(server) and any(map(_is_foreign, REFERENCE.finditer("\n".join(strings(server)))))


def server(plan: Plan, source: McpServer) -> Iterator[Output]:
    if refusal := _refusal(source):
        yield plan.loss(source, "kind", Grade.DROPPED, refusal)
        return
    if needs_plugin(source):
        message = (
            "OpenCode's config has no defaults for variables and no name for a folder, so the plugin fills them in"
        )
        yield plan.loss(source, "variable", Grade.BY_HOOK, message)
    native = map_strings(source, _respelt)
    entry: dict[str, Any] = {"type": _TYPES[native.transport], "timeout": native.timeout}
    if native.transport == "stdio":
        entry |= {"command": [native.command, *native.args], "environment": dict(native.env) or None, "cwd": native.cwd}
    else:
        entry |= {"url": native.url, "headers": dict(native.headers) or None, "oauth": _oauth(native)}
    entry = present(entry)
    yield Fragment(plan.layout.mcp, SCHEMA | {"mcp": {native.name: entry}}, native.location.path, "config")
    yield from server_placed(plan, source, plan.layout.mcp, entry)


def _refusal(server: McpServer) -> str:
    if server.transport not in _TYPES:
        return f"OpenCode has no '{server.transport}' transport"
    if _SUBSTITUTED.search(json.dumps([server.name, *strings(server), *server.env, *server.headers, server.extra])):
        return "OpenCode would put a variable or a file's text in place of '{env:' or '{file:', and has no escape"
    return ""


def _is_foreign(reference: re.Match[str]) -> bool:
    return reference["name"] in _PATHS or bool(reference["default"])


def _respelt(text: str) -> str:
    return REFERENCE.sub(lambda found: found[0] if _is_foreign(found) else f"{{env:{found['name']}}}", text)


def _oauth(server: McpServer) -> dict[str, Any] | None:
    written = server.extra.get("oauth")
    if not isinstance(written, Mapping) or not written.keys() <= set(_OAUTH_KEYS):
        return None
    return {key: _respelt(value) if isinstance(value, str) else value for key, value in written.items()}
