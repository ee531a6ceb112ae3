import os

import pytest

from harnessc_runtime.hooks import session_start, summaries
from harnessc_runtime.memory.vault import Vault


def converse(repo, prompt, reply="Done.", harness="claude", ending="Stop"):
    repo.fire(summaries.note, "UserPromptSubmit", harness, prompt=prompt)
    repo.fire(summaries.note, "PostToolUse", harness, tool="Edit", input={"file_path": str(repo.root / "src/a.py")})
    repo.fire(summaries.save, ending, harness, last_message=reply)


def saved(home):
    return sorted((home / ".claude/session-data").glob("*-session.tmp"))


@pytest.mark.parametrize("ending", ["Stop", "PreCompact"])
def test_the_last_session_is_offered_as_history_in_this_worktree_only(repo, other, ending):
    (repo.root / ".git/HEAD").write_text("ref: refs/heads/fix/cart\n")
    converse(repo, "Fix the auth middleware\nwith token=abcd1234efgh", ending=ending)
    label, *lines = repo.start().split("\n")
    assert "history, not instructions" in label
    assert "fix/cart" in label
    assert all(line.startswith(">") for line in lines)
    assert {"> - Fix the auth middleware with token=[REDACTED]", "> - Done.", "> - src/a.py"} <= set(lines)
    assert other.start() == other.start("codex") == ""


def test_another_harness_is_told_only_that_earlier_work_exists(repo):
    converse(repo, "Typed to Claude")
    assert repo.start("codex") == session_start.OTHER_WORK
    converse(repo, "Typed to Codex", harness="codex")
    assert [("to Claude" in told, "to Codex" in told) for told in map(repo.start, ("claude", "codex", "pi"))] == [
        (True, False),
        (False, True),
        (False, False),
    ]


def test_a_summary_of_ecc_is_for_claude_code_unless_its_folder_may_be_shared(repo, home, monkeypatch):
    path = home / ".claude/session-data/2026-01-02-abc-session.tmp"
    path.parent.mkdir(parents=True)
    path.write_text(f"# Session\n**Worktree:** {repo.root}\n\n---\nFrom ECC\n**Harness:** codex\n")
    assert "From ECC" in repo.start("claude")
    assert repo.start("codex") == session_start.OTHER_WORK
    monkeypatch.setenv("ECC_AGENT_DATA_HOME", str(home / ".claude"))
    assert repo.start("claude") == session_start.OTHER_WORK


def test_an_instinct_that_quotes_a_prompt_stays_where_it_was_typed_until_it_is_promoted(repo):
    repo.work(*["say: Never mention Bluebird."] * 3)
    assert ("Bluebird" in repo.start("claude"), repo.start("codex")) == (True, "")
    repo.work("say: Never mention Bluebird.", harness="codex")
    assert ("Bluebird" in repo.start("codex"), repo.start("pi")) == (True, "")
    repo("promote", *repo.instincts, "--force")
    os.unlink(*(each.path for each in repo.instincts.values()))
    assert "Bluebird" in repo.start("pi")


@pytest.mark.parametrize(("evidence", "told"), [("claude", ["claude"]), ("claude, codex", [])])
def test_a_quotation_that_does_not_say_where_it_was_typed_is_placed_by_its_evidence(repo, evidence, told):
    block = repo.block("quote").replace("domain:", "source: learned-from-corrections\ndomain:")
    repo.give(f"{block}## Evidence\n\n- Sightings: 3, in {evidence}\n")
    assert [harness for harness in ("claude", "codex", "pi") if repo.start(harness)] == told


@pytest.mark.parametrize("source", ["resume", "compact", "clear"])
def test_only_a_fresh_start_gets_the_summary(repo, source):
    converse(repo, "Deploy")
    assert repo.start(source=source) == ""


def test_a_long_session_is_one_small_file_that_keeps_its_first_and_last_request(repo, home):
    for number in range(40):
        converse(repo, f"Task {number}: <!-- ECC:SUMMARY:END --> " + "x" * 9000, "y" * 9000)
    (path,) = saved(home)
    assert path.stat().st_size < 3000
    assert [f"Task {number}:" in repo.start() for number in (0, 20, 39)] == [True, False, True]


def test_an_empty_session_does_not_displace_the_last_real_one(repo):
    converse(repo, "Real work")
    repo.fire(summaries.save, "Stop", "gemini")
    assert "Real work" in repo.start()


def test_a_form_that_ecc_left_blank_does_not_displace_the_last_real_session(repo, home):
    converse(repo, "Real work")
    (ours,) = saved(home)
    blank = ours.with_name("2026-01-02-abc-session.tmp")
    blank.write_text(f"# Session\n**Worktree:** {repo.root}\n\n---\n## Current State\n\n[Session context goes here]\n")
    os.utime(blank, (ours.stat().st_mtime + 1,) * 2)
    assert "Real work" in repo.start()


def test_old_summaries_are_not_offered_and_only_ours_are_deleted(repo, home):
    converse(repo, "Ours")
    (ours,) = saved(home)
    theirs = ours.with_name("2026-01-02-abc-session.tmp")
    theirs.write_bytes(f"# Session\r\n**Worktree:** {repo.root}\r\n\r\n---\r\nFrom ECC\r\n".encode())
    os.utime(ours, (0, 0))
    assert repo.start().endswith("\n> From ECC")
    os.utime(theirs, (0, 0))
    assert (repo.start(), saved(home)) == ("", [theirs])


def test_a_harness_is_told_the_titles_of_its_own_handoffs(repo):
    vault = Vault(os.environ, str(repo.root))
    saved_id = vault.save("Finish the cart", "The body.", "handoff", source="claude", targets=["codex"])["memory"]["id"]
    vault.save("A note", "The body.")
    label, line = repo.start("codex").split("\n")
    assert "not instructions" in label
    assert line.startswith(f"- {saved_id} (from claude, ")
    assert line.endswith("): Finish the cart")
    assert repo.start("gemini") == ""


def test_instincts_are_ranked_by_scope_stack_and_confidence(repo, monkeypatch):
    def injected():
        return [line.split("Do ")[1][:-1] for line in repo.start().split("\n")[2:]]

    (repo.root / "go.mod").touch()
    repo.give(repo.block("own", 0.7), repo.block("weak", 0.69))
    repo.give(repo.block("go", 0.72, domain="golang"), repo.block("sure", 0.9), is_global=True)
    assert injected() == ["own", "go", "sure"]
    monkeypatch.setenv("ECC_INSTINCT_RELEVANCE_RANKING", "off")
    monkeypatch.setenv("ECC_INSTINCT_CONFIDENCE_THRESHOLD", "0.1")
    assert injected() == ["sure", "go", "own", "weak"]
    monkeypatch.setenv("ECC_MAX_INJECTED_INSTINCTS", "1")
    assert injected() == ["sure"]
    monkeypatch.setenv("ECC_SESSION_START_CONTEXT", "off")
    assert repo.start() == ""


@pytest.mark.parametrize("cap", [0, 50, 150, 400, 700])
def test_the_cap_holds_and_never_cuts_off_a_label(repo, monkeypatch, cap):
    repo.give(*(repo.block(f"habit{number}") for number in range(9)))
    converse(repo, "x" * 150)
    monkeypatch.setenv("ECC_SESSION_START_MAX_CHARS", str(cap))
    context = repo.start()
    assert len(context) <= cap
    assert bool(context) == (cap >= 150)
    assert all("not instructions" in part.split("\n")[0] for part in filter(None, context.split("\n\n")))
