import json
import os
import subprocess
import sys

import pytest

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

SHOW = "import json, os, sys; print(json.dumps([sys.argv[1:], os.environ.get('KEY'), os.getcwd()]))"


@pytest.fixture
def emitted(tmp_path):
    """The servers that Codex is given for one of the source's, and the codes of the losses."""

    def emit(server, scope=Scope.BUNDLE, name="s"):
        files = {".claude-plugin/plugin.json": '{"name": "demo"}', "lib/s.py": ""}
        files[".mcp.json"] = json.dumps({"mcpServers": {name: server}})
        bundle = bundle_of(tmp_path, files, "codex", scope=scope)
        if scope is Scope.BUNDLE:
            file = bundle.files.get(".mcp.json")
            servers = json.loads(file.content)["mcpServers"] if file else {}
        else:
            servers = bundle.fragments[0].content["mcp_servers"]
        return servers, {loss.code for loss in bundle.losses}

    return emit


def start(entry, cwd, **variables):
    """As Codex does: with only the variables that the entry names."""
    forwarded = {name: variables[name] for name in entry.get("env_vars", ()) if name in variables}
    env = {"PATH": os.defpath, "HOME": "/nowhere", **entry.get("env", {}), **forwarded}
    return json.loads(subprocess.check_output([entry["command"], *entry["args"]], env=env, cwd=cwd))


def test_a_secret_under_its_own_name_is_forwarded_with_no_shell(emitted):
    server = {"command": "srv", "args": ["-x"], "env": {"MODE": "a", "TOKEN": "${TOKEN}"}, "timeout": 1500}
    entry = {"command": "srv", "args": ["-x"], "env": {"MODE": "a"}, "env_vars": ["TOKEN"], "tool_timeout_sec": 1.5}
    assert emitted(server) == ({"s": entry}, set())


def test_any_other_reference_is_expanded_by_a_shell_and_the_text_around_it_stays_text(emitted, tmp_path):
    (tmp_path / "work dir").mkdir()
    arguments = ["--key=${SECRET}", "${UNSET:-a `b` \"c\" \\ 'd'}", "$(false) 'it''s' $HOME *", "", "${KEY}"]
    server = {"command": sys.executable, "args": ["-c", SHOW, *arguments], "env": {"KEY": "k-${SECRET}"}}
    servers, lost = emitted(server | {"cwd": "${PLACE} dir"})
    assert start(servers["s"], tmp_path, SECRET="a b;$c", KEY="outer", PLACE="work") == [
        ["--key=a b;$c", "a `b` \"c\" \\ 'd'", "$(false) 'it''s' $HOME *", "", "outer"],
        "k-a b;$c",
        str((tmp_path / "work dir").resolve()),
    ]
    assert lost == {"approximated-command"}


@pytest.mark.parametrize(
    ("scope", "support"),
    [(Scope.BUNDLE, "harnessc"), (Scope.PROJECT, ".codex/harnessc/demo"), (Scope.USER, "home/harnessc/demo")],
)
def test_the_root_variable_leads_to_the_carried_pack(emitted, tmp_path, scope, support):
    base = tmp_path.resolve() / "base"
    (base / support).mkdir(parents=True)
    servers, _ = emitted({"command": sys.executable, "args": ["-c", SHOW, "${CLAUDE_PLUGIN_ROOT}/lib/s.py"]}, scope)
    [path], _, _ = start(servers["s"], base, CODEX_HOME=str(base / "home"))
    assert path.startswith(f"{base}/{support}/pack/") and path.endswith("/lib/s.py")
    assert servers["s"].get("cwd") == ("." if scope is Scope.BUNDLE else None)


def test_headers_are_sorted_into_the_three_keys_that_codex_reads(emitted):
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Key": "${KEY}", "X-Mode": "a", "X-Mixed": "key=${KEY}"}
    entry = {
        "url": "https://example.invalid/mcp",
        "bearer_token_env_var": "TOKEN",
        "env_http_headers": {"X-Key": "KEY"},
        "http_headers": {"X-Mode": "a"},
    }
    assert emitted({"url": entry["url"], "headers": headers}) == ({"s": entry}, {"dropped-headers"})


@pytest.mark.parametrize(
    "server", [{"type": "sse", "url": "https://example.invalid"}, {"url": "https://example.invalid/${KEY}"}]
)
def test_a_server_that_codex_cannot_reach_is_left_out(emitted, server):
    assert emitted(server) == ({}, {"dropped-kind"})


def test_what_would_stop_codex_from_starting_is_changed_and_reported(emitted):
    server = {"url": "${URL:-https://example.invalid}", "env": {"A": "b"}}
    assert emitted(server, name="my.server") == (
        {"my_server": {"url": "https://example.invalid"}},
        {"approximated-url", "approximated-name", "dropped-env"},
    )
