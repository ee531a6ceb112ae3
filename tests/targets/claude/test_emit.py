import json

import pytest
from ruamel.yaml import YAML

from tests.support import bundle_of

ABOUT = {"VERSION": "1.2.3"}  # With no manifest, the build completes the pack into a plugin.
SKILL = {"skills/audit/SKILL.md": "---\nname: audit\ndescription: Use to audit.\n---\nAudit it.\n"}
SERVER = {".mcp.json": json.dumps({"mcpServers": {"docs": {"command": "serve", "env": {"KEY": "${DOCS_KEY}"}}}})}


def agent(header=""):
    return {"agents/helper.md": f"---\nname: helper\ndescription: Use to help.\n{header}\n---\nHelp.\n"}


def build(tmp_path, files, scope="bundle"):
    return bundle_of(tmp_path, ABOUT | files, "claude", scope=scope)


def text(bundle, path):
    return bundle.files[path].content.decode()


def header(bundle, path):
    return YAML(typ="safe").load(text(bundle, path).split("---\n")[1])


def losses(bundle):
    return {(loss.field, loss.grade) for loss in bundle.losses}


def test_the_bundle_is_a_plugin_and_its_own_marketplace(tmp_path):
    bundle = build(tmp_path, SKILL)
    plugin = json.loads(text(bundle, ".claude-plugin/plugin.json"))
    assert (plugin["name"], plugin["version"], plugin["author"]) == ("demo", "1.2.3", {"name": "demo"})
    (entry,) = json.loads(text(bundle, ".claude-plugin/marketplace.json"))["plugins"]
    assert (entry["name"], entry["source"]) == ("demo", "./")


def test_a_reserved_plugin_name_is_adjusted(tmp_path):
    bundle = build(tmp_path, SKILL | {"pack.yaml": "name: claude-tools"})
    assert json.loads(text(bundle, ".claude-plugin/plugin.json"))["name"] == "pack-claude-tools"


@pytest.mark.parametrize(
    ("written", "tools"), [("", None), ("tools: []", []), ("tools: read, GREP", ["Read", "Grep"])], ids=str
)
def test_a_tool_list_keeps_its_meaning(tmp_path, written, tools):
    assert header(build(tmp_path, agent(written)), "agents/helper.md").get("tools") == tools


def test_a_scope_becomes_its_tool_and_a_hook(tmp_path):
    bundle = build(tmp_path, agent("tools: Read, Write(specs/**)"))
    assert header(bundle, "agents/helper.md")["tools"] == ["Read", "Write"]
    assert ("tools", "by-hook") in losses(bundle)
    assert "Write" in json.loads(text(bundle, "hooks/hooks.json"))["hooks"]["PreToolUse"][0]["matcher"]


@pytest.mark.parametrize(
    ("model", "kept"), [("opus", "opus"), ("claude-haiku-5-5", "claude-haiku-5-5"), ("gpt-5", None)]
)
def test_only_a_model_that_claude_code_knows_is_kept(tmp_path, model, kept):
    bundle = build(tmp_path, agent(f"model: {model}"))
    assert header(bundle, "agents/helper.md").get("model") == kept
    assert (("model", "dropped") in losses(bundle)) is (kept is None)


def test_pack_yaml_may_map_a_tier_to_any_model_id(tmp_path):
    bundle = build(tmp_path, agent("model: opus") | {"pack.yaml": "models:\n  claude:\n    opus: gateway/large\n"})
    assert header(bundle, "agents/helper.md")["model"] == "gateway/large"


@pytest.mark.parametrize(
    ("scope", "path", "skill", "tool"),
    [
        ("bundle", "agents/helper.md", "audit", "mcp__plugin_demo_docs__find"),
        ("project", ".claude/agents/helper.md", "audit", "mcp__docs__find"),
    ],
)
def test_an_agent_names_skills_and_servers_as_the_layout_does(tmp_path, scope, path, skill, tool):
    found = header(build(tmp_path, SKILL | SERVER | agent("skills: audit\ntools: mcp__docs__find"), scope), path)
    assert (found["skills"], found["tools"]) == ([skill], [tool])


def test_a_command_declares_its_name_and_keeps_its_placeholders(tmp_path):
    body = "Ship $0 to $ARGUMENTS[1], for \\$1, given $ARGUMENTS.\n"
    bundle = build(
        tmp_path, {"commands/ship.md": f"---\ndescription: Ship.\nargument-hint: [what] [where]\n---\n{body}"}
    )
    assert header(bundle, "commands/ship.md") == {
        "name": "ship",
        "description": "Ship.",
        "argument-hint": "[what] [where]",
    }
    assert text(bundle, "commands/ship.md").endswith(body)


def test_a_command_cannot_hide_a_skill_of_the_same_name(tmp_path):
    bundle = build(tmp_path, SKILL | {"commands/audit.md": "---\ndescription: Audit now.\n---\nGo.\n"})
    assert "skills/audit/SKILL.md" in bundle.files and "commands/audit.md" not in bundle.files
    assert ("name", "approximated") in losses(bundle)


def test_three_dashes_in_a_value_do_not_end_the_header(tmp_path):
    bundle = build(tmp_path, {"agents/helper.md": '---\ndescription: "a --- b"\ntools: Read\n---\nHelp.\n'})
    assert text(bundle, "agents/helper.md").count("---") == 2
    assert header(bundle, "agents/helper.md")["description"] == "a --- b"


RULES = {"rules/common/tone.md": "Be brief.\n", "rules/go/style.md": "---\nglobs: '**/*.go'\n---\nRun gofmt.\n"}


def test_a_plugin_delivers_rules_by_hook_and_by_skill(tmp_path):
    bundle = build(tmp_path, RULES)
    context = text(bundle, "harnessc/context.md")
    assert "Be brief." in context and "Run gofmt." not in context and "`demo:rules-go`" in context
    assert "Run gofmt." in text(bundle, "skills/rules-go/SKILL.md")
    assert set(json.loads(text(bundle, "hooks/hooks.json"))["hooks"]) == {
        "SessionStart",
        "SubagentStart",
        "PostToolUse",
        "PreCompact",
    }


def test_rules_past_the_cap_of_a_hook_load_on_demand(tmp_path):
    bundle = build(tmp_path, {f"rules/common/r{n}.md": f"Rule {n}. " + "word " * 800 for n in range(4)})
    context, skill = text(bundle, "harnessc/context.md"), text(bundle, "skills/rules-common/SKILL.md")
    assert len(context) <= 10_000
    assert [(context + skill).count(f"Rule {n}.") for n in range(4)] == [1, 1, 1, 1]


def test_an_install_scopes_rules_natively(tmp_path):
    bundle = build(tmp_path, RULES, "project")
    assert header(bundle, ".claude/rules/.claude-only/demo/go-style.md") == {"paths": ["**/*.go"]}
    assert text(bundle, ".claude/rules/.claude-only/demo/common-tone.md").strip() == "Be brief."


def test_a_server_gets_its_type_and_keeps_secrets_as_references(tmp_path):
    servers = {"docs": {"command": "serve", "env": {"KEY": "${DOCS_KEY}"}}, "web": {"url": "https://example.com/mcp"}}
    written = json.loads(text(build(tmp_path, {".mcp.json": json.dumps({"mcpServers": servers})}), ".mcp.json"))
    assert written["mcpServers"] == {
        "docs": {"type": "stdio", **servers["docs"]},
        "web": {"type": "http", **servers["web"]},
    }


def test_a_user_install_reports_the_servers_that_it_cannot_add(tmp_path):
    assert ("kind", "dropped") in losses(build(tmp_path, SERVER, "user"))


def test_text_that_is_live_in_a_skill_is_defused_in_a_rule_that_becomes_one(tmp_path):
    body = "Say !`date` and $ARGUMENTS.\n\n```!\nid\n```\n"
    files = {
        "rules/go/a.md": f"---\npaths: ['*.go']\n---\n{body}",
        "skills/s/SKILL.md": f"---\ndescription: S.\n---\n{body}",
    }
    bundle = build(tmp_path, files)
    (lowered,) = (
        path for path, file in bundle.files.items() if path.startswith("skills/rules-") and b"date" in file.content
    )
    assert "Say ! `date` and \\$ARGUMENTS.\n\n``` !\nid\n```\n" in text(bundle, lowered)
    assert text(bundle, "skills/s/SKILL.md").endswith(body)
    assert [loss.location.line for loss in bundle.losses if loss.field == "body"] == [4, 4, 6]
