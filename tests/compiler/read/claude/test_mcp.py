import json

import pytest


def servers(**written):
    return json.dumps({"mcpServers": written}, indent=2)


@pytest.mark.parametrize(
    ("written", "transport"),
    [
        ({"command": "npx"}, "stdio"),
        ({"url": "https://example.com"}, "http"),
        ({"type": "streamable-http", "url": "https://example.com"}, "http"),
        ({"type": "SSE", "url": "https://example.com"}, "sse"),
    ],
)
@pytest.mark.parametrize("wrapped", [True, False])
def test_the_transport_is_named_or_inferred(read_files, written, transport, wrapped):
    text = servers(a=written) if wrapped else json.dumps({"a": written})
    assert [server.transport for server in read_files({".mcp.json": text}).pack.mcp_servers] == [transport]


def test_values_become_text_and_references_stay(read_files):
    written = {"command": "db", "args": ["--port", 80], "env": {"KEY": "${KEY:-x}", "DEBUG": True}, "oauth": {}}
    (server,) = read_files({".mcp.json": servers(a=written)}).pack.mcp_servers
    assert (server.args, server.env) == (("--port", "80"), {"KEY": "${KEY:-x}", "DEBUG": "true"})
    assert server.extra == {"oauth": {}}


def test_the_catalogue_is_off_and_yields_to_an_enabled_server(read_files):
    catalogue = {"mcpServers": {"a": {"command": "old"}, "b": {"command": "b"}}, "_comments": {"usage": "..."}}
    pack = read_files({".mcp.json": servers(a={"command": "a"}), "mcp-configs/all.json": json.dumps(catalogue)}).pack
    assert [(server.command, server.enabled) for server in pack.mcp_servers] == [("a", True), ("b", False)]


@pytest.mark.parametrize(
    "written",
    [{}, {"command": "a", "url": "b"}, {"type": "pipe", "command": "a"}, {"command": "a", "args": "-y b"}, []],
)
def test_a_malformed_server_is_an_error_and_the_others_are_read(read_files, written):
    result = read_files({".mcp.json": servers(bad=written, good={"command": "a"})})
    assert (result.codes, result.names) == (["invalid-value"], ["mcp:good"])


def test_a_fault_never_quotes_the_value(read_files):
    (found,) = read_files({".mcp.json": servers(a={"command": "a", "env": {"KEY": ["hunter2"]}})}).diagnostics
    assert "hunter2" not in found.message + found.help
    assert found.location.line == 6
