import json
import os

import pytest

from tests.support import make_pack, run

RULE = "---\nname: pnpm\nevent: bash\naction: block\npattern: \\bnpm\\s+i\n---\nUse pnpm.\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ECC_", "GATEGUARD_", "CLAUDE"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


def tried(*args, **options):
    result = run("hooks", "run", *args, "--format", "json", **options)
    assert result.exit_code == 0, result.stderr
    report = json.loads(result.stdout)
    return report | {"hooks": {hook["id"]: hook for hook in report["hooks"]}}


def test_it_shows_which_hooks_fire_and_what_each_says():
    report = tried("pretooluse", "@core", "--tool", "bash", "--command", "cd x && env git commit -n")
    assert report["denied"]
    assert "ECC_DISABLED_HOOKS=pre:bash:block-no-verify" in report["deny"]
    assert report["hooks"]["pre:bash:block-no-verify"]["ms"] >= 0
    statuses = [report["hooks"][f"pre:bash:{name}"]["status"] for name in ("commit-quality", "auto-tmux-dev")]
    assert statuses == ["off", "skipped"]
    passed = run("hooks", "run", "PreToolUse", "@core", "--command", 'git commit -m "mention --no-verify"')
    assert passed.stdout.endswith("Not denied (profile standard).\n")


def test_a_trial_leaves_no_state(tmp_path, project):
    assert [tried("PreToolUse", "@core", "--file", "ledger.py")["denied"] for _ in range(2)] == [True, True]
    assert list(tmp_path.rglob("*")) == [project]


def test_a_foreign_hook_gets_the_payload_from_stdin_and_a_packs_rules_apply(tmp_path):
    handler = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"'}
    files = {
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"id": "mine", "hooks": [handler]}]}}),
        "hooks/rules/pnpm.md": RULE,
        "guard.sh": "if grep -q deploy; then echo Not today >&2; exit 2; fi",
    }
    pack = make_pack(tmp_path / "my pack", files)
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "deploy"}})
    assert tried("PreToolUse", pack, input=payload)["hooks"]["mine"]["deny"] == "Not today"
    assert "Use pnpm." in tried("PreToolUse", pack, "--command", "npm i")["deny"]
    assert not tried("PreToolUse", pack, "--command", "pnpm i")["denied"]


@pytest.mark.parametrize("pack", [{}, {"CLAUDE.md": "Be brief.\n"}])
def test_a_project_can_try_its_rules_whether_or_not_it_is_a_pack(project, pack):
    make_pack(project, pack)
    make_pack(project, {".claude/hookify.a.local.md": RULE, ".claude/hookify.b.local.md": "---\nnom: b\n---\nm"})
    report = tried("PreToolUse", "--command", "npm i")
    assert "Use pnpm." in report["deny"]
    assert ".claude/hookify.b.local.md:2: unknown key" in report["notice"]


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        (["PreToolUs"], "", "PreToolUse"),
        (["PreToolUse"], "", "needs a call"),
        (["PreToolUse"], '{"tool_name": 5}', "needs a call"),
        (["PreToolUse"], "{", "not JSON"),
        (["PreToolUse", "--input", "[]"], "", "not a JSON object"),
    ],
)
def test_a_call_that_cannot_be_understood_is_a_usage_error(args, stdin, cause):
    result = run("hooks", "run", *args, "@core", input=stdin)
    assert result.exit_code == 2
    assert cause in result.stderr
