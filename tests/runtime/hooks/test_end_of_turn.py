import json
import sys

import pytest

RECORDER = '#!/bin/sh\necho "${0##*/} $* $GOPROXY" >> "$CLAUDE_PROJECT_DIR/ran"\n'


def edited(session, name, text="x\n"):
    session.file(name, text)
    return session.ran("Write", {"file_path": name, "content": text})


def stop(session, **fields):
    return session.send("Stop", **fields)


def log(session, name):
    return [json.loads(line) for line in (session.home / ".claude" / name).read_text().splitlines()]


@pytest.mark.parametrize(
    ("source", "configs", "folder", "expected"),
    [
        ("a.py", {"pyproject.toml": "[tool.ruff]\n[tool.mypy]"}, ".venv/bin", ["ruff format", "mypy --no-pretty"]),
        ("a.py", {"pyproject.toml": "[project]"}, ".venv/bin", []),
        ("a.ts", {".prettierrc": "", "tsconfig.json": ""}, "node_modules/.bin", ["prettier --write", "tsc --noEmit"]),
        ("a.js", {"biome.json": ""}, "node_modules/.bin", ["biome format"]),
        ("a.ts", {".prettierrc": "", "tsconfig.json": ""}, "elsewhere", []),
        ("a.go", {"go.mod": ""}, "bin", ["gofmt -w", "go vet ./... off"]),
        ("a.rs", {"Cargo.toml": 'edition = "2021"'}, "bin", ["rustfmt --edition 2021 --config skip_ch", "cargo"]),
    ],
)
def test_the_tools_that_a_project_configures_and_has_run_once_at_stop(session, source, configs, folder, expected):
    session.using("accumulator", "format-typecheck", PATH=str(session.project / "bin"))
    for tool in ("ruff", "mypy", "prettier", "biome", "tsc", "gofmt", "go", "rustfmt", "cargo"):
        session.file(f"{folder}/{tool}", RECORDER, 0o755)
    for name, text in configs.items():
        session.file(name, text)
    ran = session.file("ran", "")
    edited(session, f"src/{source}")
    edited(session, f"src/second-{source}")
    assert ran.read_text() == ""
    assert not stop(session).deny and not stop(session).deny
    lines = ran.read_text().splitlines()
    assert len(lines) == len(expected)
    assert all(map(str.startswith, lines, expected))
    assert not lines or f"src/second-{source}" in lines[0]


def test_an_error_is_found_under_its_path_in_a_workspace(session):
    cargo = session.file("bin/cargo", "#!/bin/sh\necho 'crates/m/src/a.rs:3:1: error[E0308]'; exit 101", 0o755)
    session.using("accumulator", "format-typecheck", PATH=str(cargo.parent)).file("rust/crates/m/Cargo.toml")
    edited(session, "rust/crates/m/src/a.rs")
    assert "E0308" in stop(session).deny


def test_type_errors_in_edited_files_go_to_the_model_but_never_twice_in_a_row(session):
    session.using("accumulator", "format-typecheck").file("tsconfig.json")
    session.file(
        "node_modules/.bin/tsc", "#!/bin/sh\necho 'a.ts(1,1): mine'; echo 'old/a.ts(1,1): theirs'; exit 2", 0o755
    )
    edited(session, "a.ts")
    denial = stop(session).deny
    assert "mine" in denial and "theirs" not in denial
    edited(session, "a.ts")
    again = stop(session)
    assert not again.deny and "mine" in again.notice


def test_a_note_beside_another_files_error_does_not_hold_the_model_back(session):
    session.using("accumulator", "format-typecheck").file("mypy.ini")
    session.file(".venv/bin/mypy", "#!/bin/sh\necho 'a.py:1: note: fine'; echo 'b.py:1: error: old'; exit 1", 0o755)
    edited(session, "a.py")
    verdict = stop(session)
    assert (verdict.deny, verdict.notice) == ("", "mypy failed: b.py:1: error: old")


def test_debugging_statements_are_named_when_added_and_while_they_remain(session):
    session.using("accumulator", "console")
    assert "a.js" in edited(session, "a.js", "1\nconsole.log(1)\n").context
    assert edited(session, "b.py", "breakpoint()\n").context
    assert not edited(session, "b.py", "print(1)  \n# breakpoint()\n").context
    assert not edited(session, "a.test.js", "console.log(1)\n").context
    assert stop(session).notice == "Debugging statements remain at a.js:2."
    assert not stop(session).notice


def test_token_use_counts_each_reply_once(session):
    reply = {"message": {"id": "m1", "model": "big", "usage": {"input_tokens": 5, "output_tokens": 2}}}
    other = {"message": {"model": "small", "usage": {"input": 1, "cacheRead": 7}}}
    transcript = session.file("t.jsonl", "\n".join([*map(json.dumps, (reply, reply, other, ["usage"])), '{"usage"']))
    stop(session.using("cost-tracker"), transcript=str(transcript))
    (row,) = log(session, "metrics/costs.jsonl")
    assert (row["input_tokens"], row["output_tokens"], row["cache_read_tokens"], row["model"]) == (6, 2, 7, "small")


def test_skill_runs_and_the_end_of_a_session_are_logged(session):
    session.using("skill:track", "end:marker")
    session.ran("Skill", {"skill": "plan", "args": "private"})
    session.ran("Skill", {"skill": "gone"}, "PostToolUseFailure")
    session.send("SessionEnd", source="exit")
    runs = log(session, "state/skill-runs.jsonl")
    assert [(run["skill_id"], run["outcome"]) for run in runs] == [("plan", "success"), ("gone", "failure")]
    assert "private" not in str(runs)
    assert [row["reason"] for row in log(session, "metrics/session-ends.jsonl")] == ["exit"]


def test_a_notification_carries_the_answer_as_text(session):
    name = "osascript" if sys.platform == "darwin" else "notify-send"
    program = session.file(f"bin/{name}", '#!/bin/sh\nprintf "%s\\n" "$@" > shown\n', 0o755)
    stop(session.using("desktop-notify", PATH=str(program.parent), DISPLAY=":9"), last_message='-u "$(x)"\nmore')
    assert (session.project / "shown").read_text().splitlines()[-3:] == ["--", "acme: my project", '-u "$(x)"']
