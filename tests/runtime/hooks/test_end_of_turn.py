import json
import os
import shutil
import subprocess
import sys

import pytest

RECORDER = '#!/bin/sh\necho "${0##*/} $* $GOPROXY" >> "$CLAUDE_PROJECT_DIR/ran"\n'


def edited(session, name, text="x\n"):
    session.file(name, text)
    return session.ran("Write", {"file_path": name, "content": text})


def strict(session):
    session.git("init")
    path = f"{session.project / 'bin'}:{session.home / 'bin'}:{os.path.dirname(shutil.which('git'))}"
    return session.using("accumulator", "format-typecheck", ECC_HOOK_PROFILE="strict", PATH=path)


def stop(session, **fields):
    return session.send("Stop", **fields)


def log(session, name):
    return [json.loads(line) for line in (session.home / ".claude" / name).read_text().splitlines()]


@pytest.mark.parametrize(
    ("source", "configs", "folder", "expected"),
    [
        (
            "a.py",
            {"pyproject.toml": "[tool.ruff.format]\n[tool.mypy]"},
            ".venv/bin",
            ["ruff format", "mypy --no-pretty"],
        ),
        ("a.py", {"pyproject.toml": "[project]"}, ".venv/bin", []),
        ("a.ts", {".prettierrc": "", "tsconfig.json": ""}, "node_modules/.bin", ["prettier --write", "tsc --noEmit"]),
        ("a.js", {"biome.json": '{"formatter": {}}'}, "node_modules/.bin", ["biome format"]),
        ("a.ts", {".prettierrc": "", "tsconfig.json": ""}, "elsewhere", []),
        ("a.py", {"pyproject.toml": "[tool.ruff]\n[tool.ruff.lint]\n# [tool.black]"}, ".venv/bin", []),
        ("a.py", {"ruff.toml": "[lint]"}, ".venv/bin", []),
        ("a.py", {"ruff.toml": "\ufeff[format]\r\n"}, ".venv/bin", ["ruff format"]),
        ("a.py", {".pre-commit-config.yaml": "hooks:\n  - id: ruff-format\n"}, ".venv/bin", ["ruff format"]),
        ("a.js", {"package.json": '{"devDependencies": {"prettier": "3"}}'}, "node_modules/.bin", []),
        ("a.js", {"package.json": '{"prettier": {}}'}, "node_modules/.bin", ["prettier --write"]),
        ("a.js", {"biome.json": '{"formatter": {"enabled": false}}'}, "node_modules/.bin", []),
        ("a.rs", {"Cargo.toml": ""}, "bin", ["cargo check"]),
        ("a.go", {"go.mod": ""}, "bin", ["gofmt -w", "go vet ./... off"]),
        (
            "a.rs",
            {"Cargo.toml": 'edition = "2021"', "rustfmt.toml": ""},
            "bin",
            ["rustfmt --edition 2021 --config skip_ch", "cargo"],
        ),
    ],
)
def test_the_tools_that_a_project_configures_and_has_run_once_at_stop(session, source, configs, folder, expected):
    strict(session)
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
    assert not lines or expected == ["cargo check"] or f"src/second-{source}" in lines[0]


def test_formatting_is_only_in_the_strict_profile_and_names_each_file_that_it_rewrote(session):
    strict(session).file("ruff.toml", "[format]")
    session.file(".venv/bin/ruff", "#!/bin/sh\necho tidy > a.py", 0o755)
    for profile, notice, text in (("standard", "", "x\n"), ("strict", "Reformatted a.py.", "tidy\n")):
        session.env["ECC_HOOK_PROFILE"] = profile
        edited(session, "a.py")
        edited(session, "b.py")
        assert (stop(session).notice, (session.project / "a.py").read_text()) == (notice, text)


@pytest.mark.parametrize(
    ("program", "link", "tracked"),
    [
        (".venv/bin/ruff", None, ".venv"),
        ("bin/ruff", None, "bin"),
        ("tools/x", ("node_modules/.bin/ruff", "tools/x"), "tools"),
        ("../x", (".venv/bin/ruff", "../x"), ".venv"),
        ("../env/bin/ruff", (".venv", "../env"), ".venv"),
        ("tools/x", ("../home/bin/ruff", "tools/x"), "tools"),
        (".venv/bin/ruff", None, None),
    ],
)
def test_a_program_that_may_have_come_with_the_project_is_not_run(session, program, link, tracked):
    strict(session).file("ruff.toml", "[format]")
    session.file(program, RECORDER, 0o755)
    if link:
        (session.project / link[0]).parent.mkdir(parents=True, exist_ok=True)
        (session.project / link[0]).symlink_to(session.project / link[1])
    if tracked:
        session.git("add", tracked)
    else:
        shutil.rmtree(session.project / ".git")
    edited(session, "a.py")
    assert stop(session).notice.startswith("ruff was not run: ")
    assert not (session.project / "ran").exists()


def test_the_users_own_copy_runs_instead_and_does_not_find_its_interpreter_in_the_project(session):
    strict(session).file("ruff.toml", "[format]")
    for name in (".venv/bin/ruff", "bin/node", "bin/git"):
        session.file(name, RECORDER, 0o755)
    subprocess.run([shutil.which("git"), "add", "."], cwd=session.project, env=session.env, check=True)
    session.file("../home/bin/node", "#!/bin/sh\necho tidy > a.py", 0o755)
    session.file("../home/bin/ruff", "#!/usr/bin/env node\n", 0o755)
    edited(session, "a.py")
    assert stop(session).notice == "Reformatted a.py."
    assert not (session.project / "ran").exists()


@pytest.mark.parametrize(
    ("tool", "source", "files", "runs"),
    [
        ("prettier", "a.js", {"prettier.config.mjs": ""}, False),
        ("prettier", "a.js", {".prettierrc": '{"plugins": ["./own"]}'}, False),
        ("prettier", "a.js", {".prettierrc": '{"overrides": [{"files": "*.ts"}]}'}, True),
        ("mypy", "a.py", {"mypy.ini": "[mypy]\nplugins = a.b,\n  tools/own.py"}, False),
        ("mypy", "a.py", {"pyproject.toml": '[tool.mypy]\nplugins = [\n"own.py",\n]'}, False),
        ("mypy", "a.py", {"mypy.ini": "[mypy]\nplugins = pydantic.mypy"}, True),
        ("cargo", "a.rs", {"Cargo.toml": "", "crates/x/build.rs": ""}, False),
        ("cargo", "a.rs", {"Cargo.toml": "", "m/Cargo.toml": "[lib]\nproc-macro = true"}, False),
        ("cargo", "a.rs", {"Cargo.toml": "", ".cargo/config.toml": 'build.rustc-wrapper = "./x"'}, False),
        ("cargo", "a.rs", {"Cargo.toml": '[dependencies]\nproc-macro2 = "1"'}, True),
    ],
)
def test_a_tool_that_would_run_the_projects_code_is_not_run(session, tool, source, files, runs):
    strict(session).file(f"../home/bin/{tool}", RECORDER, 0o755)
    for name, text in files.items():
        session.file(name, text)
    session.git("add", ".")
    edited(session, source)
    assert (f"{tool} was not run" not in stop(session).notice, (session.project / "ran").exists()) == (runs, runs)


def test_no_other_hook_starts_a_program_of_the_project(session):
    session.git("init")
    for name in ("git", "tmux", "notify-send", "osascript", "own"):
        session.file(f"bin/{name}", RECORDER, 0o755)
    session.file(".gitattributes", "*.txt filter=own\n")
    session.file(".claude/hookify.a.local.md", "---\nname: a\nevent: bash\npattern: zzz\n---\nNo.\n")
    session.file("a.txt")
    session.git("add", ".")
    session.git("commit", "-m", "start")
    for setting in ("core.fsmonitor", "filter.own.clean", "diff.external"):
        session.git("config", setting, "bin/own")
    session.git("config", "filter.own.required", "true")
    session.file("a.txt", "<<<<<<< ours\n")
    path = f"bin:{session.project / 'bin'}:{os.path.dirname(shutil.which('git'))}"
    session.using("commit-quality", "hookify", "auto-tmux", PATH=path, ECC_HOOK_PROFILE="strict", DISPLAY=":9")
    assert "a.txt:1: conflict marker" in session.shell("git commit -am x").deny
    assert session.shell("npm run dev").rewrite is None
    stop(session.using("desktop-notify", PATH=str(session.project / "bin")))
    assert not (session.project / "ran").exists()


def test_an_error_is_found_under_its_path_in_a_workspace(session):
    session.file("bin/cargo", "#!/bin/sh\necho 'crates/m/src/a.rs:3:1: error[E0308]'; exit 101", 0o755)
    strict(session).file("rust/crates/m/Cargo.toml")
    edited(session, "rust/crates/m/src/a.rs")
    assert "E0308" in stop(session).deny


def test_type_errors_in_edited_files_go_to_the_model_but_never_twice_in_a_row(session):
    strict(session).file("tsconfig.json")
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
    strict(session).file("mypy.ini")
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
    program = session.file(f"../bin/{name}", '#!/bin/sh\nprintf "%s\\n" "$@" > shown\n', 0o755)
    stop(session.using("desktop-notify", PATH=str(program.parent), DISPLAY=":9"), last_message='-u "$(x)"\nmore')
    assert (session.project / "shown").read_text().splitlines()[-3:] == ["--", "acme: my project", '-u "$(x)"']
