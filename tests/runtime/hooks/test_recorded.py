"""What all the hooks of the core pack leave behind together."""

import json
from pathlib import Path

import pytest

from harnessc_runtime import recorded
from harnessc_runtime.instincts import identity
from harnessc_runtime.lib import crashes, state
from harnessc_runtime.lib.call import Call
from harnessc_runtime.memory.vault import Vault

TOKEN = "ghp_" + "a1" * 18


def stored(session):
    return "\n".join(path.read_text() for path in session.home.rglob("*") if path.is_file())


def work(session, word, /, **fields):
    session.send("UserPromptSubmit", prompt=f"Never {word}.", **fields)
    session.ran("Bash", {"command": f"ls {word}"}, **fields)
    session.send("Stop", last_message=word, **fields)
    session.send("SessionEnd", source=word, **fields)


@pytest.mark.parametrize(
    ("command", "secret"),
    [
        (f"true\n{TOKEN}", TOKEN),
        ("DB_PASSWORD=hunter2 make", "hunter2"),
        ('API_TOKEN="hunter2 x" make', "hunter2"),
        ("psql postgres://app:hunter2@db/shop", "hunter2"),
        ("curl -u app:hunter2 localhost", "hunter2"),
        ("mysql -u root -phunter2 shop", "hunter2"),
        ("docker login -u app -p hunter2", "hunter2"),
    ],
    ids=["token", "variable", "quoted", "url", "curl", "mysql", "docker-login"],
)
def test_a_credential_reaches_no_file(session, command, secret):
    session.using("", GATEGUARD_METRICS="1")
    session.send("UserPromptSubmit", prompt=f"Always run {command}")
    for _ in range(2):
        session.ran("Bash", {"command": command}, "PostToolUseFailure", output=command)
    session.shell(f"{command}; rm -rf build")
    session.send("Stop", last_message=f"I ran {command}")
    crashes.log(Call(session.env, ""), "Stop", ValueError(command))
    assert "[REDACTED]" in stored(session)
    assert secret not in stored(session)


def test_guards_still_work_on_names_and_rules_that_look_like_secrets(session):
    rule = "---\nname: a\nevent: bash\naction: block\npattern: DB_PASSWORD=\\w+\n---\nNo.\n"
    session.file(".claude/hookify.a.local.md", rule)
    session.using("hookify", "edit-write:gateguard")
    assert all(session.shell("DB_PASSWORD=x make").deny for _ in range(2))
    path = str(session.file("sk-learn-model-selection.py"))
    assert [bool(session.edit(path).deny) for _ in range(2)] == [True, False]


def test_a_second_delivery_gets_the_whole_rewrite_though_it_is_not_stored(session):
    session.using("auto-tmux", PATH=str(session.file("../bin/tmux", "#!/bin/sh\n", 0o755).parent))
    event = session.event("PreToolUse", tool="Bash", input={"command": f"T={TOKEN} npm run dev"}, call_id="c")
    assert all(TOKEN in session.deliver([event], root).rewrite["command"] for root in ("one", "twin"))
    assert TOKEN not in stored(session)


@pytest.mark.parametrize("variable", ["CURSOR_PROJECT_DIR", "COPILOT_PROJECT_DIR"])
def test_a_harness_that_runs_claude_codes_hooks_is_not_given_its_summary(session, variable):
    session.using("").manifest["harness"] = "claude"
    work(session, "bluebird")
    assert "bluebird" in session.send("SessionStart", session="own").context
    told = session.using("", **{variable: str(session.project)}).send("SessionStart", session="guest").context
    assert told and "bluebird" not in told


def test_the_switch_stops_every_recorder_and_no_guard(session):
    session.using("", **dict([recorded.SWITCH.split("=")]))
    work(session, "bluebird")
    assert session.shell("git commit --no-verify").deny
    assert {each.what for each in recorded.remains(session.env, None)} == {"working notes of sessions"}
    assert "Never bluebird" not in stored(session)
    assert recorded.is_recording(["hookify", "observe"]) and not recorded.is_recording(["hookify", "session-start"])


@pytest.mark.parametrize("profile", ["minimal", "standard"])
def test_a_purge_takes_one_projects_records_or_all_and_nothing_of_the_user_or_ecc(session, tmp_path, profile):
    shop, blog = str(session.project), tmp_path / "blog"
    blog.mkdir()
    work(session.using("", ECC_HOOK_PROFILE=profile), "bluebird")
    work(session.using("", CLAUDE_PROJECT_DIR=str(blog)), "redwing", session="other id", cwd=str(blog))
    folder = Path(identity.identify(shop, session.env).folder)
    theirs = {
        folder / "instincts/personal/mine.md": "Mine.\n",
        folder / "observations.jsonl": json.dumps({"event": "tool_complete", "session": "s", "output": "x"}) + "\n",
        session.home / ".claude/session-data/2026-01-02-abc-session.tmp": f"**Worktree:** {shop}\n\n---\nECC\n",
        session.home / ".claude/metrics/session-ends.jsonl": '{"session_id": "s"}\n',
    }
    for path, text in theirs.items():
        state.make_folder(str(path.parent))
        with path.open("a") as file:
            file.write(text)
    Vault(session.env, shop).save("A note", "The body.")
    users = [each for each in recorded.remains(session.env, shop) if not each.is_recorded]
    assert [each.what for each in users] == ["instincts", "memories"]
    assert "session summaries" in {each.what for each in recorded.remains(session.env, shop)}

    assert recorded.purge(session.env, shop)
    assert ("bluebird" in stored(session), "redwing" in stored(session)) == (False, True)
    assert recorded.remains(session.env, shop) == users
    assert recorded.purge(session.env, None)
    assert "redwing" not in stored(session)
    assert {path: path.read_text() for path in theirs} == theirs
    assert recorded.purge(session.env, None) == []


@pytest.mark.parametrize(
    "command", ["cat > a <<E\nPRIVATE\nE\nrm -rf b", "echo PRIVATE > ruff.toml", "sed -i s/a/PRIVATE/ a"]
)
def test_no_hook_stores_the_text_of_a_file(session, command):
    session.using("", ECC_HOOK_PROFILE="strict").file("ruff.toml")
    for _ in range(3):
        session.ran("Bash", {"command": command}, output="PRIVATE")
        session.ran("Write", {"file_path": "a.js", "content": "console.log('PRIVATE')"}, output="PRIVATE")
    assert "a.js" in stored(session)
    assert "PRIVATE" not in stored(session)
