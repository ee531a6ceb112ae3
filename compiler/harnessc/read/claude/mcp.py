"""MCP servers from `.mcp.json`, a manifest or the catalogue."""

from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.syntax.document import Document
from harnessc.read.tree import Tree
from harnessc_ir import Location, McpServer

_TRANSPORTS = {"streamable-http": "http", "streamablehttp": "http", "streamable_http": "http"}
_TYPED = ("type", "command", "args", "env", "cwd", "url", "headers", "timeout", "description", "disabled", "enabled")


def read_servers(tree: Tree, document: Document, enabled: bool = True) -> list[McpServer]:
    # A plugin's file may leave out the wrapper.
    if isinstance(document.data, dict) and "mcpServers" in document.data:
        document = document.below("mcpServers")
    faults = document.faults("mcp-servers")
    tree.report(*faults.values())
    malformed = {place[:1] for place in faults}
    servers = []
    for name, written in () if () in malformed else document.data.items():
        if name.startswith(("_", "$")):
            if isinstance(written, dict) and ("command" in written or "url" in written):
                message = f"'{name}' is taken for a comment, so the server is left out"
                tree.report(codes.SKIPPED_SOURCE.at(document.locate(name), message, "start its name with a letter"))
        elif (name,) not in malformed:
            with tree.reporting():
                servers.append(_server(name, written, document.locate(name), enabled))
    return servers


def _server(name: str, written: dict[str, Any], location: Location, enabled: bool) -> McpServer:
    transport = written.get("type", "http" if "url" in written else "stdio").lower()
    transport = _TRANSPORTS.get(transport, transport)
    if transport not in ("stdio", "http", "sse", "ws"):
        raise codes.INVALID_VALUE.refusal(location, f"the 'type' of server '{name}' must be stdio, http, sse or ws")
    needed, foreign = ("command", "url") if transport == "stdio" else ("url", "command")
    if not written.get(needed) or written.get(foreign):
        message = f"server '{name}' is of type {transport}, so it needs '{needed}' and no '{foreign}'"
        raise codes.INVALID_VALUE.refusal(location, message)
    return McpServer(
        name=name,
        location=location,
        transport=transport,
        command=written.get("command", ""),
        args=tuple(map(_text, written.get("args", ()))),
        env={key: _text(value) for key, value in written.get("env", {}).items()},
        cwd=written.get("cwd", ""),
        url=written.get("url", ""),
        headers={key: _text(value) for key, value in written.get("headers", {}).items()},
        timeout=int(written["timeout"]) if "timeout" in written else None,
        description=written.get("description", ""),
        enabled=enabled and not written.get("disabled") and written.get("enabled") is not False,
        extra={key: value for key, value in written.items() if key not in _TYPED},
    )


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
