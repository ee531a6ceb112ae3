import json

import pytest

from tests.support import contents, make_pack, run

RULE = "---\nname: {}\nevent: bash\npattern: {}\naction: block\n---\nStop.\n"
HOOKS = {"hooks": {"PreToolUse": [{"id": "guard", "hooks": [{"type": "command", "command": "echo \x1b[2J\nhi"}]}]}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    rules = {"mine": RULE.format("mine", "sudo"), "bad": RULE.format("bad", "(open")}
    folder = make_pack(tmp_path / "project", {f".claude/hookify.{name}.local.md": text for name, text in rules.items()})
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HARNESSC_STATE_DIR", str(tmp_path / "state"))


@pytest.fixture
def pack(tmp_path):
    files = {"hooks/hooks.json": json.dumps(HOOKS), "hooks/rules/git/push.md": RULE.format("push", "push")}
    return make_pack(tmp_path / "pack", files)


def test_json_has_the_hooks_and_both_kinds_of_rule(pack, tmp_path):
    before = contents(tmp_path)
    listing = json.loads(run("hooks", "list", pack, "--format", "json").stdout)
    assert [listing["hooks"][0][key] for key in ("id", "event", "path")] == ["guard", "PreToolUse", "hooks/hooks.json"]
    assert [
        (rule["origin"], rule["path"], rule["line"], rule["name"], rule["enabled"]) for rule in listing["rules"]
    ] == [
        ("pack", "hooks/rules/git/push.md", 1, "push", True),
        ("project", ".claude/hookify.bad.local.md", 4, None, False),
        ("project", ".claude/hookify.mine.local.md", 1, "mine", True),
    ]
    assert contents(tmp_path) == before


def test_text_names_the_line_of_a_broken_rule_and_escapes_a_command(pack):
    said = run("hooks", "list", pack).stdout
    assert ".claude/hookify.bad.local.md:4: not loaded: `pattern` is not a valid regex" in said
    assert r"echo \x1b[2J\nhi" in said


def test_a_project_with_nothing_but_rules_is_listed():
    result = run("hooks", "list")
    assert result.exit_code == 0
    assert ".claude/hookify.mine.local.md" in result.stdout


def test_a_pack_that_cannot_be_read_is_an_error(pack):
    (pack / "hooks/hooks.json").write_text("{")
    assert run("hooks", "list", pack).exit_code == 1
