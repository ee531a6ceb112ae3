import posixpath
import re

import pytest

from harnessc_runtime.dispatch.manifest import FILE
from tests.support import bundle_of, document
from tests.targets.emitted import body, codes, data, header, hooks, server, text

AGENT, SKILL = "agents/helper.md", "skills/audit/SKILL.md"
RULES = {"rules/common/tone.md": "Be brief.\n", "rules/go/style.md": "---\npaths: '**/*.{go,mod}'\n---\nUse gofmt.\n"}


@pytest.fixture
def build(tmp_path):
    return lambda files, scope="bundle": bundle_of(tmp_path, files, "qwen", scope)


def agent(**keys):
    return {AGENT: document(**{"body": "Help with the task.\n", **keys})}


def test_the_manifest_names_the_extension(build):
    assert data(build(agent()), "qwen-extension.json") == {"name": "demo", "version": "0.0.0"}


@pytest.mark.parametrize(
    ("tools", "native", "lost"),
    [
        ("Read, Grep, Glob", ["read_file", "grep_search", "glob"], set()),
        ("[Bash, Write, Edit]", ["run_shell_command", "write_file", "edit"], set()),
        ("Read, mcp__my-srv__ping", ["read_file", "mcp__my-srv__ping"], set()),
        ("Read, mcp__my-srv", ["read_file"], {"dropped-tools"}),
    ],
)
def test_a_tool_list_has_native_names(build, tools, native, lost):
    bundle = build(agent(tools=tools))
    assert (header(bundle, AGENT)["tools"], codes(bundle)) == (native, lost)
    assert "hooks/hooks.json" not in bundle.files


@pytest.mark.parametrize("tools", ["[]", "mcp__srv"])
def test_no_tools_is_never_an_empty_list_which_would_grant_all(build, tools):
    assert header(build(agent(tools=tools)), AGENT)["tools"] == ["todo_write"]


def test_a_denied_shell_is_denied_under_each_of_its_names(build):
    written = header(build(agent(disallowedTools="Bash, mcp__srv")), AGENT)
    assert "tools" not in written and written["disallowedTools"] == ["run_shell_command", "monitor", "mcp__srv"]


@pytest.mark.parametrize("keys", [{"tools": "Read, Write(specs/**)"}, {"disallowedTools": "Write(src/**)"}])
def test_a_scope_is_enforced_by_a_hook_on_the_tools_that_write(build, keys):
    bundle = build(agent(**keys))
    (group,) = data(bundle, "hooks/hooks.json")["hooks"]["PreToolUse"]
    assert [tool for tool in ("write_file", "edit", "read_file") if re.search(group["matcher"], tool)] == [
        "write_file",
        "edit",
    ]
    assert codes(bundle) == {f"by-hook-{key}" for key in keys}
    assert "helper" in data(bundle, f"harnessc/{FILE}")["agents"]


@pytest.mark.parametrize(("written", "model"), [("haiku", "fast"), ("sonnet", None), ("claude-opus-4-1", None)])
def test_no_claude_model_reaches_the_api(build, written, model):
    bundle = build(agent(model=written))
    assert header(bundle, AGENT).get("model") == model
    assert codes(bundle) == {"approximated-model" if model else "dropped-model"}


@pytest.mark.parametrize(("mode", "kept"), [("plan", "plan"), ("bypassPermissions", None), ("acceptEdits", None)])
def test_a_permission_mode_is_kept_only_if_it_skips_no_prompt(build, mode, kept):
    in_a_project = {f".claude/{AGENT}": agent(permissionMode=mode)[AGENT]}
    assert header(build(in_a_project), AGENT).get("permissionMode") == kept


def test_a_prompt_too_short_to_load_is_lengthened(build):
    bundle = build(agent(body="Help.\n"))
    assert body(bundle, AGENT).startswith("Help.\n") and len(body(bundle, AGENT).strip()) >= 10
    assert codes(bundle) == {"approximated-body"}


def test_an_agents_prompt_asks_for_no_input(build):
    assert body(build(agent(body="Run `ls ${DIR}` on ${file}\n")), AGENT) == "Run `ls ${DIR:-}` on ${ file }\n"


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("agents/main.md", "agents/demo-main.md"),
        ("agents/x.md", "agents/demo-x.md"),
        (f"agents/{'x' * 60}.md", f"agents/{'x' * 50}.md"),
        ("commands/review.md", "commands/demo-review.md"),
    ],
)
def test_a_name_that_qwen_would_skip_or_hide_is_changed_and_reported(build, source, path):
    bundle = build({source: document(body="Help with the task.\n")})
    assert path in bundle.files and codes(bundle) == {"approximated-name"}


def test_a_command_keeps_its_folder_and_the_keys_that_qwen_reads(build):
    command = document("Ships.", argument_hint="[tag]", disable_model_invocation="true", allowed_tools="Bash")
    bundle = build({"commands/git/ship.md": command})
    wanted = {"description": "Ships.", "argument-hint": "[tag]", "disable-model-invocation": True}
    assert (header(bundle, "commands/git/ship.md"), codes(bundle)) == (wanted, {"dropped-allowed-tools"})
    assert [bundle.plan.called(placement) for placement in bundle.placements] == ["git:ship"]


def test_a_skill_has_one_line_of_description_and_can_be_hidden_from_the_model(build):
    bundle = build({SKILL: document("|\n  Audits.\n  Use when asked.", disable_model_invocation="true")})
    wanted = {"name": "audit", "description": "Audits. Use when asked.", "disable-model-invocation": True}
    assert (header(bundle, SKILL), codes(bundle)) == (wanted, set())
    assert [bundle.plan.called(placement) for placement in bundle.placements] == ["demo:audit"]


def test_in_an_extension_only_a_rule_with_paths_is_a_rule_file(build):
    bundle = build(RULES)
    assert text(bundle, "QWEN.md") == "Be brief.\n"
    assert [path for path in bundle.files if path.startswith("rules/")] == ["rules/go-style.md"]
    assert header(bundle, "rules/go-style.md") == {"paths": ["**/*.go", "**/*.mod"]} and not bundle.losses


def test_rules_of_one_name_stay_apart_and_their_link_resolves(build):
    rules = {"rules/common/testing.md": "Test.\n", "rules/go/testing.md": "See [all](../common/testing.md).\n"}
    bundle = build(rules, "project")
    path = bundle.plan.destination("rules/go/testing.md")
    linked = re.search(r"\((.*)\)", text(bundle, path))[1]
    assert text(bundle, posixpath.normpath(f"{posixpath.dirname(path)}/{linked}")) == "Test.\n"


def test_a_path_that_would_be_a_failed_import_is_quoted(build):
    bundle = build({"rules/imports.md": "Import from @/lib, not @../lib. Keep @Override.\n"})
    assert text(bundle, "QWEN.md") == "Import from `@/lib`, not `@../lib`. Keep @Override.\n"


def test_a_long_timeout_stays_below_what_would_be_read_as_milliseconds(build):
    bundle = build(hooks("Stop", timeout=1200))
    (group,) = data(bundle, "hooks/hooks.json")["hooks"]["Stop"]
    assert (group["hooks"][0]["timeout"], codes(bundle)) == (999, {"approximated-timeout"})
    assert '"${CLAUDE_PLUGIN_ROOT}/harnessc/hook.py"' in group["hooks"][0]["command"]


def test_a_shell_guard_also_sees_a_monitor(build):
    (group,) = data(build(hooks("PreToolUse", matcher="Bash")), "hooks/hooks.json")["hooks"]["PreToolUse"]
    assert group["matcher"] == "^(monitor|run_shell_command)$"


@pytest.mark.parametrize(
    ("scope", "base", "skill", "root"),
    [
        ("project", ".qwen/", f".agents/{SKILL}", "${QWEN_PROJECT_DIR}/.qwen"),
        ("user", "", SKILL, "${QWEN_HOME:-$HOME/.qwen}"),
    ],
)
def test_an_install_has_native_rules_and_shares_only_the_settings(build, scope, base, skill, root):
    files = {SKILL: document(), "commands/ship.md": document()} | agent() | RULES | hooks("Stop") | server(command="x")
    bundle = build(files, scope)
    own = {base + path for path in (AGENT, "commands/ship.md", "rules/demo/common-tone.md", "rules/demo/go-style.md")}
    assert {path for path in bundle.files if "harnessc/" not in path} == own | {skill}
    assert {fragment.path for fragment in bundle.fragments} == {f"{base}settings.json"}
    merged = data(bundle, f"{base}settings.json")
    assert merged.keys() == {"hooks", "mcpServers"}
    assert f'"{root}/harnessc/demo/hook.py"' in merged["hooks"]["Stop"][0]["hooks"][0]["command"]
