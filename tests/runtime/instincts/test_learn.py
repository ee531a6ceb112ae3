import json
import random
import time

import pytest

from harnessc_runtime.hooks import learning
from harnessc_runtime.instincts import corrections, history, learn, shell_habits
from harnessc_runtime.instincts.habit import chance

FIX = ("! npm test", "cat package.json", "pnpm test")
FIX_ID = "run-pnpm-test-instead-of-npm-test"
COMMIT = ("edit", "ruff check src/a.py", "git status", "git add -A && git commit -m 'Fix it'")
WEEK = 7 * 24 * 3600


def ecc_lines(script):
    """As ECC writes them: no call id, no outcome, and a shell's output as JSON text."""
    for line in script:
        tool = "Edit" if line == "edit" else "Bash"
        shared = {"timestamp": "2026-01-02T03:04:05Z", "tool": tool, "session": "s"}
        output = {"stdout": "", "stderr": "sh: command not found" if line[0] == "!" else ""}
        yield json.dumps({**shared, "event": "tool_start", "input": json.dumps({"command": line.lstrip("! ")})})
        yield json.dumps({**shared, "event": "tool_complete", "output": json.dumps(output)})


def found_in(script):
    return [habit.action for habit in shell_habits.habits(history.steps(ecc_lines(script))) if habit.is_established]


def test_two_harnesses_teach_what_a_third_is_given_and_another_project_is_not(repo, other):
    repo.work(*FIX * 3, harness="claude")
    assert repo.start("pi") == ""
    repo.work(*FIX * 3, harness="codex")
    assert "- [project 70%] Run `pnpm test` instead of `npm test`, which fails here." in repo.start("pi")
    assert "Sightings: 6, in claude, codex" in repo.instincts[FIX_ID].body
    assert other.start("pi") == ""
    assert "pnpm" not in other("status")


@pytest.mark.parametrize(
    ("script", "action"),
    [
        (FIX * 3, "Run `pnpm test` instead of `npm test`, which fails here."),
        (
            [line for n in "abc" for line in (f"! python {n}.py", f"cd . && python3 {n}.py | tail")],
            "Run `python3` instead of `python`, which fails here.",
        ),
        (("! npm ci", "npm ci --force") * 3, "Run `npm ci --force` instead of `npm ci`, which fails here."),
        (("! python -c 1", "python3 -c 1") * 3, "Run `python3` instead of `python`, which fails here."),
        (("sed -i s/a/b/ f && make", "echo x >/tmp/m; git commit -n") * 3, "Run `make` before each commit."),
        (COMMIT * 3, "Run `ruff check` before each commit."),
        (("edit", "make lint && git -C . commit -am x", "git commit -am x") * 3, "Run `make lint` before each commit."),
        ([f"rg word{n} | grep x" for n in range(7)], "Use `rg`, not `grep`, when searching the text of files."),
    ],
)
def test_a_pattern_is_found(script, action):
    assert found_in(script) == [action]


@pytest.mark.parametrize(
    "script",
    [
        FIX * 2,
        ("! pytest", "edit", "pytest", "ruff check") * 8,
        ("! pytest", "ls") * 8,
        ("! pytest", "make", "pytest", "make") * 8,
        ("! make && pytest", "tox") * 8,
        ("ruff check", "edit", "git commit -m x") * 8,
        (*COMMIT, "edit", "git commit -m x") * 8,
        [line for n in range(8) for line in (f"rg word{n}", f"grep -r word{n}")],
        ["rg word"] * 8,
        ("! pytest", "sed -i.bak s/a/b/ x.py") * 8,
        ("! pytest", "cat > x.py <<END\nx\nEND", "ruff check") * 8,
        ("! pytest", "python - <<END\nx\nEND") * 8,
        ("! pytest", "git stash") * 8,
        ("ruff check", "perl -pi -e s/a/b/ x.py", "git commit -am x") * 8,
        ("edit", "node -e 1", "git commit -am x") * 8,
    ],
)
def test_a_near_miss_is_not_a_pattern(script):
    assert found_in(script) == []


@pytest.mark.parametrize(
    ("failed", "forced"),
    [
        ("git push", "git push --force"),
        ("git push", "git push --force-with-lease"),
        ("git pull", "git reset --hard origin/main"),
        ("git commit -m x", "git commit --no-verify -m x"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("psql", "DB_PASS=abc psql"),
    ],
)
def test_forcing_a_way_through_is_never_taught(failed, forced):
    assert found_in((f"! {failed}", forced) * 8) == []


def test_shuffled_noise_yields_nothing():
    noise = ["make", "! make", "pytest", "! pytest", "cargo build", "go vet", "ls", "edit", "rg a", "grep b c"]
    for seed in range(30):
        script = [*FIX * 8, *COMMIT * 8, *noise * 8]
        assert len(found_in(script)) >= 2
        random.Random(seed).shuffle(script)
        assert found_in(script) == []


def test_the_odds_are_hypergeometric():
    assert chance(6, 3, 3, 3) == pytest.approx(1 / 20)
    assert chance(12, 6, 6, 5) == pytest.approx(37 / 924)


def test_a_correction_counts_however_it_is_worded_and_can_be_taken_back(repo):
    repo.work("say: No, use tabs, not spaces.", "say: Don\u2019t use spaces; use tabs")
    assert repo.start() == ""
    repo.work("say: I told you to use tabs instead of spaces!")
    assert '70%] The user has said repeatedly: "I told you to use tabs instead of spaces!"' in repo.start()
    repo.work(*["say: Use spaces, not tabs."] * 3)
    assert repo.start().endswith('instincts:\n- [project 70%] The user has said repeatedly: "Use spaces, not tabs."')


@pytest.mark.parametrize("prompt", ["Don't do that.", "Never mind", "Don't we have tests?", "Note the cache", "no"])
def test_an_ordinary_prompt_is_no_correction(prompt):
    assert corrections.sentence_of(prompt) == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "Nope, still broken.",
        "No, that's not what I meant",
        "no, it doesn't work",
        "No, go ahead",
        "No, the other one",
        "Don't commit yet",
        "Never mind, I fixed it",
        "no-verify is blocked here",
    ],
)
def test_a_remark_about_the_moment_is_no_correction(prompt):
    assert corrections.sentence_of(prompt) == ""


@pytest.mark.parametrize("prompt", ["Don't forget to run tests", "No, still red, run tests", "No - I meant run tests"])
def test_only_what_is_asked_for_gives_a_correction_its_meaning(prompt):
    assert corrections.meaning(corrections.sentence_of(prompt)) == {("run", True), ("tests", True)}


def test_an_instinct_that_is_set_to_zero_stays_dropped(repo):
    repo.work(*FIX * 6)
    repo("learn")
    path = repo.folder / f"instincts/personal/{FIX_ID}.md"
    path.write_text(path.read_text().replace("confidence: 0.7", "confidence: 0"))
    repo.work(*FIX * 6)
    assert (repo.start(), list(repo.instincts)) == ("", [FIX_ID])


def test_learning_twice_counts_nothing_twice(repo):
    repo.work(*FIX * 4)
    assert "Dry run" in repo("learn", "--dry-run")
    assert repo.instincts == {}
    assert "new" in repo("learn")
    before = str(repo.instincts[FIX_ID])
    assert repo("learn") == "Nothing new to learn.\n"
    assert str(repo.instincts[FIX_ID]) == before
    assert (repo.instincts[FIX_ID].header["sightings"], repo.instincts[FIX_ID].confidence) == ("4", 0.55)


def test_confidence_follows_sightings_contradictions_and_age(repo):
    def after(*script, weeks=0):
        repo.work(*script)
        learn.learn(repo.project, time.time() + weeks * WEEK)
        return repo.instincts[FIX_ID].confidence

    assert [after(*FIX * 3), after(*FIX * 3), after(*FIX * 20), after("npm test")] == [0.5, 0.7, 0.9, 0.8]
    (repo.folder / "observations.jsonl").unlink()
    assert [after(weeks=5), after(weeks=5), after(weeks=500)] == [0.7, 0.7, 0.3]


def test_what_the_user_wrote_is_kept(repo):
    repo.work(*FIX * 3, *COMMIT * 3)
    theirs = repo.give(repo.block("run-ruff-check-before-commit", 0.1))
    repo("learn")
    path = repo.folder / f"instincts/personal/{FIX_ID}.md"
    path.write_text(path.read_text().replace("Run `pnpm test`", "Prefer `pnpm t`") + "\n## Why\nThe lock file.\n")
    repo.work(*FIX)
    repo("learn")
    assert repo.instincts[FIX_ID].action.startswith("Prefer `pnpm t`")
    assert "Sightings: 4" in path.read_text()
    assert path.read_text().endswith("\n\n## Why\nThe lock file.\n")
    assert theirs.read_text() == repo.block("run-ruff-check-before-commit", 0.1)


def test_foreign_lines_are_passed_over():
    lines = [
        b"\xff",
        b"[1]",
        b"[" * 5000,
        b'{"event": "tool_start"}',
        b'{"event": "parse_error"}',
        *ecc_lines(["make"]),
    ]
    assert [(step.command, step.failed) for step in history.steps(lines)] == [("make", False)]


def test_a_long_history_is_learned_from_in_the_background(repo, monkeypatch):
    monkeypatch.setattr(learning, "INLINE_BYTES", 10)
    monkeypatch.setattr(learn, "learn", None)
    repo.work(*FIX * 3)
    repo.start()
    deadline = time.monotonic() + 60
    while not repo.instincts and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(repo.instincts) == [FIX_ID]
