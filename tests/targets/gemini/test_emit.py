import posixpath
import re
import tomllib

import pytest

from tests.support import bundle_of, document
from tests.targets.emitted import body, codes, data, header, hooks, server, text

AGENT = "agents/helper.md"
EVERY_KIND = {
    AGENT: document(),
    "skills/audit/SKILL.md": document(),
    "commands/ship.md": document(),
    "rules/common/tone.md": "Be brief.\n",
    **hooks("Stop"),
    **server(command="serve"),
}


@pytest.fixture
def build(tmp_path):
    return lambda files, scope="bundle": bundle_of(tmp_path, files, "gemini", scope)


def test_the_manifest_names_the_extension_and_holds_its_servers(build):
    about = {".claude-plugin/plugin.json": '{"name": "My Pack", "version": "1.2.3", "description": "Ours."}'}
    assert data(build(about | server(command="serve")), "gemini-extension.json") == {
        "name": "my-pack",
        "version": "1.2.3",
        "description": "Ours.",
        "mcpServers": {"srv": {"command": "serve"}},
    }


def test_an_agent_has_no_key_for_which_gemini_would_reject_it(build):
    bundle = build({AGENT: document("Helps: a lot", color="red", maxTurns=5, effort="high")})
    assert header(bundle, AGENT) == {"name": "helper", "description": "Helps: a lot", "max_turns": 5}
    assert codes(bundle) == {"dropped-color", "dropped-effort"}


@pytest.mark.parametrize(
    ("tools", "native", "lost"),
    [
        ("Read, Grep, Glob", ["read_file", "grep_search", "glob"], set()),
        ("[Bash, Write, Edit]", ["run_shell_command", "write_file", "replace"], set()),
        ("[]", [], set()),
        ("Read, Task", ["read_file"], {"dropped-tools"}),
        ("Read, Bash(git log:*)", ["read_file"], {"dropped-tools"}),
        ("Write(specs/**)", ["write_file"], {"widened-tools"}),
        ("mcp__my-srv__look_up, mcp__docs", ["mcp_my-srv_look_up", "mcp_docs_*"], set()),
        ("mcp__my_srv", [], {"dropped-tools"}),
        (f"mcp__srv__{'x' * 60}", [f"mcp_srv_{'x' * 22}...{'x' * 30}"], set()),
    ],
)
def test_a_tool_list_is_native_and_never_wider_in_silence(build, tools, native, lost):
    bundle = build({AGENT: document(tools=tools)})
    assert (header(bundle, AGENT)["tools"], codes(bundle)) == (native, lost)


def test_denied_tools_become_a_list_of_the_others(build):
    tools = header(build({AGENT: document(disallowedTools="Write, Edit, Bash")}), AGENT)["tools"]
    assert "read_file" in tools and not {"write_file", "replace", "run_shell_command"} & set(tools)


@pytest.mark.parametrize(
    ("written", "model"),
    [("opus", "pro"), ("sonnet", "flash"), ("claude-haiku-4-5", "flash-lite"), ("inherit", None), ("gpt-6", None)],
)
def test_a_tier_becomes_an_alias_and_no_foreign_id_reaches_the_api(build, written, model):
    assert header(build({AGENT: document(model=written)}), AGENT).get("model") == model


def test_the_pack_can_map_a_tier_itself(build):
    bundle = build({AGENT: document(model="opus"), "pack.yaml": "models: {gemini: {opus: gemini-2.5-pro}}"})
    assert (header(bundle, AGENT)["model"], codes(bundle)) == ("gemini-2.5-pro", set())


def test_an_agents_prompt_asks_for_no_input(build):
    written = "```\necho ${HOME} `${query}` ${extensionPath} ${CLAUDE_PLUGIN_ROOT}/absent\n```\n$HOME ${a.b} ${X:-y}\n"
    bundle = build({AGENT: document(body=written)})
    assert not re.search(r"\$\{\w+\}", body(bundle, AGENT))
    assert "echo ${HOME:-} `${ query }`" in body(bundle, AGENT) and "$HOME ${a.b} ${X:-y}\n" in body(bundle, AGENT)
    assert "approximated-body" in codes(bundle)


@pytest.mark.parametrize(
    ("scope", "path", "root"),
    [
        ("bundle", AGENT, "${extensionPath}/harnessc"),
        ("project", f".gemini/{AGENT}", "./.gemini/harnessc/demo"),
        ("user", AGENT, "${GEMINI_CLI_HOME:-$HOME}/.gemini/harnessc/demo"),
    ],
)
def test_the_root_variable_names_the_carried_script(build, scope, path, root):
    bundle = build(
        {AGENT: document(body="Run ${CLAUDE_PLUGIN_ROOT}/scripts/go.sh\n"), "scripts/go.sh": "true\n"}, scope
    )
    assert body(bundle, path) == f"Run {root}/pack/demo/scripts/go.sh\n"
    assert f"{bundle.plan.carried}/scripts/go.sh" in bundle.files


def test_a_command_names_the_installed_extension_since_it_has_no_root_variable(build):
    bundle = build(
        {"commands/go.md": document(body="Run ${CLAUDE_PLUGIN_ROOT}/scripts/go.sh\n"), "scripts/go.sh": "true\n"}
    )
    assert "/.gemini/extensions/demo/harnessc/pack/demo/scripts/go.sh" in text(bundle, "commands/go.toml")
    assert codes(bundle) == {"approximated-pack-root"}


def test_a_command_is_toml_that_gives_any_text_back(build):
    written = 'Say """a""" \'\'\'b\'\'\' \\d "é"\n\tend\\\n'
    bundle = build({"commands/git/ship.md": document('Ships "it"', written, disable_model_invocation="true")})
    assert tomllib.loads(text(bundle, "commands/git/ship.toml")) == {"description": 'Ships "it"', "prompt": written}
    assert [placement.name for placement in bundle.placements] == ["git:ship"] and not bundle.losses


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("commands/plan.md", "commands/demo-plan.toml"),
        ("agents/generalist.md", "agents/demo-generalist.md"),
        ("agents/_Code Reviewer.md", "agents/code-reviewer.md"),
        (f"commands/{'x' * 60}.md", f"commands/{'x' * 50}.toml"),
    ],
)
def test_a_name_that_gemini_would_hide_or_cut_is_changed_and_reported(build, source, path):
    bundle = build({source: document()})
    assert path in bundle.files and codes(bundle) == {"approximated-name"}


def test_a_skill_keeps_its_files_and_one_meant_only_for_people_is_reported(build):
    skill = document(body="See [it](logo.bin), ${foo} and ${extensionPath}.\n", disable_model_invocation="true")
    bundle = build({"skills/audit/SKILL.md": skill, "skills/audit/logo.bin": b"\xff\x00\r\n"})
    assert body(bundle, "skills/audit/SKILL.md") == "See [it](logo.bin), ${foo} and ${ extensionPath }.\n"
    assert bundle.files["skills/audit/logo.bin"].content == b"\xff\x00\r\n"
    assert codes(bundle) == {"approximated-body", "widened-disable-model-invocation"}


@pytest.mark.parametrize(("scope", "lost"), [("bundle", True), ("user", True), ("project", False)])
def test_a_link_resolves_and_is_reported_where_the_model_may_not_read_it(build, scope, lost):
    bundle = build({AGENT: document(body="See [it](../commands/ship.md).\n"), "commands/ship.md": document()}, scope)
    path = bundle.plan.destination(AGENT)
    target = re.search(r"\((.*)\)", body(bundle, path))[1]
    assert posixpath.normpath(f"{posixpath.dirname(path)}/{target}") in bundle.files
    assert ("approximated-link" in codes(bundle)) is lost


def test_a_scoped_rule_is_a_skill_that_the_context_file_points_at(build):
    scoped = "---\npaths: ['**/*.{go,mod}', '**/*_test.go']\n---\nUse gofmt.\n"
    bundle = build({"rules/common/tone.md": "Be brief.\n", "rules/go/style.md": scoped})
    context, skill = text(bundle, "GEMINI.md"), body(bundle, "skills/demo-rules-go/SKILL.md")
    assert context.startswith("Be brief.\n") and "gofmt" not in context
    assert context.endswith("`demo-rules-go` skill before working on `**/*.go`, `**/*.mod`.\n")
    assert "Use gofmt." in skill and "`**/*_test.go`" in skill and codes(bundle) == {"by-hook-paths"}


def test_no_word_in_the_context_file_is_taken_for_an_import(build):
    bundle = build({"rules/java.md": "Add @Override, use @types/node. Keep `@Test`, a@b.c and\n```\n@Bean\n```\n"})
    wanted = "Add `@Override`, use `@types/node`. Keep `@Test`, a@b.c and\n```\n@Bean\n```\n"
    assert (text(bundle, "GEMINI.md"), codes(bundle)) == (wanted, {"approximated-body"})


def test_a_hook_gets_geminis_event_tool_names_and_milliseconds(build):
    (group,) = data(build(hooks("PreToolUse", matcher="Bash|Edit", timeout=30)), "hooks/hooks.json")["hooks"][
        "BeforeTool"
    ]
    fired = [tool for tool in ("run_shell_command", "replace", "mcp_a_replace") if re.search(group["matcher"], tool)]
    assert fired == ["run_shell_command", "replace"]
    assert 30_000 <= group["hooks"][0]["timeout"] <= 40_000


def test_success_and_failure_share_one_process(build):
    registered = data(build(hooks("PostToolUse", "PostToolUseFailure")), "hooks/hooks.json")["hooks"]
    assert [(event, len(groups)) for event, groups in registered.items()] == [("AfterTool", 1)]


def test_only_a_compression_that_was_asked_for_starts_a_process(build):
    (group,) = data(build(hooks("PreCompact")), "hooks/hooks.json")["hooks"]["PreCompress"]
    assert group["matcher"] == "manual"


@pytest.mark.parametrize("events", [["SessionStart"], ["SessionStart", "UserPromptSubmit"]])
def test_one_process_on_a_prompt_delivers_what_the_start_held_back(build, events):
    registered = data(build(hooks(*events)), "hooks/hooks.json")["hooks"]
    assert [(event, len(groups)) for event, groups in registered.items()] == [("SessionStart", 1), ("BeforeAgent", 1)]
    assert f'hook.py" {events[-1]} ' in registered["BeforeAgent"][0]["hooks"][0]["command"]


def test_a_hook_on_an_event_that_gemini_lacks_is_reported(build):
    bundle = build(hooks("SubagentStop"))
    assert "hooks/hooks.json" not in bundle.files and codes(bundle) == {"dropped-event"}


@pytest.mark.parametrize(
    ("scope", "files", "settings", "root"),
    [
        (
            "project",
            {".gemini/agents/helper.md", ".agents/skills/audit/SKILL.md", ".gemini/commands/ship.toml"},
            ".gemini/settings.json",
            "${GEMINI_PROJECT_DIR}/.gemini",
        ),
        (
            "user",
            {AGENT, "skills/audit/SKILL.md", "commands/ship.toml"},
            "settings.json",
            "${GEMINI_CLI_HOME:-$HOME}/.gemini",
        ),
    ],
)
def test_an_install_owns_its_assets_and_only_adds_to_the_users_files(build, scope, files, settings, root):
    bundle = build(EVERY_KIND, scope)
    assert {path for path in bundle.files if "harnessc/" not in path} == files
    assert {fragment.path for fragment in bundle.fragments} == {settings, *(["GEMINI.md"] if scope == "user" else [])}
    merged = data(bundle, settings)
    assert merged.keys() == {"hooks", "mcpServers", *(["context"] if scope == "project" else [])}
    assert f'"{root}/harnessc/demo/hook.py"' in merged["hooks"]["AfterAgent"][0]["hooks"][0]["command"]
