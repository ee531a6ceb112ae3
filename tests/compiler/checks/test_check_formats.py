import json
import shlex
from pathlib import Path

from ruamel.yaml import YAML

from harnessc.cli.output.pull_requests import github, sarif
from harnessc_ir import Diagnostic, Location, Severity
from tests.compiler.checks.cases import FAILING, SKILL, skill, write
from tests.support import run

FOUND = [
    Diagnostic(Location("skills/a b/é#,:.md", 3, 7), "secret", Severity.WARNING, "100%\r\n::error::x", "[a](b)"),
    Diagnostic(Location("."), "empty-pack", Severity.ERROR, "nothing"),
]


def test_sarif_ties_each_result_to_a_documented_rule_and_an_encoded_path():
    log = json.loads(sarif(FOUND, "my pack"))
    (scan,) = log["runs"]
    assert log["version"] == "2.1.0"
    rules = [scan["tool"]["driver"]["rules"][result["ruleIndex"]] for result in scan["results"]]
    assert (
        [rule["id"] for rule in rules] == [result["ruleId"] for result in scan["results"]] == ["secret", "empty-pack"]
    )
    assert rules[0]["help"]["text"].startswith("A file holds what looks like a credential.\n\nBundles copy it")
    assert [result["level"] for result in scan["results"]] == ["warning", "error"]
    assert scan["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20pack/skills/a%20b/%C3%A9%23%2C%3A.md"},
        "region": {"startLine": 3, "startColumn": 7},
    }
    assert "[a](b)" not in scan["results"][0]["message"]["text"]


def test_a_clean_pack_still_gives_a_sarif_run_so_that_old_alerts_close():
    assert json.loads(sarif([], "."))["runs"][0]["results"] == []


def test_a_pack_s_text_cannot_start_another_workflow_command():
    assert github(FOUND, ".").splitlines() == [
        "::warning file=skills/a b/é#%2C%3A.md,line=3,col=7,title=secret::100%25%0D%0A::error::x%0Ahelp: [a](b)",
        "::error file=.,line=1,col=1,title=empty-pack::nothing",
    ]


def test_paths_start_at_the_current_folder(tmp_path, monkeypatch):
    write(tmp_path / "source", FAILING["dead-link"][0])
    monkeypatch.chdir(tmp_path)
    result = run("check", "--target=claude", "--format=github", "--strict")
    assert result.exit_code == 1
    assert result.stdout.startswith(f"::warning file=source/{SKILL},line=6,col=10,title=dead-link::")


def test_the_pre_commit_hooks_pass_on_a_built_pack_and_fail_on_a_broken_one(tmp_path, monkeypatch):
    definitions = YAML(typ="safe").load(Path(__file__).parents[3] / ".pre-commit-hooks.yaml")
    commands = [shlex.split(hook["entry"])[1:] for hook in definitions]
    write(tmp_path / "source", {SKILL: skill(), "pack.yaml": "targets: claude"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    run("build")
    assert [run(*command).exit_code for command in commands] == [0, 0]
    write(tmp_path / "source", FAILING["broken-hook-rule"][0])
    assert [run(*command).exit_code for command in commands] == [1, 1]
