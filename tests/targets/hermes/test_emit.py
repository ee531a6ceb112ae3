import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import bundle_of, document, make_pack
from tests.targets.emitted import body, codes, data, header, hooks, server, text

SKILL = "skills/audit/SKILL.md"
PROJECT_CONFIG = ".hermes/harnessc/demo/config.yaml"
GUARD = hooks("PreToolUse", matcher="Bash", command="harnessc-hook block-no-verify")


@pytest.fixture
def build(tmp_path):
    return lambda files, scope="bundle": bundle_of(tmp_path, files, "hermes", scope)


def test_the_config_of_a_pack_of_skills_only_names_their_folder(build):
    bundle = build({SKILL: document()})
    assert data(bundle, "config.yaml") == {"skills": {"external_dirs": ["harnessc-demo/skills"]}}
    assert set(bundle.files) == {"config.yaml", SKILL} and not bundle.losses


def test_an_agent_is_a_skill_and_its_tool_list_is_reported_as_widened(build):
    bundle = build({"agents/planner.md": document("Plans.", tools="Read", model="opus")})
    assert header(bundle, "skills/planner/SKILL.md") == {"name": "planner", "description": "Plans."}
    assert codes(bundle) == {"approximated-kind", "widened-tools", "dropped-model"}


def test_an_agent_with_every_tool_widens_nothing(build):
    assert codes(build({"agents/helper.md": document()})) == {"approximated-kind"}


def test_a_command_is_a_skill_with_its_placeholders_in_words(build):
    bundle = build({"commands/git/ship.md": document(body="Ship $ARGUMENTS after !`git status`\n")})
    wanted = "Ship <the user's arguments> after (run `git status` and use its output)\n"
    assert body(bundle, "skills/git-ship/SKILL.md") == wanted
    assert codes(bundle) == {f"approximated-{field}" for field in ("kind", "name", "arguments", "shell")}


def test_a_command_meant_only_for_people_is_reported(build):
    bundle = build({"commands/ship.md": document(disable_model_invocation="true")})
    assert "widened-disable-model-invocation" in codes(bundle)


def test_three_kinds_of_one_name_and_a_built_ins_name_all_get_a_command(build):
    bundle = build(dict.fromkeys([SKILL, "commands/audit.md", "agents/audit.md", "commands/handoff.md"], document()))
    assert {placement.name for placement in bundle.placements} == {
        "audit",
        "audit-command",
        "audit-agent",
        "demo-handoff",
    }


@pytest.mark.parametrize(("path", "lost"), [("notes/ship.md", True), ("references/ship.md", False)])
def test_a_file_that_hermes_would_take_for_another_skill_is_reported(build, path, lost):
    bundle = build({SKILL: document(), f"skills/audit/{path}": "Notes.\n", "skills/ship/SKILL.md": document()})
    assert ("dropped-name" in codes(bundle)) is lost


@pytest.mark.parametrize("scope", ["bundle", "project", "user"])
def test_paths_in_a_skill_resolve_from_its_folder(build, scope, tmp_path):
    skill = document(body="${CLAUDE_PLUGIN_ROOT}/bin/go.sh ${CLAUDE_SKILL_DIR}/own.sh [it](../../commands/ship.md)\n")
    files = {SKILL: skill, "skills/audit/own.sh": "own", "bin/go.sh": "go", "commands/ship.md": document()}
    bundle = build(files, scope)
    out = make_pack(tmp_path / "out", {path: file.content for path, file in bundle.files.items()})
    placed = bundle.plan.destination(SKILL)
    folder = (out / placed).parent
    carried, own, link = body(bundle, placed).replace("${HERMES_SKILL_DIR}", ".").split()
    assert [(folder / path).read_text() for path in (carried, own)] == ["go", "own"]
    assert "name: ship" in (folder / link[5:-1]).read_text()


@pytest.mark.parametrize("scope", ["bundle", "project", "user"])
def test_rules_come_by_hook_so_that_no_file_of_ours_hides_agents_md(build, scope):
    scoped = "---\npaths: ['**/*.go']\n---\nUse gofmt.\n"
    bundle = build({"rules/common/tone.md": "Be brief.\n", "rules/go/style.md": scoped}, scope)
    context = text(bundle, bundle.plan.layout.context)
    assert context.startswith("Be brief.\n") and "`demo-rules-go` skill before working on `**/*.go`" in context
    assert all("/" in path for path in bundle.files if path.endswith(".md"))
    assert list(data(bundle, bundle.plan.layout.hooks)["hooks"]) == ["pre_llm_call", "pre_tool_call"]
    assert codes(bundle) == {"by-hook-kind", "by-hook-paths"}


def test_rules_past_what_a_hook_may_say_load_on_demand(build):
    bundle = build({f"rules/common/{name}.md": f"{name} " * 1_000 for name in ("first", "second")})
    assert "second" not in text(bundle, "harnessc/context.md")
    assert text(bundle, "skills/demo-rules-common/SKILL.md").count("second") == 1_000


def test_a_matcher_has_hermess_names_and_a_timeout_its_limit(build):
    bundle = build(hooks("PreToolUse", matcher="Write|Glob", timeout=900))
    (entry,) = data(bundle, "config.yaml")["hooks"]["pre_tool_call"]
    tools = ("write_file", "patch", "search_files", "terminal")
    assert [tool for tool in tools if re.fullmatch(entry["matcher"], tool)] == ["write_file", "patch", "search_files"]
    assert entry["timeout"] == 300 and "approximated-timeout" in codes(bundle)


def test_stop_is_heard_whether_or_not_a_file_changed_and_compaction_never(build):
    bundle = build(hooks("Stop", "PreCompact"))
    assert set(data(bundle, "config.yaml")["hooks"]) == {"pre_verify", "post_llm_call"}
    assert [loss.message for loss in bundle.losses if loss.grade == "dropped"] == [
        "Hermes has no event like 'PreCompact', so the hook never runs"
    ]


@pytest.mark.parametrize(
    ("scope", "folder", "variable", "runs"),
    [
        ("bundle", "my home/.hermes/harnessc-demo", {}, True),
        ("user", "my home/.hermes", {}, True),
        ("user", "moved", {"HERMES_HOME": "moved"}, True),
        ("project", "my project", {"HARNESSC_PROJECT": "my project"}, True),
        ("project", ".", {}, False),
    ],
)
def test_a_hook_runs_without_a_shell_and_never_from_a_project_that_was_not_named(
    build, tmp_path, scope, folder, variable, runs
):
    bundle = build(GUARD, scope)
    make_pack(tmp_path / folder, {path: file.content for path, file in bundle.files.items()})
    (entry,) = data(bundle, bundle.plan.layout.hooks)["hooks"]["pre_tool_call"]
    env = {name: str(tmp_path / path) for name, path in {"HOME": "my home", **variable}.items()}
    payload = json.dumps({"tool_name": "terminal", "tool_input": {"command": "git commit --no-verify"}})
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    done = subprocess.run(
        shlex.split(entry["command"]), input=payload, env=env, cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ('"decision": "block"' in done.stdout) is runs


def test_a_project_gets_a_config_to_merge_and_a_user_install_merges_it(build):
    project, user = (build({SKILL: document()} | GUARD, scope) for scope in ("project", "user"))
    assert not project.fragments and f".hermes/{SKILL}" in project.files
    assert data(project, PROJECT_CONFIG)["skills"] == {"external_dirs": ["${HARNESSC_PROJECT}/.hermes/skills"]}
    assert "config.yaml" not in user.files and SKILL in user.files
    assert list(data(user, "config.yaml")) == ["hooks"]


@pytest.mark.parametrize(
    ("settings", "wanted", "lost"),
    [
        ({"command": "x", "env": {"KEY": "${TOKEN}"}}, {"command": "x", "env": {"KEY": "${TOKEN}"}}, set()),
        ({"command": "x", "args": ["no", "a: #b"]}, {"command": "x", "args": ["no", "a: #b"]}, set()),
        ({"command": "x", "timeout": 1500, "cwd": "lib"}, {"command": "x", "timeout": 2}, {"dropped-cwd"}),
        ({"command": "${BIN:-x}"}, {"command": "${BIN}"}, {"approximated-variable"}),
        ({"type": "http", "url": "https://example.com"}, {"url": "https://example.com"}, set()),
        ({"type": "sse", "url": "https://example.com"}, {"url": "https://example.com", "transport": "sse"}, set()),
        ({"type": "ws", "url": "wss://example.com"}, None, {"dropped-kind"}),
    ],
)
def test_a_server_keeps_its_references_and_reports_the_rest(build, monkeypatch, settings, wanted, lost):
    monkeypatch.setenv("TOKEN", "the-secret")
    bundle = build(server(**settings))
    assert (data(bundle, "config.yaml").get("mcp_servers", {}).get("srv"), codes(bundle)) == (wanted, lost)
