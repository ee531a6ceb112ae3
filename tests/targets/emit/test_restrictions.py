"""A restriction that is left behind is widened, and nothing else is."""

import json

import pytest

from harnessc_runtime.dispatch.catalogue import BUILT_INS, GUARDS
from harnessc_targets import TARGETS
from tests.support import bundle_of, document, make_pack, run
from tests.targets.emitted import codes, header, hooks, server

HARNESSES = [name for name in TARGETS if name != "pi-core"]
OTHERS = [name for name in HARNESSES if name != "claude"]
HANDLERS = {
    "prompt": {"prompt": "Is it safe?"},
    "agent": {"prompt": "Is it safe?"},
    "http": {"url": "https://example.com/guard"},
    "mcp_tool": {"server": "srv", "tool": "check"},
}


def events(event, matcher="", **handler):
    return {event: [{"matcher": matcher, "hooks": [{"type": "command", "command": "true", **handler}]}]}


def typed(event, matcher, sort):
    group = {"matcher": matcher, "hooks": [{"type": sort, **HANDLERS[sort]}]}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: [group]}})}


def project(settings):
    return {".claude/settings.json": json.dumps(settings), "CLAUDE.md": "Text.\n"}


def widened(bundle):
    return {loss.field for loss in bundle.losses if loss.grade == "widened"}


@pytest.mark.parametrize("target", OTHERS)
@pytest.mark.parametrize("sort", HANDLERS)
def test_a_guard_of_a_type_that_does_not_run_is_widened(tmp_path, target, sort):
    assert codes(bundle_of(tmp_path / "a", typed("PreToolUse", "Bash", sort), target)) == {"widened-type"}
    assert codes(bundle_of(tmp_path / "b", typed("PostToolUse", "Bash", sort), target)) == {"dropped-type"}


@pytest.mark.parametrize(
    ("target", "files", "code"),
    [
        ("pi", hooks("PermissionRequest", matcher="Bash"), "widened-event"),
        ("pi", hooks("PermissionRequest", matcher="WebFetch"), "dropped-event"),
        ("pi", hooks("PermissionRequest", **{"async": True}), "dropped-event"),
        ("pi", hooks("UserPromptExpansion"), "widened-event"),
        ("pi", hooks("SubagentStop"), "dropped-event"),
        ("pi", typed("UserPromptSubmit", "", "prompt"), "widened-type"),
        ("pi", typed("Stop", "", "prompt"), "dropped-type"),
        ("pi", hooks("PreToolUse", matcher="WebFetch"), "dropped-matcher"),
        ("pi", hooks("PreToolUse", matcher="Skill"), "widened-matcher"),
        ("pi", hooks("PreToolUse", command="harnessc-hook block-no-verify", onFailure="block"), "widened-onFailure"),
        ("pi", hooks("PreToolUse", statusMessage="Checking"), "dropped-statusMessage"),
        ("codex", hooks("PreToolUse", matcher="Read"), "widened-matcher"),
        ("codex", hooks("PreToolUse", matcher="Read", asyncRewake=True), "dropped-matcher"),
        ("codex", hooks("PreToolUse", matcher="Read", command="harnessc-hook observe"), "dropped-matcher"),
        ("codex", hooks("PostToolUse", matcher="Read"), "dropped-matcher"),
        ("codex", hooks("PreToolUse", matcher="Read|Edit"), "widened-unseen-tool"),
        ("codex", hooks("PreToolUse", matcher="^Web.*"), "widened-unseen-tool"),
        ("codex", hooks("PreToolUse", **{"if": "Read(.env)"}), "widened-unseen-tool"),
        ("codex", hooks("PreToolUse", matcher="Read|Bash", **{"if": "Bash(rm *)"}), None),
        ("codex", hooks("PreToolUse", matcher="Bash|WebFetch"), None),
        ("hermes", hooks("UserPromptSubmit"), "widened-block approximated-transcript"),
        ("hermes", hooks("UserPromptSubmit", command="harnessc-hook observe"), "approximated-event"),
    ],
)
def test_a_lost_hook_is_widened_only_if_it_guards_what_the_harness_can_do(tmp_path, target, files, code):
    assert codes(bundle_of(tmp_path, files, target)) == set((code or "").split())


def test_a_guard_on_one_server_is_widened_where_hooks_are_not_told_the_server(tmp_path):
    assert widened(bundle_of(tmp_path, hooks("PreToolUse", matcher="mcp__db__.*"), "cursor")) == {"unseen-tool"}


def test_every_built_in_guard_exists():
    assert set(GUARDS) <= BUILT_INS.keys()


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"permissions": {"allow": ["Bash(ls)"]}}, "dropped-permissions.allow"),
        ({"permissions": {"defaultMode": "plan"}}, "widened-permissions.defaultMode"),
        ({"permissions": {"defaultMode": "dontAsk"}}, "widened-permissions.defaultMode"),
        ({"permissions": {"defaultMode": "acceptEdits"}}, "dropped-permissions.defaultMode"),
        (
            {"permissions": {"disableBypassPermissionsMode": "disable"}},
            "widened-permissions.disableBypassPermissionsMode",
        ),
        ({"sandbox": {"enabled": True}}, "widened-sandbox"),
        ({"sandbox": {"network": {"allowedDomains": ["example.com"]}}}, "widened-sandbox"),
        ({"sandbox": {"enabled": False}}, "dropped-sandbox"),
        ({"agent": "reader"}, "widened-agent"),
        ({"allowedMcpServers": []}, "widened-allowedMcpServers"),
        ({"deniedMcpServers": [{"serverName": "db"}]}, "widened-deniedMcpServers"),
        ({"availableModels": ["haiku"]}, "widened-availableModels"),
        ({"skillOverrides": {"deploy": "off"}}, "widened-skillOverrides"),
        ({"skillOverrides": {"deploy": "name-only"}}, "dropped-skillOverrides"),
        ({"disableSkillShellExecution": True}, "widened-disableSkillShellExecution"),
        ({"disableAllHooks": False}, "dropped-disableAllHooks"),
        ({"env": {"A": "b"}}, "dropped-env"),
    ],
)
def test_a_setting_is_graded_by_its_value(tmp_path, target, settings, code):
    losses = bundle_of(tmp_path, project(settings), target).losses
    assert [loss.code for loss in losses if loss.kind == "setting"] == [code]


@pytest.mark.parametrize(("target", "grade"), [("claude", "widened"), ("pi", "dropped")])
def test_a_limit_on_what_the_harness_lacks_is_not_widened(tmp_path, target, grade):
    bundle = bundle_of(tmp_path, project({"disableAutoMode": "disable"}), target)
    assert [loss.grade for loss in bundle.losses if loss.kind == "setting"] == [grade]


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(
    "files",
    [
        {".claude-plugin/plugin.json": '{"name": "demo", "settings": {"agent": "reader"}}'},
        {".claude-plugin/plugin.json": '{"name": "demo"}', "settings.json": '\ufeff{"agent": "reader"}'},
        {"settings.json": '{"agent": "reader"}'},
    ],
)
def test_a_plugins_default_agent_is_widened_unless_the_bundle_is_that_plugin(tmp_path, target, files):
    files = files | {"agents/reader.md": document()}
    assert widened(bundle_of(tmp_path, files, target)) == (set() if target == "claude" else {"agent"})
    assert widened(bundle_of(tmp_path, files, target, "project")) == {"agent"}


@pytest.mark.parametrize("written", ['{"permissions": {"deny": ["Bash"]}}', "not JSON", "[]"])
def test_a_plugins_other_settings_never_had_an_effect(tmp_path, written):
    files = {".claude-plugin/plugin.json": '{"name": "demo"}', "settings.json": written, "agents/a.md": document()}
    assert codes(bundle_of(tmp_path, files, "pi")) == {"dropped-settings.json"}


SERVERS = {".mcp.json": json.dumps({"db": {"command": "db", "args": ["-v"]}, "web": {"url": "https://example.com/m"}})}


@pytest.mark.parametrize(
    ("settings", "started"),
    [
        ({"disabledMcpjsonServers": ["db"]}, ["web"]),
        ({"deniedMcpServers": [{"serverName": "web"}]}, ["db"]),
        ({"deniedMcpServers": [{"serverCommand": ["db", "-v"]}, "junk"]}, ["web"]),
        ({"deniedMcpServers": [{"serverUrl": "https://example.com/*"}]}, ["db"]),
        ({"allowedMcpServers": []}, []),
        ({"allowedMcpServers": [{"serverName": "db"}]}, ["db"]),
        ({"allowedMcpServers": [{"serverName": "db"}, {"serverName": "web"}, {"serverCommand": ["x"]}]}, ["web"]),
    ],
)
def test_a_server_that_the_settings_switch_off_is_not_switched_on(tmp_path, settings, started):
    bundle = bundle_of(tmp_path, project(settings) | SERVERS, "gemini")
    assert [placement.name for placement in bundle.placements if placement.kind == "mcp"] == started


@pytest.mark.parametrize(("asked", "grade"), [((), "dropped"), (("db",), "widened")])
def test_a_disabled_server_is_widened_only_where_it_starts(tmp_path, asked, grade):
    bundle = bundle_of(tmp_path, project({"disabledMcpjsonServers": ["db"]}) | SERVERS, "gemini", mcp=asked)
    assert codes(bundle) == {f"{grade}-disabledMcpjsonServers"}


@pytest.mark.parametrize(("target", "warns"), [("qwen", True), ("gemini", False)])
def test_a_harness_that_reads_the_servers_for_itself_starts_a_disabled_one(tmp_path, monkeypatch, target, warns):
    monkeypatch.chdir(make_pack(tmp_path / "team", project({"disabledMcpjsonServers": ["db"]}) | SERVERS))
    result = run("install", ".", "--target", target, env={"HOME": str(tmp_path / "home")})
    assert (result.exit_code, "widened-disabledMcpjsonServers" in result.output) == (0, warns)


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("is_off", [True, False])
def test_hooks_that_the_settings_switch_off_are_not_switched_on(tmp_path, target, is_off):
    bundle = bundle_of(tmp_path, project({"disableAllHooks": is_off, "hooks": events("PreToolUse")}), target)
    assert any(placement.kind == "hook" for placement in bundle.placements) is not is_off
    assert ("widened-disableAllHooks" in codes(bundle)) is is_off


@pytest.mark.parametrize(
    ("path", "keys", "code"),
    [
        ("skills/s/SKILL.md", {"hooks": json.dumps(events("PreToolUse", "Bash"))}, "widened-hooks"),
        ("skills/s/SKILL.md", {"hooks": json.dumps(events("PostToolUse"))}, "dropped-hooks"),
        ("skills/s/SKILL.md", {"hooks": json.dumps(events("PreToolUse", **{"async": True}))}, "dropped-hooks"),
        ("skills/s/SKILL.md", {"hooks": "{PreToolUse: [7, {hooks: x}]}"}, "dropped-hooks"),
        ("skills/s/SKILL.md", {"disallowed-tools": "Write"}, "widened-disallowed-tools"),
        ("skills/s/SKILL.md", {"disallowed-tools": "WebFetch"}, "dropped-disallowed-tools"),
        ("commands/c.md", {"context": "fork", "agent": "Explore"}, "widened-agent"),
        ("commands/c.md", {"context": "fork", "agent": "not-here"}, "widened-agent"),
        ("commands/c.md", {"context": "fork", "agent": "general-purpose"}, "dropped-agent"),
        ("agents/a.md", {"isolation": "worktree"}, "widened-isolation"),
        ("agents/a.md", {"maxTurns": 5}, "widened-maxTurns"),
        ("agents/a.md", {"memory": "project"}, "dropped-memory"),
    ],
)
def test_a_header_key_is_graded_by_its_value(tmp_path, path, keys, code):
    assert code in codes(bundle_of(tmp_path, {path: document(**keys)}, "pi"))


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(
    ("keys", "fields"),
    [
        ({"includeTools": ["query"]}, {"includeTools"}),
        ({"disabled_tools": ["drop"]}, {"disabled_tools"}),
        ({"tools": []}, {"tools"}),
        ({"tools": ["*"], "excludeTools": [], "alwaysAllow": ["query"]}, set()),
    ],
)
def test_a_servers_tool_filter_is_widened(tmp_path, target, keys, fields):
    assert widened(bundle_of(tmp_path, server(command="serve", **keys), target)) == fields


@pytest.mark.parametrize(("target", "fields"), [("claude", set()), ("codex", {"oauth"})])
def test_pinned_oauth_scopes_are_a_restriction(tmp_path, target, fields):
    assert widened(bundle_of(tmp_path, server(url="https://example.com", oauth={"scopes": "read"}), target)) == fields


@pytest.mark.parametrize("target", ["gemini", "copilot"])
@pytest.mark.parametrize(("tools", "fields"), [("mcp__db", {"disallowedTools"}), ("mcp__db__query", set())])
def test_a_denied_tool_of_a_whole_server_is_widened(tmp_path, target, tools, fields):
    files = {"agents/a.md": document(tools=tools, disallowedTools="mcp__db__drop")}
    assert widened(bundle_of(tmp_path, files, target)) == fields


def test_a_read_only_agent_of_a_cursor_plugin_has_the_key_that_its_loader_reads(tmp_path):
    bundle = bundle_of(tmp_path, {"agents/a.md": document(tools="Read")}, "cursor")
    assert header(bundle, "agents/a.md")["permissionMode"] == "readonly"


@pytest.mark.parametrize(("code", "exit_code"), [("dropped-type", 1), ("widened-type", 0)])
def test_a_lost_guard_fails_a_strict_check_until_it_is_accepted_as_widened(tmp_path, code, exit_code):
    accept = {"pack.yaml": f"accept: [{{code: {code}, target: pi, reason: Known.}}]"}
    pack = make_pack(tmp_path, typed("PreToolUse", "Bash", "http") | accept)
    assert run("check", pack, "--target", "pi", "--strict").exit_code == exit_code
