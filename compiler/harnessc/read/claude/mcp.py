"""MCP servers from `.mcp.json`, a manifest or the catalogue."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.discover import is_visible
from harnessc.read.syntax.document import Document, is_comment, read_json
from harnessc.read.tree import Tree
from harnessc_ir import Diagnostic, Location, McpServer

CATALOGUE = "mcp-configs"
_TRANSPORTS = {"streamable-http": "http", "streamablehttp": "http", "streamable_http": "http"}
_TYPED = ("type", "command", "args", "env", "cwd", "url", "headers", "timeout", "description", "disabled", "enabled")


def read_servers(tree: Tree, document: Document, enabled: bool = True) -> list[McpServer]:
    """As in Claude Code, a malformed server is skipped and the others are read."""
    if isinstance(document.data, dict) and "mcpServers" in document.data:  # A plugin's file may leave this out.
        for key in (key for key in document.data if key != "mcpServers" and not is_comment(key)):
            tree.report(codes.IGNORED_KEY.at(document.locate(key), f"'{key}' means nothing beside 'mcpServers'"))
        document = document.below("mcpServers")
    faults = {place[:1]: fault for place, fault in document.faults("mcp-servers").items()}
    if () in faults:
        tree.report(codes.as_skipped(faults[()], "every server in it"))
        return []
    servers = []
    for name, written in document.data.items():
        if is_comment(name) and not (isinstance(written, dict) and ("command" in written or "url" in written)):
            continue
        try:
            if (name,) in faults:
                raise PackError(faults[name,])
            servers.append(_server(name, written, document.locate(name), enabled))
        except PackError as error:
            tree.report(codes.as_skipped(error.diagnostics[0], "the server"))
            tree.partly_read.add(document.locate().path)
        else:
            tree.report(*_remarks(servers[-1], document.below(name)) if enabled else ())
    return servers


def all_servers(tree: Tree, declared: Iterable[McpServer], base: str) -> list[McpServer]:
    """The last that is declared under each name, and then those of the catalogue that have another name."""
    servers: dict[str, McpServer] = {}
    for server in declared:
        earlier, servers[server.name] = servers.get(server.name), server
        if earlier:
            tree.partly_read.add(earlier.location.path)
        if earlier and replace(earlier, location=server.location) != server:
            message = f"server '{server.name}' is defined again in {server.location.path}, and only that counts"
            tree.report(codes.SHADOWED_NAME.at(earlier.location, message, "keep one definition"))
    catalogue: dict[str, McpServer] = {}
    for path in (path for path in tree.walk(base + CATALOGUE, is_visible) if path.lower().endswith(".json")):
        try:
            catalogue |= {server.name: server for server in read_servers(tree, read_json(tree, path), enabled=False)}
        except PackError as error:  # No harness reads the catalogue, and its servers are off.
            tree.report(*(codes.as_skipped(fault, "the file") for fault in error.diagnostics))
    return [*servers.values(), *(server for name, server in catalogue.items() if name not in servers)]


def _remarks(server: McpServer, written: Document) -> Iterator[Diagnostic]:
    data = written.data
    values = [*data.get("args", ()), *data.get("env", {}).values(), *data.get("headers", {}).values()]
    slips = {
        "it has a 'url' and no 'type'": server.url and "type" not in data,
        "one of its values is not in quotes": not all(isinstance(value, str) for value in values),
    }
    for slip in filter(slips.get, slips):
        message = f"Claude Code skips server '{server.name}', because {slip}; the bundles have it"
        yield codes.REPAIRED_SERVER.at(server.location, message)
    for key in (key for key in ("command", "url") if data.get(key) and not getattr(server, key)):
        yield codes.IGNORED_KEY.at(written.locate(key), f"'{key}' means nothing on a {server.transport} server")


def _server(name: str, written: dict[str, Any], location: Location, enabled: bool) -> McpServer:
    transport = written.get("type", "http" if "url" in written and "command" not in written else "stdio").lower()
    transport = _TRANSPORTS.get(transport, transport)
    if transport not in ("stdio", "http", "sse", "ws"):
        raise codes.INVALID_VALUE.refusal(location, f"the 'type' of server '{name}' is not stdio, http, sse or ws")
    needed, foreign = ("command", "url") if transport == "stdio" else ("url", "command")
    if not written.get(needed):
        raise codes.INVALID_VALUE.refusal(location, f"server '{name}' has no '{needed}'", "fill it in, or remove it")
    written = {key: value for key, value in written.items() if key != foreign}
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
        description=_text(written.get("description") or ""),
        enabled=enabled and not written.get("disabled") and written.get("enabled") is not False,
        extra={key: value for key, value in written.items() if key not in _TYPED},
    )


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
