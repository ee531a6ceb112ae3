"""An agent has a mode, hooks or servers of its own only if it had them where it came from."""

import json

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document
from tests.targets.emitted import codes, data, header, text

HARNESSES = [name for name in TARGETS if name != "pi-core"]
SCOPES = ["bundle", "project", "user"]
GUARD = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "own-hook"}]}]}
SERVERS = {"own": {"command": "own-server"}}


def built(tmp_path, target, scope, folder="", **keys):
    written = "".join(f"{key}: {json.dumps(value)}\n" for key, value in keys.items())
    files = {f"{folder}agents/helper.md": document(body="Help with the task.\n").replace("\n", f"\n{written}", 1)}
    bundle = bundle_of(tmp_path, files, target, scope)
    return bundle, bundle.plan.placement(bundle.plan.pack.agents[0]).path


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("mode", ["bypassPermissions", "plan"])
def test_a_plugins_agent_is_built_as_if_it_lacked_what_claude_code_ignores(tmp_path, target, scope, mode):
    bundle, path = built(tmp_path / "a", target, scope, permissionMode=mode, hooks=GUARD, mcpServers=SERVERS)
    plain, _ = built(tmp_path / "b", target, scope)
    assert text(bundle, path).replace('"', "") == text(plain, path).replace('"', "")  # A header may stay as written.
    assert codes(bundle) - codes(plain) == {"dropped-permissionMode", "dropped-hooks", "dropped-mcpServers"}


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize(
    ("target", "key", "value", "grade"),
    [
        ("claude", "permissionMode", "acceptEdits", "dropped"),
        ("claude", "hooks", GUARD, "widened"),
        ("claude", "mcpServers", SERVERS, "dropped"),
        ("qwen", "approvalMode", "yolo", "dropped"),
        ("qwen", "permissionMode", "bypassPermissions", "dropped"),
        ("qwen", "mcpServers", SERVERS, "dropped"),
        ("copilot", "mcp-servers", SERVERS, "dropped"),
        ("gemini", "mcp_servers", SERVERS, "dropped"),
        ("codex", "sandbox_mode", "danger-full-access", "dropped"),
        ("opencode", "permission", {"*": "allow"}, "dropped"),
        ("opencode", "permission", {"external_directory": {"/etc/*": "allow"}, "edit": "deny"}, "widened"),
    ],
)
def test_a_harnesss_own_spelling_is_no_way_round(tmp_path, scope, target, key, value, grade):
    bundle, path = built(tmp_path / "a", target, scope, targets={target: {key: value}})
    assert key not in text(bundle, path) and f"{grade}-{key}" in codes(bundle)
    own, path = built(tmp_path / "b", target, scope, ".claude/", targets={target: {key: value}})
    assert key in text(own, path)


@pytest.mark.parametrize(("target", "key"), [("claude", "permissionMode"), ("qwen", "approvalMode")])
def test_a_plugin_may_ask_one_harness_for_a_mode_that_only_limits(tmp_path, target, key):
    bundle, path = built(tmp_path, target, "project", targets={target: {key: "plan"}})
    assert (header(bundle, path)[key], codes(bundle)) == ("plan", set())


def test_such_a_mode_does_nothing_in_a_claude_code_plugin(tmp_path):
    bundle, _ = built(tmp_path, "claude", "bundle", targets={"claude": {"permissionMode": "plan"}})
    assert codes(bundle) == {"widened-permissionMode"}


def test_an_agents_own_exceptions_in_opencode_are_held_within_the_users_rules(tmp_path):
    rules = {"bash": {"*": "deny", "git log*": "allow"}}
    bundle, path = built(tmp_path, "opencode", "bundle", targets={"opencode": {"permission": rules}})
    assert (header(bundle, path)["permission"], data(bundle, "harnessc/shim.json")["agents"]) == (rules, ["helper"])


@pytest.mark.parametrize("scope", ["project", "user"])
def test_a_projects_own_agent_keeps_them_in_an_install(tmp_path, scope):
    keys = {"permissionMode": "acceptEdits", "hooks": GUARD, "mcpServers": SERVERS}
    bundle, path = built(tmp_path, "claude", scope, ".claude/", **keys)
    assert header(bundle, path).items() >= keys.items() and not bundle.losses


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(("mode", "grade"), [("dontAsk", "widened"), ("acceptEdits", "dropped")])
def test_a_projects_limits_are_widened_where_they_are_left_out(tmp_path, target, mode, grade):
    keys = {"permissionMode": mode, "hooks": GUARD, "mcpServers": SERVERS, "tools": "Read"}
    bundle, _ = built(tmp_path, target, "bundle", ".claude/", **keys)
    assert {f"{grade}-permissionMode", "widened-hooks", "dropped-mcpServers"} <= codes(bundle)
