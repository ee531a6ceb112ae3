import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from harnessc_targets import TARGETS
from tests.support import contents, document, make_pack, run

KINDS = {"agent": "agents/{}.md", "skill": "skills/{}/SKILL.md", "command": "commands/{}.md", "rule": "rules/{}.md"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "My Pack").mkdir()
    monkeypatch.chdir(tmp_path / "My Pack")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "My Pack"


def test_a_new_pack_with_a_new_asset_of_each_kind_passes_its_own_ci_steps(here):
    assert run("init").exit_code == 0
    for kind in KINDS:
        assert run("new", kind, f"my-{kind}").exit_code == 0
    assert run("build", "--strict").exit_code == 0
    assert {path.name for path in (here / "dist").iterdir() if path.is_dir()} == set(TARGETS) - {"pi-core"}
    steps = YAML(typ="safe").load(here / ".github/workflows/harnessc.yml")["jobs"]["pack"]["steps"]
    commands = [step["run"].split()[1:] for step in steps if step.get("run", "").startswith("harnessc ")]
    assert [(command[0], run(*command).exit_code) for command in commands] == [("check", 0), ("build", 0)]


def test_the_starters_hook_stops_a_commit_that_skips_hooks():
    run("init")
    result = run("hooks", "run", "PreToolUse", "--command", "git commit --no-verify", "--format", "json")
    assert json.loads(result.stdout)["denied"]


def test_pack_yaml_names_a_schema_that_is_there_and_explains_every_key(here):
    run("init", "a/123")
    text = (here / "a/123/pack.yaml").read_text()
    schema = json.loads((here / "a/123" / text.partition("\n")[0].partition("$schema=")[2]).read_text())
    Draft202012Validator.check_schema(schema)
    Draft202012Validator(schema).validate(YAML(typ="safe").load(text))
    assert all(key["description"] for key in schema["properties"].values())
    assert json.loads(run("init", "--schema").stdout) == schema


@pytest.mark.parametrize("mine", ["pack.yaml", ".github/workflows/harnessc.yml", "agents", ".claude/agents/a.md"])
def test_init_writes_nothing_if_anything_is_in_the_way(here, mine):
    make_pack(here, {mine: "mine"})
    assert (run("init").exit_code, contents(here)) == (1, {mine: b"mine"})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("base", ["", "source/", ".claude/"])
def test_new_writes_where_the_pack_is_read(here, kind, base):
    make_pack(here, {f"{base}rules/old.md": "Old."})
    assert run("new", kind, "123").stdout == f"created {base}{KINDS[kind].format('123')}\n"
    assert "123" in [asset["name"] for asset in json.loads(run("ir").stdout)[f"{kind}s"]]


@pytest.mark.parametrize(
    "name", ["../x", "/tmp/x", "a/../../x", "a\\b", "", "My Rule", "x.md", "readme", "a\n", "x" * 65]
)
def test_new_refuses_a_name_that_is_not_plain(tmp_path, name):
    assert (run("new", "rule", name).exit_code, contents(tmp_path)) == (2, {})


def test_only_commands_and_rules_have_folders():
    assert [run("new", kind, "go/style").exit_code for kind in KINDS] == [2, 2, 0, 0]


def test_new_does_not_follow_a_symlink_out_of_the_pack(here, tmp_path):
    (tmp_path / "out").mkdir()
    (here / "rules").symlink_to(tmp_path / "out")
    assert (run("new", "rule", "x").exit_code, contents(tmp_path / "out")) == (1, {})


@pytest.mark.parametrize("mine", [{"agents/a.md": b"\xff"}, {"agents/other.md": document(name="a").encode()}])
def test_new_refuses_a_path_or_a_name_that_is_taken(here, mine):
    make_pack(here, mine)
    assert (run("new", "agent", "a").exit_code, contents(here)) == (1, mine)
