import json

import pytest
from ruamel.yaml import YAML

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo", "author": {"name": "Team", "url": "https://example.com"}}'}
SCOPED = '---\npaths: ["**/*.{c,h}", "Makefile"]\n---\nScoped.\n'


@pytest.fixture
def build(tmp_path):
    return lambda files, scope=Scope.BUNDLE: bundle_of(tmp_path, PLUGIN | files, "cursor", scope=scope)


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


def codes(bundle):
    return {loss.code for loss in bundle.losses}


def test_the_manifests_have_only_the_keys_of_cursors_own_schemas(build):
    bundle = build({"skills/a/SKILL.md": asset()})
    plugin, marketplace = (json.loads(text(bundle, f".cursor-plugin/{n}.json")) for n in ("plugin", "marketplace"))
    assert plugin == {"name": "demo", "author": {"name": "Team"}}
    assert marketplace == {"name": "demo", "owner": {"name": "Team"}, "plugins": [{"name": "demo", "source": "./"}]}


@pytest.mark.parametrize(
    ("written", "readonly", "lost"),
    [
        ("", None, set()),
        ("tools: Read, Grep, Glob", True, {"widened-tools"}),
        ("tools: []", True, {"widened-tools"}),
        ("tools: Read, Bash", True, {"widened-tools", "approximated-tools"}),
        ("tools: Read, Write(specs/**)", None, {"widened-tools"}),
        ("disallowedTools: Write, Edit, Bash", True, {"widened-disallowedTools"}),
    ],
)
def test_an_agent_that_may_not_write_is_readonly_and_the_rest_of_its_list_is_reported(build, written, readonly, lost):
    bundle = build({"agents/helper.md": asset(written)})
    assert (header(bundle, "agents/helper.md").get("readonly"), codes(bundle)) == (readonly, lost)


@pytest.mark.parametrize(
    ("config", "model"), [("name: demo", {}), ("models: {cursor: {haiku: fast}}", {"model": "fast"})]
)
def test_an_agent_has_a_model_only_if_the_pack_maps_its_tier(build, config, model):
    bundle = build({"agents/helper.md": asset("model: haiku\nbackground: true"), "pack.yaml": config})
    common = {"name": "helper", "description": "Helps. Use when asked.", "is_background": True}
    assert header(bundle, "agents/helper.md") == common | model
    assert codes(bundle) == (set() if model else {"dropped-model"})


def test_a_skill_is_named_after_its_folder_and_keeps_its_scope(build):
    bundle = build(
        {"skills/My_Skill/SKILL.md": asset('name: Other\npaths: ["**/*.py"]\ndisable-model-invocation: true')}
    )
    written = header(bundle, "skills/my-skill/SKILL.md")
    assert (written["name"], written["paths"], written["disable-model-invocation"]) == ("my-skill", ["**/*.py"], True)


def test_a_command_gives_way_to_a_skill_of_its_name_and_relies_on_no_placeholder(build):
    bundle = build({"skills/fix/SKILL.md": asset(), "commands/fix.md": asset(body="Fix $ARGUMENTS\n")})
    assert text(bundle, "commands/fix-command.md").endswith("Fix <the user's arguments>\n")
    assert codes(bundle) == {"approximated-name", "approximated-arguments"}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Always.\n", "---\nalwaysApply: true\n---\nAlways.\n"),
        (SCOPED, "---\nglobs: **/*.c,**/*.h,**/Makefile,**/Makefile/**\nalwaysApply: false\n---\nScoped.\n"),
        ("---\ndescription: |\n  Two\n  lines\n---\nA.\n", "---\ndescription: Two lines\nalwaysApply: true\n---\nA.\n"),
        ("---\ndescription: 'Use: #1'\n---\nA.\n", '---\ndescription: "Use: #1"\nalwaysApply: true\n---\nA.\n'),
    ],
)
def test_a_rules_header_suits_a_reader_that_goes_line_by_line(build, written, expected):
    bundle = build({"rules/c/style.md": written})
    assert (text(bundle, "rules/c-style.mdc"), codes(bundle)) == (expected, set())


def test_a_glob_cannot_add_a_line_to_the_header(build):
    bundle = build({"rules/a.md": '---\npaths: ["a/*\\ralwaysApply: true"]\n---\nA.\n'})
    assert text(bundle, "rules/a.mdc").splitlines()[1:3] == ["globs: a/*?alwaysApply: true", "alwaysApply: false"]
    assert codes(bundle) == {"approximated-paths"}


def test_rules_of_one_name_stay_apart_and_links_between_them_resolve(build):
    bundle = build({"rules/common/testing.md": "Common.\n", "rules/go/testing.md": "[More](../common/testing.md)\n"})
    assert text(bundle, "rules/go-testing.mdc").endswith("[More](common-testing.mdc)\n")
    assert text(bundle, "rules/common-testing.mdc").endswith("Common.\n")


def test_a_users_rules_come_by_hook_since_cursor_reads_no_file_of_them(build):
    bundle = build({"rules/common/a.md": "Always.\n", "rules/c/style.md": SCOPED}, Scope.USER)
    assert text(bundle, "harnessc/demo/context.md").startswith("Always.\n")
    assert "Scoped." in text(bundle, "skills/demo-rules-c/SKILL.md")
    assert list(bundle.fragments[0].content["hooks"]) == ["sessionStart", "postToolUse", "preCompact"]


def test_hooks_are_flat_entries_in_cursors_names_that_answer_even_if_they_cannot_start(build):
    written = json.loads(text(build(hooks(matcher="Bash|Edit", timeout=20)), "hooks/hooks.json"))
    [entry] = written["hooks"]["preToolUse"]
    assert (written["version"], entry["matcher"], entry["timeout"]) == (1, "Delete|Shell|Write", 25)
    started, fallback = entry["command"].split(" || echo ")
    assert '"${CURSOR_PLUGIN_ROOT}/harnessc/hook.py"' in started
    assert json.loads(fallback.strip("'"))["permission"] == "allow"


@pytest.mark.parametrize(
    ("event", "matcher", "code"),
    [
        ("Notification", "", "dropped-event"),
        ("PreToolUse", "Glob", "widened-matcher"),
        ("PreToolUse", "NotebookEdit", "dropped-matcher"),
        ("PostToolUse", "mcp__db__.*", "approximated-matcher approximated-output"),
    ],
)
def test_a_hook_that_cursor_cannot_serve_is_a_loss(build, event, matcher, code):
    assert codes(build(hooks(event, matcher))) == set(code.split())


SERVER = {"command": "srv", "args": ["${CLAUDE_PLUGIN_ROOT}/lib/s.py"], "env": {"A": "${TOKEN}", "B": "${MODE:-x}"}}


def test_a_plugins_secrets_are_variables_that_its_manifest_declares(build):
    bundle = build(servers(s=SERVER))
    entry = json.loads(text(bundle, "mcp.json"))["mcpServers"]["s"]
    assert entry["env"] == {"A": "${TOKEN}", "B": "${MODE}"}
    assert entry["args"][0].removeprefix("${CURSOR_PLUGIN_ROOT}/") in bundle.files
    assert json.loads(text(bundle, ".cursor-plugin/plugin.json"))["variables"] == {
        "type": "object",
        "properties": {"TOKEN": {"type": "string"}, "MODE": {"type": "string", "default": "x"}},
        "required": ["TOKEN"],
    }


@pytest.mark.parametrize(
    ("scope", "base"), [(Scope.PROJECT, "${workspaceFolder}/"), (Scope.USER, "${userHome}/.cursor/")]
)
def test_an_installed_servers_secrets_come_from_the_environment(build, scope, base):
    bundle = build(servers(s=SERVER), scope)
    entry = bundle.fragments[0].content["mcpServers"]["s"]
    assert entry["env"] == {"A": "${env:TOKEN}", "B": "${env:MODE}"}
    assert entry["args"][0].removeprefix(base) in bundle.files
    assert codes(bundle) == {"approximated-variable"}


def test_a_project_gets_every_kind_and_shares_its_hooks_and_servers(build):
    assets = dict.fromkeys(["agents/a.md", "skills/b/SKILL.md", "commands/c.md", "rules/d.md"], asset())
    bundle = build(assets | hooks() | servers(s={"command": "srv"}), Scope.PROJECT)
    assert {path for path in bundle.files if "harnessc/" not in path} == {
        ".cursor/agents/a.md",
        ".agents/skills/b/SKILL.md",
        ".cursor/commands/c.md",
        ".cursor/rules/demo/d.mdc",
    }
    assert {fragment.path for fragment in bundle.fragments} == {".cursor/hooks.json", ".cursor/mcp.json"}
