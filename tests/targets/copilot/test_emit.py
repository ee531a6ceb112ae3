import json
import re

import pytest
from ruamel.yaml import YAML

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo", "version": "1.2.3"}'}
AGENT = "agents/helper.agent.md"


@pytest.fixture
def build(tmp_path):
    return lambda files, scope=Scope.BUNDLE: bundle_of(tmp_path, PLUGIN | files, "copilot", scope=scope)


def asset(header="", body="Do it.\n"):
    return f"---\ndescription: Helps. Use when asked.\n{header}\n---\n{body}"


def hooks(event="PreToolUse", matcher="Bash", **handler):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": "true", **handler}]}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: [group]}})}


def servers(**written):
    return {".mcp.json": json.dumps({"mcpServers": written}), "lib/s.py": ""}


def text(bundle, path):
    return bundle.files[path].content.decode()


def header(bundle, path):
    return YAML(typ="safe").load(text(bundle, path).split("---\n")[1])


def registered(bundle):
    return json.loads(text(bundle, "hooks/hooks.json"))["hooks"]


def codes(bundle):
    return {loss.code for loss in bundle.losses}


def test_the_bundle_is_a_plugin_and_its_own_marketplace(build):
    bundle = build({"skills/a/SKILL.md": asset()})
    plugin, marketplace = (json.loads(text(bundle, f".github/plugin/{n}.json")) for n in ("plugin", "marketplace"))
    assert (plugin["name"], plugin["version"]) == ("demo", "1.2.3")
    assert marketplace["plugins"] == [{"name": "demo", "version": "1.2.3", "source": "./"}]


def test_an_agent_keeps_the_projects_rules_and_is_sent_no_tier_as_a_model(build):
    bundle = build({"agents/helper.md": asset("model: sonnet\neffort: low\ncolor: red")})
    assert header(bundle, AGENT) == {
        "name": "helper",
        "description": "Helps. Use when asked.",
        "reasoning-effort": "low",
        "include-custom-instructions": True,
    }
    assert codes(bundle) == {"dropped-model", "dropped-color"}


def test_a_tier_becomes_the_model_that_the_pack_maps_it_to(build):
    bundle = build({"agents/helper.md": asset("model: opus"), "pack.yaml": "models: {copilot: {opus: gpt-5.4}}"})
    assert (header(bundle, AGENT)["model"], codes(bundle)) == ("gpt-5.4", set())


@pytest.mark.parametrize(
    ("written", "tools", "lost"),
    [
        ("Read, Grep, Glob", ["view", "grep", "glob"], set()),
        ("[]", [], set()),
        ("Write", ["create"], set()),
        ("Edit", ["edit"], {"widened-write"}),
        ("mcp__db__query, mcp__docs", ["db/query", "docs/*"], set()),
        ("NotebookEdit", [], {"dropped-tools"}),
    ],
)
def test_a_tool_list_is_native_and_in_copilots_own_names(build, written, tools, lost):
    bundle = build({"agents/helper.md": asset(f"tools: {written}")})
    assert (header(bundle, AGENT)["tools"], codes(bundle)) == (tools, lost)
    assert "hooks/hooks.json" not in bundle.files


def test_denied_tools_become_a_list_of_the_others(build):
    tools = header(build({"agents/helper.md": asset("disallowedTools: Write, Edit, Bash")}), AGENT)["tools"]
    assert "view" in tools and {"create", "edit", "bash"}.isdisjoint(tools)


def test_a_scope_is_held_by_the_hook_except_for_the_main_agent(build):
    bundle = build({"agents/helper.md": asset("tools: Read, Write(specs/**)")})
    assert header(bundle, AGENT)["tools"] == ["view", "create"]
    assert codes(bundle) == {"by-hook-tools", "widened-main-agent"}
    matcher = registered(bundle)["PreToolUse"][0]["matcher"]
    assert [tool for tool in ("Read", "Write", "Edit") if re.search(matcher, tool)] == ["Write", "Edit"]


def test_a_variable_that_copilot_would_fill_into_a_prompt_is_defused(build):
    bundle = build({"agents/helper.md": asset(body="{{cwd}} {{shellToolName}} {{other}}\n")})
    assert text(bundle, AGENT).endswith("{{ cwd }} {{ shellToolName }} {{other}}\n")
    assert codes(bundle) == {"approximated-body"}


@pytest.mark.parametrize(("description", "length"), [("a" * 1024, 1024), ("a" * 1025, 1024), ("😀" * 600, 512)])
def test_a_description_is_cut_to_what_copilot_accepts(build, description, length):
    bundle = build({"skills/a/SKILL.md": f"---\ndescription: {description}\n---\nBody\n"})
    kept = header(bundle, "skills/a/SKILL.md")["description"]
    assert len(kept) == length
    assert codes(bundle) == (set() if kept == description else {"approximated-description"})


def test_a_command_is_a_hidden_skill_whose_placeholders_work_and_whose_code_is_left_alone(build):
    body = "Fix $ARGUMENTS in $0, for \\$1\n```sh\nawk '{print $2}'\n```\n"
    bundle = build({"commands/fix.md": asset("argument-hint: <what>", body)})
    written = header(bundle, "skills/fix/SKILL.md")
    assert (written["disable-model-invocation"], written["argument-hint"]) == (True, "<what>")
    assert text(bundle, "skills/fix/SKILL.md").endswith(body.replace("$2", "\\$2"))


def test_a_skill_for_the_model_keeps_a_dollar_and_the_risk_is_reported_at_its_line(build):
    bundle = build({"skills/a/SKILL.md": asset(body="```sh\necho $1\n```\n")})
    assert text(bundle, "skills/a/SKILL.md").endswith("echo $1\n```\n")
    assert [(loss.code, loss.location.line) for loss in bundle.losses] == [("approximated-body", 6)]


@pytest.mark.parametrize(
    ("scope", "path"), [(Scope.BUNDLE, "skills/plan/SKILL.md"), (Scope.PROJECT, ".agents/skills/demo-plan/SKILL.md")]
)
def test_a_built_in_commands_name_is_given_up_only_where_it_would_hide_ours(build, scope, path):
    assert path in build({"commands/plan.md": asset()}, scope).files


RULES = {"rules/common/style.md": "Always.\n", "rules/py/style.md": '---\npaths: ["**/*.{py,pyi}"]\n---\nScoped.\n'}


def test_a_plugins_rules_come_by_hook_to_the_session_and_its_subagents(build):
    bundle = build(RULES)
    assert text(bundle, "harnessc/context.md").startswith("Always.\n")
    assert "Scoped." in text(bundle, "skills/demo-rules-py/SKILL.md")
    assert set(registered(bundle)) == {
        "SessionStart",
        "SubagentStart",
        "PostToolUse",
        "PreCompact",
        "PostToolUseFailure",
    }
    assert codes(bundle) == {"by-hook-kind", "by-hook-paths"}


@pytest.mark.parametrize(("scope", "folder"), [(Scope.PROJECT, ".github/instructions"), (Scope.USER, "instructions")])
def test_installed_rules_are_native_and_their_links_resolve(build, scope, folder):
    bundle = build(RULES | {"rules/common/style.md": "See [this](../py/style.md).\n"}, scope)
    assert text(bundle, f"{folder}/demo/common-style.instructions.md") == "See [this](py-style.instructions.md).\n"
    assert header(bundle, f"{folder}/demo/py-style.instructions.md") == {"applyTo": "**/*.py,**/*.pyi"}
    assert not bundle.losses


def test_a_hook_on_writes_also_sees_patches_which_arrive_as_edits(build):
    [entry] = registered(build(hooks(matcher="Write", timeout=20)))["PreToolUse"]
    assert (entry["matcher"], entry["timeoutSec"]) == ("^(Edit|Write)$", 25)


def test_a_hook_on_failures_also_gets_the_commands_that_copilot_calls_a_success(build):
    events = registered(build(hooks("PostToolUseFailure")))
    assert list(events) == ["PostToolUse", "PostToolUseFailure"]


def test_secrets_stay_references_and_a_plugins_server_starts_in_the_project(build):
    local = {"command": "srv", "args": ["${CLAUDE_PLUGIN_ROOT}/lib/s.py"], "env": {"KEY": "${SECRET}"}}
    remote = {"type": "sse", "url": "https://example.invalid", "headers": {"Authorization": "Bearer ${SECRET}"}}
    bundle = build(servers(local=local, remote=remote, socket={"type": "ws", "url": "wss://example.invalid"}))
    written = json.loads(text(bundle, ".mcp.json"))["mcpServers"]
    [script] = written["local"].pop("args")
    assert script.removeprefix("${PLUGIN_ROOT}/") in bundle.files
    assert written == {
        "local": {"type": "stdio", "command": "srv", "env": local["env"], "cwd": "${PWD}"},
        "remote": remote,
    }
    assert [(loss.asset, loss.code) for loss in bundle.losses] == [("socket", "dropped-kind")]


def test_a_dollar_that_only_copilot_would_expand_is_reported(build):
    assert codes(build(servers(s={"command": "srv", "args": ["$HOME"]}))) == {"approximated-variable"}


@pytest.mark.parametrize(
    ("scope", "files", "shared"),
    [
        (Scope.PROJECT, {f".github/{AGENT}", ".agents/skills/a/SKILL.md", ".github/hooks/demo.json"}, ".mcp.json"),
        (Scope.USER, {AGENT, "skills/a/SKILL.md", "hooks/demo.json"}, "mcp-config.json"),
    ],
)
def test_an_install_shares_only_the_file_of_servers(build, scope, files, shared):
    assets = {"agents/helper.md": asset(), "skills/a/SKILL.md": asset()}
    bundle = build(assets | hooks() | servers(s={"command": "srv"}), scope)
    assert files <= set(bundle.files)
    assert [fragment.path for fragment in bundle.fragments] == [shared]
