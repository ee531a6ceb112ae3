import json
import os

import pytest

from harnessc_runtime.hooks.gateguard.edited_file import classify
from harnessc_runtime.shell.destructive import describe


@pytest.fixture
def gate(session):
    return session.using("gateguard")


def test_a_blind_edit_is_denied_once(gate):
    gate.file("src/parser.py")
    denial = gate.edit("src/parser.py").deny
    assert denial.startswith("[Fact-Forcing Gate]")
    assert "import it" in denial and "GATEGUARD_EXEMPT_GLOBS=src/parser.py" in denial
    assert not gate.edit("./src/../src/parser.py").deny
    assert gate.edit("src/parser.py", session="another").deny


@pytest.mark.parametrize("call_id", ["c1", ""])
def test_a_duplicate_delivery_is_not_the_retry(gate, call_id):
    def deliver(root, call_id):
        return gate.deliver([gate.event("PreToolUse", tool="Write", input={"file_path": "a"}, call_id=call_id)], root)

    assert deliver("plugin", call_id).deny and deliver("settings", call_id).deny
    assert not deliver("settings", call_id and "c2").deny and not deliver("plugin", call_id and "c2").deny


def test_one_retry_answers_for_every_file_of_a_call(gate):
    given = {"edits": [{"file_path": "a.py"}, {"file_path": "b.md"}]}
    denial = gate.pre("MultiEdit", given).deny
    assert "a.py" in denial and "b.md" in denial
    assert not gate.pre("MultiEdit", given).deny
    assert gate.pre("NotebookEdit", {"notebook_path": "b/n.ipynb"}).deny


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("instruction", "claude.md a/skill.md .cursorrules x.mdc tests/agents/a.txt .github/a.instructions.md"),
        ("test", "a.test.js a.spec.ts test_a.py a_test.py a_test.go tests/notes.md __tests__/a.json"),
        ("prose", "readme.md a.rst a.adoc"),
        ("config", "a.json a.yml a.toml .env .env.local"),
        ("code", "a.py .env.js makefile hooks/a.py contest/a.js"),
    ],
)
def test_files_are_classed(kind, paths):
    assert {classify(path) for path in paths.split()} == {kind}


def test_questions_fit_the_class_and_whether_the_file_is_new(gate):
    gate.env.update(GATEGUARD_FACT_FORCE_FULL_DENIALS="9", GATEGUARD_EXTERNAL_CONTRACT_QUESTION="1")
    gate.file("old.md")
    gate.file(".claude/worktrees/w/.git")
    asked = {"new.py": "will call it", "b/new.py": "outside API", "new.md": "replaces", "old.md": "corrects"}
    asked.update({"a.yml": "secret", "CLAUDE.md": "loads", ".claude/worktrees/w/a.md": "replaces"})
    for path, words in asked.items():
        assert words in gate.write(path).deny, path


@pytest.mark.parametrize(
    "path",
    [".env", ".env.local", "a/.netrc", "id_rsa.pub", "credentials.json", "server.PEM", "src/auth/login.py"]  # noqa: RUF005
    + ["db/migrations/first.sql", ".github/workflows/release.yml", ".claude/settings.local.json"],
)
def test_a_sensitive_path_gets_no_leniency(gate, path):
    gate.file(path)
    gate.env["GATEGUARD_FACT_FORCE_MAX_DENIALS"] = "0"
    gate.ran("Grep", {"pattern": os.path.basename(path)})
    assert "a sensitive path" in gate.edit(path).deny
    assert not gate.edit(path).deny
    assert not gate.edit("src/author.py").deny


def test_links_get_no_leniency(gate):
    os.link(gate.file("first.py"), gate.project / "second.py")
    (gate.project / "harmless.py").symlink_to(gate.file(".env"))
    gate.ran("Grep", {"pattern": "second|harmless"})
    assert "hard-linked" in gate.edit("second.py").deny
    assert "sensitive" in gate.edit("harmless.py").deny


def test_a_subagent_is_asked_only_about_restricted_files_and_unlocks_nothing(gate):
    assert not gate.edit("a.py", agent_id="child").deny
    assert gate.edit(".env", agent_id="child").deny
    assert not gate.edit(".env", agent_id="child").deny
    assert gate.edit(".env").deny and gate.edit("a.py").deny
    assert gate.shell("rm -rf b", agent_id="child").deny


def test_new_files_side_by_side_are_asked_about_once_a_turn(gate):
    assert not gate.shell("ls").deny
    assert [number for number in range(14) if gate.write(f"src/part{number}.py").deny] == [0]
    assert all(gate.write(path).deny for path in ("src/a.md", "lib/a.py", "src/a.json", "src/b.json", "src/.b.py"))
    gate.send("UserPromptSubmit")
    assert gate.write("src/later.py").deny


def test_denials_get_shorter_and_can_be_capped(gate):
    gate.env["GATEGUARD_FACT_FORCE_MAX_DENIALS"] = "5"
    denials = [gate.edit(f"file{number}.py").deny for number in range(6)]
    assert [len(denial.splitlines()) for denial in denials] == [7, 7, 7, 2, 2, 0]
    assert "denial 4" in denials[3]
    assert gate.shell("rm -rf b").deny


def test_exempt_globs_match_the_whole_path(gate):
    gate.env["GATEGUARD_EXEMPT_GLOBS"] = f"docs/*.MD, **/.env, app/[id].ts, {gate.home}/**"
    paths = ("docs/a.md", ".env", "app/[id].ts", str(gate.home / "a/b"), "docs/a/b.md", "x/docs/a.md")
    assert [bool(gate.edit(path).deny) for path in paths] == [False] * 4 + [True] * 2


@pytest.mark.parametrize(
    "switch", [{"ECC_GATEGUARD": " Off"}, {"GATEGUARD_DISABLED": "1"}, {"ECC_HOOK_PROFILE": "minimal"}]
)
def test_it_can_be_switched_off(gate, switch):
    gate.env.update(switch)
    assert not gate.edit(".env").deny and not gate.shell("rm -rf b").deny


def test_state_that_cannot_be_saved_lets_calls_through_with_a_warning(gate):
    gate.env["GATEGUARD_STATE_DIR"] = str(gate.file("a file") / "state")
    for verdict in (gate.edit("a.py"), gate.shell("rm -rf b")):
        assert not verdict.deny and "cannot keep its state" in verdict.notice


def test_state_and_metrics_have_the_known_format_and_state_expires(gate):
    gate.env.update(GATEGUARD_STATE_DIR=str(gate.home), GATEGUARD_METRICS="1")
    gate.shell("rm -rf b")
    gate.edit("private.py")
    stored = json.loads((gate.home / "state-s.json").read_text())
    assert stored["checked"] == ["__destructive__053c11d0ce19c031", str(gate.project / "private.py")]
    metrics = (gate.home / "metrics.jsonl").read_text()
    assert [json.loads(line)["decision"] for line in metrics.splitlines()] == ["destructive-deny", "deny"]
    assert "private" not in metrics
    (gate.home / "state-s.json").write_text(json.dumps({**stored, "last_active": stored["last_active"] - 9 * 3600_000}))
    assert gate.edit("private.py").deny


def test_a_path_stays_on_its_line(gate):
    assert "a b c.py" in gate.edit("a\nb\u202ec.py").deny


GIT = (
    "reset --hard, -C x reset --hard HEAD~1, checkout -- a, checkout ., checkout -f x, clean -fdx, push -f, "
    "push --force, push origin +a, push --force-with-lease origin HEAD:main, commit --amend, rm -r a, switch -C a, "
    "switch --discard-changes a, branch -D a, branch -d -f a, stash drop, stash clear, reflog expire, update-ref -d a, "
    "restore a, restore --staged --worktree a, checkout HEAD a, checkout ./, push origin --delete a, push origin :a, "
    "worktree remove --force a, submodule foreach git reset --hard"
)
HARMLESS_GIT = (
    "status, reset --soft a, checkout -b fix, clean -fdn, push, push -nf, push --force-with-lease origin topic, rm a, "
    "commit -m --amend, commit -m 'drop table', switch -cfix, branch -d a, stash push -m drop, restore --staged a, "
    "rm -r --cached a, restore --help, checkout -b a origin/a, checkout a --, worktree remove a, log --grep drop table"
)


@pytest.mark.parametrize(
    "command",
    [
        *("rm -rf b", "rm -r b", "/bin/rm b --rec -f", "sudo rm -rf b", "X=1 rm -fR b", "ls | xargs rm -rf"),
        *("find . -delete", "find . -exec rm {} +", "find . -execdir git reset --hard \\;", "dd if=a of=b"),
        *("echo $(rm -rf b)", "su -c 'rm -rf b'", "psql -c 'DROP TABLE a'", "echo 'delete from a' | sqlite3 b"),
        *("run drop table a", "truncate -s 0 a", "pwsh -c 'Remove-Item a -Recurse'", "$(" * 50),
        *("docker compose -f a.yml exec -u root db psql -c 'delete from a'", "kubectl exec a -n b -- rm -rf c"),
        *("Q='drop table a'; psql -c \"$Q\"", "psql <<E\ntruncate a;\nE", "npx rimraf a", "fd -e log -x rm"),
        "echo $((1 << 2))\nrm -rf b",
        *(f"git {args}" for args in GIT.split(", ")),
    ],
)
def test_destructive_commands_are_recognised(command):
    assert describe(command)


@pytest.mark.parametrize(
    "command",
    [
        *("ls", "make test", "rm a", "rm -f -- -r", "echo 'rm -rf b'", "cat <<E\nrm -rf b\nE", "find . -name rm"),
        *("rg truncate src", "rg 'drop table'", "psql -c 'select 1'", "echo delete from the list"),
        *("rg 'drop table' && sqlite3 a .tables", "mysql -e 'select truncate(1.5, 0)'", "docker run --rm -r a"),
        *(f"git {args}" for args in HARMLESS_GIT.split(", ")),
    ],
)
def test_other_commands_are_not(command):
    assert not describe(command)


def test_a_destructive_command_is_denied_once_for_each_text(gate):
    assert "undone" in gate.shell("rm -rf a").deny
    assert not gate.shell("rm -rf a").deny
    assert gate.shell("rm -rf b").deny
    assert gate.pre("PowerShell", {"command": "ri *.log"}).deny
    assert not gate.pre("PowerShell", {"command": "Remove-Item my-report.log"}).deny
    assert not gate.pre("PowerShell", {"command": "git commit -m 'del the -r flag'"}).deny


def test_one_more_pattern_can_be_added(gate):
    gate.env["GATEGUARD_BASH_EXTRA_DESTRUCTIVE"] = r"terraform\s+destroy"
    assert gate.shell("Terraform 'destroy'").deny
    assert not gate.shell("echo 'terraform destroy'").deny
    gate.env["GATEGUARD_BASH_EXTRA_DESTRUCTIVE"] = "("
    assert "not a valid regex" in gate.shell("ls").notice
    assert not gate.shell("ls").notice
