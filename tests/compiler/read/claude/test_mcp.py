import json

import pytest

from tests.support import bundle_of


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
    [{}, {"type": "http", "url": ""}, {"type": "pipe", "command": "a"}, {"command": "a", "args": "-y b"}, []],
)
def test_a_malformed_server_is_skipped_and_the_others_are_read(read_files, written):
    result = read_files({".mcp.json": servers(bad=written, good={"command": "a"})})
    assert (result.codes, result.names) == (["skipped-source"], ["mcp:good"])


def test_a_fault_never_quotes_the_value(read_files):
    (found,) = read_files(
        {".mcp.json": servers(a={"command": "a", "env": {"KEY": ["hunter2"]}}), "rules/r.md": "r"}
    ).diagnostics
    assert "hunter2" not in found.message + found.help
    assert found.location.line == 6


@pytest.mark.parametrize(
    ("name", "written", "codes"),
    [
        ("a", {"command": "a", "url": "b"}, ["ignored-key"]),
        ("a", {"command": "a", "description": 5}, []),
        ("_a", {"command": "a"}, []),
        ("a", {"command": "a", "args": [80]}, ["repaired-server"]),
        ("a", {"url": "https://example.com"}, ["repaired-server"]),
    ],
)
def test_an_odd_server_is_read(read_files, name, written, codes):
    result = read_files({".mcp.json": servers(**{name: written, "_comments": {"a": "Ours."}})})
    assert (result.names, result.codes) == ([f"mcp:{name}"], codes)


@pytest.mark.parametrize(("command", "codes"), [("file", []), ("manifest", ["shadowed-name"])])
def test_a_manifests_server_wins_over_the_files(read_files, command, codes):
    files = {".mcp.json": servers(a={"command": "file"}), ".claude-plugin/plugin.json": servers(a={"command": command})}
    result = read_files(files)
    assert ([server.command for server in result.pack.mcp_servers], result.codes) == ([command], codes)


def test_a_catalogue_that_does_not_parse_is_skipped(read_files):
    assert read_files({"mcp-configs/a.json": "// No.", "rules/r.md": "r"}).codes == ["skipped-source"]


def test_the_credential_of_a_skipped_server_is_not_in_a_carried_copy(tmp_path):
    token = "ghp_" + "a1B2" * 9
    listed = servers(
        run={"command": "run", "args": ["${CLAUDE_PLUGIN_ROOT}/servers.json"]},
        off={"type": "http", "url": "", "headers": {"Authorization": f"Bearer {token}"}},
    )
    files = {".claude-plugin/plugin.json": '{"mcpServers": "./servers.json"}', "servers.json": listed}
    bundle = bundle_of(tmp_path, files, "gemini")
    (copy,) = [file.content.decode() for path, file in bundle.files.items() if path.endswith("/servers.json")]
    assert '"off"' in copy
    assert token not in copy
