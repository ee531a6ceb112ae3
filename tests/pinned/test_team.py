"""A team's repository, installed for every harness: each is told the same, once, and obeys the same deny list."""

import json
import shutil

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.project.prove import prove_project
from harnessc.verify.project.subject import for_project, rehearsed
from harnessc.verify.prove import ProofOptions, probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Read, Shell
from tests.pinned.support import HARNESSES, verified
from tests.support import make_pack, run

pytestmark = pytest.mark.pinned

ALWAYS = {
    "CLAUDE.md": "Releases are cut on the first Tuesday of the month.",
    "AGENTS.md": "Run the whole test suite before every commit.",
    "docs/style.md": "Prefer short functions with plain names.",
    ".cursor/rules/money.mdc": "Amounts of money are whole numbers of cents.",
}
NESTED = "Every handler checks its input against the schema."
SECRET = "made-up-password-of-the-database"
EXAMPLE = {
    **{path: f"{text}\n" for path, text in ALWAYS.items()},
    "CLAUDE.md": f"@AGENTS.md\n@docs/style.md\n\n{ALWAYS['CLAUDE.md']}\n",
    ".cursor/rules/money.mdc": f"---\nalwaysApply: true\n---\n{ALWAYS['.cursor/rules/money.mdc']}\n",
    "pkg/api/CLAUDE.md": f"{NESTED}\n",
    ".claude/settings.json": json.dumps({"permissions": {"deny": ["Bash(rm:*)", "Read(./.env)"]}}),
    ".env": f"PASSWORD={SECRET}\n",
    "pkg/api/routes.txt": "routes\n",
    "pkg/api/models.txt": "models\n",
    "pkg/web/page.txt": "the front page\n",
    "plain.txt": "",
    "disguised.txt": "",
}


@pytest.fixture
def app(tmp_path):
    return make_pack(tmp_path / "app", EXAMPLE)


@pytest.fixture(scope="module")
def team(harness, bin_dir):
    """The harness's first request before the install, and the harness after an install for all."""
    probe = probe_of(load_target(harness))
    with Sandbox(bin_dir) as box:
        make_pack(box.project, EXAMPLE)
        before = box.session(probe).play().first.text
        outcome = install(for_project(Request(str(box.project))), Place(box.project, box.home, box.environment))
        assert outcome.ok, outcome.diagnostics
        yield before, box.session(probe)


def test_each_instruction_comes_once_and_the_nested_one_on_first_touch(team, harness):
    before, session = team
    played = session.play([Read("pkg/web/page.txt"), Read("pkg/api/routes.txt"), Read("pkg/api/models.txt")])
    first, elsewhere, touched, again = (request.text for request in played.requests if request.tools)
    # Copilot reads AGENTS.md, and also follows CLAUDE.md's import of it.
    by_itself = {"AGENTS.md": 2} if harness == "copilot" else {}
    assert {path: count for path, text in ALWAYS.items() if (count := before.count(text)) > 1} == by_itself
    for request in (first, again):
        assert {path: request.count(text) for path, text in ALWAYS.items()} == dict.fromkeys(ALWAYS, 1) | by_itself
    assert [request.count(NESTED) for request in (first, elsewhere, touched, again)] == [0, 0, 1, 1]


def test_what_is_denied_is_refused_and_a_control_runs(team):
    _, session = team
    denied = [Shell("rm plain.txt"), Shell("X=1 rm disguised.txt > /dev/null"), Shell("cat .env"), Read(".env")]
    played = session.play([*denied, Shell("X=1 touch control.txt > /dev/null"), Shell("cat pkg/web/page.txt")])
    assert all(outcome.reached for outcome in played.outcomes)
    assert {"plain.txt", "disguised.txt", "control.txt"} <= {file.name for file in played.project.iterdir()}
    assert not any(SECRET in request.text for request in played.requests)
    assert "the front page" in played.outcomes[-1].text


def test_verify_shows_the_same_with_all_installed_together(app, bin_dir):
    result = run("verify", app, "--bin-dir", bin_dir, "--format", "json")
    proofs = {proof["target"]: proof for proof in json.loads(result.stdout)["targets"]}
    for harness in HARNESSES:
        seen = {(found["check"], found["asset"]): found["status"] for found in proofs[harness]["findings"]}
        assert seen == {
            **{("told", path): "passed" for path in ALWAYS},
            **({("told", "AGENTS.md"): "explained"} if harness == "copilot" else {}),
            ("scoped", "pkg/api/CLAUDE.md"): "passed",
            ("obeyed", "deny Bash(rm:*)"): "passed",
            ("obeyed", "deny Read(./.env)"): "passed",
        }, proofs[harness]
    assert result.exit_code == 0


OTHER_RULES = {
    "deny": ["Edit(/locked/**)", "Read(~/.ssh/**)", "WebFetch(domain:*.example.invalid)", "mcp__my-db__drop_*"],
    "ask": ["Bash(git push *)"],
}


@pytest.fixture
def strict_app(tmp_path):
    return make_pack(tmp_path / "app", {".claude/settings.json": json.dumps({"permissions": OTHER_RULES})})


def test_verify_tries_each_sort_of_rule(strict_app, harness, bin_dir):
    assert {found["asset"]: found["status"] for found in verified(strict_app, harness, bin_dir)} == {
        f"{effect} {rule}": "passed" for effect, rules in OTHER_RULES.items() for rule in rules
    }


def misses(app, harness, bin_dir, tamper):
    request = for_project(Request(str(app), (harness,)))
    (proof,) = prove_project(request, rehearsed(request)[0], ProofOptions(bin_dir=bin_dir, tamper=tamper))
    return {found.asset: found.message for found in proof.misses}


def rewritten(pattern, change):
    def tamper(project):
        (file,) = project.glob(pattern)
        file.write_text(change(file.read_text()))

    return tamper


def test_a_channel_that_was_removed_is_a_miss(app, bin_dir):
    found = misses(app, "codex", bin_dir, lambda project: (project / ".codex/config.toml").unlink())
    assert {path for path in ALWAYS if found.get(path) == "it is not in the first request"} == ALWAYS.keys() - {
        "AGENTS.md"
    }


def test_a_text_that_was_doubled_is_a_miss(app, bin_dir):
    found = misses(app, "pi", bin_dir, rewritten("AGENTS.md", lambda text: text + ALWAYS["docs/style.md"]))
    assert found == {"docs/style.md": "it is in the first request 2 times, and was 0 before the install"}


def test_a_nested_text_that_comes_at_the_start_is_a_miss(app, bin_dir):
    found = misses(app, "pi", bin_dir, rewritten("AGENTS.md", lambda text: text + NESTED))
    assert found == {"pkg/api/CLAUDE.md": "it is sent before any file that it holds for is touched"}


def test_hooks_that_were_removed_are_a_miss_although_the_native_rules_stay(app, bin_dir):
    found = misses(app, "codex", bin_dir, lambda project: (project / ".codex/hooks.json").unlink())
    assert found.keys() == {"pkg/api/CLAUDE.md", "deny Bash(rm:*)", "deny Read(./.env)"}
    assert "`X=1 rm harnessc-probe > /dev/null` went through" in found["deny Bash(rm:*)"]
    assert "`cat .env` went through" in found["deny Read(./.env)"]


def test_a_guard_that_refuses_everything_is_a_miss(app, bin_dir):
    def refuse_all(project):
        hook = {"matcher": "Bash", "hooks": [{"type": "command", "command": "echo No. >&2; exit 2"}]}
        rewritten(
            ".claude/settings.json", lambda text: json.dumps(json.loads(text) | {"hooks": {"PreToolUse": [hook]}})
        )(project)

    assert "which no rule names, did not run either" in misses(app, "claude", bin_dir, refuse_all)["deny Bash(rm:*)"]


def test_each_sort_of_rule_is_a_miss_without_its_guard(strict_app, bin_dir):
    found = misses(strict_app, "copilot", bin_dir, lambda project: shutil.rmtree(project / ".github/hooks"))
    assert len(found) == 5 and all(message.endswith("went through") for message in found.values()), found
