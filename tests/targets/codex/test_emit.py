import json
import subprocess
import tomllib

import pytest
from ruamel.yaml import YAML

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo", "version": "1.2.3"}'}
ROLE = "overlay/.codex/agents/helper.toml"


@pytest.fixture
def build(tmp_path):
    return lambda files, scope=Scope.BUNDLE: bundle_of(tmp_path, PLUGIN | files, "codex", scope=scope)


def asset(header="", body="Do it.\n"):
    return f"---\ndescription: Helps. Use when asked.\n{header}\n---\n{body}"


def hooks(event="PreToolUse", matcher="Bash", **handler):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": "true", **handler}]}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: [group]}})}


def text(bundle, path):
    return bundle.files[path].content.decode()


def codes(bundle):
    return {loss.code for loss in bundle.losses}


def test_the_bundle_is_its_own_marketplace_and_both_manifests_name_the_plugin(build):
    bundle = build({"skills/a/SKILL.md": asset()})
    assert json.loads(text(bundle, ".codex-plugin/plugin.json")) == {"name": "demo", "version": "1.2.3"}
    entry = {"name": "demo", "source": {"source": "local", "path": "./"}}
    assert json.loads(text(bundle, ".agents/plugins/marketplace.json")) == {"name": "demo", "plugins": [entry]}


def test_a_role_has_no_key_for_which_codex_would_drop_it(build):
    bundle = build({"agents/helper.md": asset("color: red\nmodel: opus\neffort: high")})
    assert tomllib.loads(text(bundle, ROLE)) == {
        "name": "helper",
        "description": "Helps. Use when asked.",
        "model_reasoning_effort": "high",
        "developer_instructions": "Do it.\n",
    }
    assert codes(bundle) == {"dropped-color", "dropped-model"}
    assert "hooks/hooks.json" not in bundle.files


def test_a_tier_becomes_the_model_that_the_pack_maps_it_to(build):
    bundle = build({"agents/helper.md": asset("model: opus"), "pack.yaml": "models: {codex: {opus: gpt-6.1-sol}}"})
    assert tomllib.loads(text(bundle, ROLE))["model"] == "gpt-6.1-sol"
    assert not bundle.losses


@pytest.mark.parametrize("body", ['a """ b """"\nsandbox_mode = "x"\n', "C:\\new \\\nline\n", "é \x1b ''' \"\n\"\""])
def test_a_prompt_stays_text_in_toml(build, body):
    role = tomllib.loads(text(build({"agents/helper.md": asset(body=body)}), ROLE))
    assert role["developer_instructions"].rstrip("\n") == body.rstrip("\n")
    assert "sandbox_mode" not in role


def test_a_role_with_no_prompt_is_given_its_description(build):
    role = tomllib.loads(text(build({"agents/helper.md": asset(body="\n")}), ROLE))
    assert role["developer_instructions"] == role["description"]


def test_a_tool_list_is_held_by_the_hook_which_sees_every_tool(build):
    bundle = build({"agents/helper.md": asset("tools: Read, Grep, WebFetch")})
    assert codes(bundle) == {"by-hook-tools", "dropped-tools", "widened-web-search"}
    assert {loss.location.line for loss in bundle.losses} == {3}
    [group] = json.loads(text(bundle, "hooks/hooks.json"))["hooks"]["PreToolUse"]
    assert "matcher" not in group


def test_an_agent_that_may_edit_but_not_write_is_reported_as_widened(build):
    bundle = build({"agents/helper.md": asset("tools: Edit, WebSearch")})
    assert codes(bundle) == {"by-hook-tools", "widened-write"}


def test_a_scope_on_reading_is_reported_since_the_shell_reads_everything(build):
    bundle = build({"agents/helper.md": asset("tools: Read(src/**), Grep, WebSearch")})
    assert codes(bundle) == {"by-hook-tools", "widened-tools"}


def test_a_built_ins_name_is_not_taken_over(build):
    bundle = build({"agents/explorer.md": asset()})
    assert tomllib.loads(text(bundle, "overlay/.codex/agents/demo-explorer.toml"))["name"] == "demo-explorer"
    assert codes(bundle) == {"approximated-name"}


def test_a_skill_that_codex_would_refuse_as_saved_is_written_cleanly(build):
    saved = "\ufeff---\r\ndescription: Use when: red\r\n---\r\nBody\r\n"
    assert text(build({"skills/a/SKILL.md": saved.encode()}), "skills/a/SKILL.md") == (
        '---\nname: a\ndescription: "Use when: red"\n---\nBody\n'
    )


def test_a_command_is_a_hidden_skill_with_its_placeholders_in_words(build):
    bundle = build({"commands/git/fix.md": asset(body="Fix $ARGUMENTS, then $0, given !`git diff`\n")})
    assert text(bundle, "skills/git-fix/SKILL.md").endswith(
        "Fix <the user's arguments>, then <argument 1>, given (run `git diff` and use its output)\n"
    )
    policy = YAML().load(text(bundle, "skills/git-fix/agents/openai.yaml"))
    assert policy == {"policy": {"allow_implicit_invocation": False}}
    assert {"approximated-kind", "approximated-arguments", "approximated-shell"} <= codes(bundle)
    assert not any(path.startswith("commands/") for path in bundle.files)  # Codex would convert or drop those.


@pytest.mark.parametrize(
    ("own", "expected", "lost"),
    [
        ("interface: {name: A}\n", {"interface": {"name": "A"}}, {"approximated-files"}),
        ("policy:\n  allow_implicit_invocation: true\n", {}, {"approximated-files"}),
        ("policy:\n  allow_implicit_invocation: false\n", {}, set()),
        ("- a list\n", {}, {"dropped-files"}),
        ("a: [\n", {}, {"dropped-files"}),
    ],
)
def test_a_hidden_skills_own_settings_gain_the_policy(build, own, expected, lost):
    bundle = build({"skills/a/SKILL.md": asset("disable-model-invocation: true"), "skills/a/agents/openai.yaml": own})
    settings = YAML(typ="safe").load(text(bundle, "skills/a/agents/openai.yaml"))
    assert settings == expected | {"policy": {"allow_implicit_invocation": False}}
    assert codes(bundle) == lost


def test_a_visible_skill_gets_no_policy_and_keeps_the_bytes_beside_it(build):
    bundle = build({"skills/a/SKILL.md": asset(), "skills/a/logo.png": b"\x89\r\n\x00"})
    assert {path for path in bundle.files if path.startswith("skills/")} == {"skills/a/SKILL.md", "skills/a/logo.png"}
    assert bundle.files["skills/a/logo.png"].content == b"\x89\r\n\x00"


def test_a_description_that_the_model_will_not_see_is_a_loss(build):
    losses = build({"skills/a/SKILL.md": asset()}).losses
    assert [(loss.code, loss.location.line) for loss in losses] == [("approximated-description", 2)]


def test_a_skill_file_inside_a_skill_is_reported_since_codex_lists_it(build):
    inner = {"skills/a/examples/SKILL.md": asset(), "skills/a/.old/SKILL.md": asset()}
    losses = build({"skills/a/SKILL.md": asset(), **inner}).losses
    assert [loss.location.path for loss in losses if loss.field == "files"] == ["skills/a/examples/SKILL.md"]


def test_a_link_to_a_command_follows_it_into_its_skill(build):
    bundle = build({"skills/a/SKILL.md": asset(body="[go](../../commands/go.md#top)\n"), "commands/go.md": asset()})
    assert text(bundle, "skills/a/SKILL.md").endswith("[go](../go/SKILL.md#top)\n")


def test_a_scoped_rule_is_a_skill_that_the_context_file_points_to(build):
    scoped = '---\npaths: ["**/*.{py,pyi}"]\n---\nScoped text.\n'
    bundle = build({"rules/common/style.md": "Always text.\n", "rules/python/style.md": scoped})
    context = text(bundle, "overlay/AGENTS.md")
    assert "Always text." in context and "Scoped text." not in context
    assert "`demo:rules-python` skill before working on `**/*.py`, `**/*.pyi`" in context
    assert "Scoped text." in text(bundle, "skills/rules-python/SKILL.md")


def test_no_budget_lets_the_context_file_grow_past_where_codex_cuts_it(build):
    rules = {f"rules/common/r{n}.md": f"Rule{n} " + "é" * 2_000 + "\n" for n in range(10)}
    bundle = build(rules | {"pack.yaml": "budgets: {rules: 100000}"})
    assert 28_000 < len(bundle.files["overlay/AGENTS.md"].content) <= 32_768
    everything = text(bundle, "overlay/AGENTS.md") + text(bundle, "skills/rules-common/SKILL.md")
    assert [everything.count(rule.strip()) for rule in rules.values()] == [1] * 10


def test_a_hook_on_edits_is_registered_for_the_patch_tool_in_whole_seconds(build):
    registered = json.loads(text(build(hooks(matcher="Write|MultiEdit", timeout=20.5)), "hooks/hooks.json"))
    assert list(registered) == ["hooks"]  # Any other key, `$schema` too, voids the file.
    [group] = registered["hooks"]["PreToolUse"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("apply_patch", 26)


def test_the_end_of_a_session_gets_no_more_time_than_codex_allows(build):
    bundle = build(hooks("SessionEnd", "", timeout=30))
    assert json.loads(text(bundle, "hooks/hooks.json"))["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 3
    assert codes(bundle) == {"approximated-timeout"}


@pytest.mark.parametrize(
    ("event", "matcher", "code"),
    [("PostToolUseFailure", "Bash", "dropped-event"), ("PreToolUse", "WebFetch", "dropped-matcher")],
)
def test_a_hook_that_could_never_fire_is_a_loss_and_is_not_registered(build, event, matcher, code):
    bundle = build(hooks(event, matcher))
    assert codes(bundle) == {code}
    assert "hooks/hooks.json" not in bundle.files


@pytest.mark.parametrize(
    ("scope", "files", "shared"),
    [
        (
            Scope.PROJECT,
            {".codex/agents/helper.toml", ".agents/skills/a/SKILL.md", ".codex/harnessc/demo/hook.py"},
            {".codex/hooks.json", ".codex/config.toml"},
        ),
        (
            Scope.USER,
            {"agents/helper.toml", "skills/a/SKILL.md", "harnessc/demo/hook.py"},
            {"AGENTS.md", "hooks.json", "config.toml"},
        ),
    ],
)
def test_an_install_only_adds_to_the_files_that_the_user_shares(build, scope, files, shared):
    server = {".mcp.json": '{"mcpServers": {"s": {"command": "s"}}}'}
    assets = {"agents/helper.md": asset(), "skills/a/SKILL.md": asset(), "rules/a.md": "Rule.\n"}
    bundle = build(assets | server | hooks(), scope)
    assert files <= set(bundle.files) and shared.isdisjoint(bundle.files)
    assert {fragment.path for fragment in bundle.fragments} == shared
    assert not any("plugin" in path for path in bundle.files if "/pack/" not in path)


def test_a_projects_hook_finds_its_script_from_below_the_root_and_never_blocks_without_it(build, tmp_path):
    [fragment] = build(hooks(), Scope.PROJECT).fragments
    command = fragment.content["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    script, below = tmp_path / "my $project/.codex/harnessc/demo/hook.py", tmp_path / "my $project/a/b"
    script.parent.mkdir(parents=True)
    below.mkdir(parents=True)
    script.write_text("import sys; print(sys.argv[1])")

    def output():
        return subprocess.run(["sh", "-c", command], cwd=below, capture_output=True, text=True, check=True).stdout

    assert output() == "PreToolUse\n"
    script.unlink()
    assert list(json.loads(output())) == ["systemMessage"]
