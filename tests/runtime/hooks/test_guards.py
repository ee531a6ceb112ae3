import subprocess

import pytest

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    "command",
    [
        *(f"git {verb} --no-verify" for verb in ("commit", "push", "merge", "cherry-pick", "rebase", "am", "pull")),
        "cd x && env git commit -n",
        "git commit -anm message",
        "git commit -m x --no-verif",
        "sudo sh -c 'git -C x commit \"--no-verify\"'",
        "git -c Core.HooksPath=/dev/null commit",
        "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=x; git commit",
        *("HUSKY=0 git commit", "LEFTHOOK=0 git push", "SKIP=ruff,mypy git commit", "HUSKY=0 sh -c 'git commit'"),
        "git config --local core.hooksPath /dev/null",
        *("uv run --with x git commit -n", "HUSKY=0 pnpm exec git commit", "direnv exec . git commit -n"),
        *("git submodule foreach --recursive 'git add . && git commit -n'", "pwsh -Command 'git commit -n'"),
        "(( size = 1 << 20 ))\ngit commit -n",
    ],
)
def test_skipping_git_hooks_is_denied_in_every_profile(session, command):
    denial = session.using("no-verify", ECC_HOOK_PROFILE="minimal").shell(command).deny
    assert "git hooks" in denial
    assert "ECC_DISABLED_HOOKS=pre:bash:block-no-verify" in denial


@pytest.mark.parametrize(
    "command",
    [
        'git commit -m "mention --no-verify"',
        "git commit -m --no-verify",
        "git commit -mnew -uno -- -n",
        "git commit -F - <<EOF\ngit commit -n\nEOF",
        "git push -n; git merge -n x; git log -n 3",
        "git merge --no-verify-signatures x",
        "git commit -m x && echo -n --no-verify",
        *("HUSKY=0 npm ci && git commit -m x", "git commit -m x; export HUSKY=0", "SKIP= git commit"),
        "git config core.hooksPath .githooks && git commit -m x",
    ],
)
def test_a_mere_mention_of_no_verify_passes(session, command):
    assert not session.using("no-verify").shell(command).deny


@pytest.mark.parametrize(
    "command", ['cd "C:\\x\\"; git commit -n', 'git commit -m "a`nb" `\n -n', "git commit -m @'\nit's\n'@ -n"]
)
def test_powershell_is_read_with_its_own_quoting(session, command):
    assert session.using("no-verify").pre("PowerShell", {"command": command}).deny


@pytest.mark.parametrize("name", [".eslintrc", "web/eslint.config.mjs", ".prettierrc.yml", "ruff.toml", "Biome.json"])
def test_a_linter_config_can_be_created_but_not_changed(session, name):
    assert not session.using("config-protection").write(name).deny
    session.file(name)
    assert name in session.edit(name).deny
    assert session.pre("MultiEdit", {"edits": [{"file_path": "a.py"}, {"file_path": name}]}).deny


def test_a_linter_config_is_protected_from_links_and_the_shell(session):
    (session.project / "alias").symlink_to(session.file("web/ruff.toml"))
    session.file("pyproject.toml")
    session.using("config-protection")
    assert session.edit("alias").deny
    assert not session.edit("pyproject.toml").deny
    for command in (
        *("echo >> web/ruff.toml", "cd web && sed -Ei.bak s/a/b/ ruff.toml", "rm web/ruff.toml", "cp a alias"),
        *("git rm web/ruff.toml", "git mv web/ruff.toml a", "cp /x/ruff.toml web", "mv -t web ruff.toml"),
        *("rm web/*.toml", "rm -f web/ruff.{json,toml}", "ln -sf a web/ruff.toml", "uv run rm web/ruff.toml"),
        *("(cd a && ls); rm web/ruff.toml", "cd a; cd -; rm web/ruff.toml", "pushd web; sh -c 'rm ruff.toml'"),
        "rm ~/../'my project'/web/ruff.toml",
    ):
        assert session.shell(command).deny, command
    for command in (
        *("sed -n 1p web/ruff.toml", "cp web/ruff.toml a", "ruff check --config web/ruff.toml > log"),
        *("cp -t /x web/ruff.toml", "cp -n ruff.toml web", "(cd web); echo > ruff.toml", "rm web/*.log"),
        'cd "$(mktemp -d)" && echo > web/ruff.toml',
    ):
        assert not session.shell(command).deny, command


@pytest.mark.parametrize("value", [None, 3, ["a"], {"a": 1}, "", "a\0b"])
def test_no_hook_crashes_on_input_of_the_wrong_shape(session, value):
    session.file(".claude/hookify.a.local.md", "---\nname: a\npattern: zzz\n---\nm")
    session.using("pre:", "post:", ECC_HOOK_PROFILE="strict")
    keys = ("command", "file_path", "content", "new_string", "edits", "pattern", "path", "skill")
    for tool in ("Bash", "Grep", "Write", "MultiEdit", "Skill", "mcp__a__b"):
        assert not session.ran(tool, dict.fromkeys(keys, value)).deny


def test_a_path_that_no_system_could_open_is_left_to_the_harness(session):
    session.using("pre:", "post:")
    given = {"file_path": "a/" * 500_000 + "ruff.toml", "old_string": "a"}
    assert not session.pre("Edit", given).deny
    assert not session.ran("Edit", given).deny


def test_a_dev_server_is_moved_into_tmux_with_its_text_intact(session):
    tmux = session.file("../bin/tmux", '#!/bin/sh\n[ "$1" = new-session ] && printf "%s\\n" "$@" > args\n', 0o755)
    session.using("auto-tmux", PATH=str(tmux.parent))
    line = "cd 'a b' && PORT=1 pnpm run dev"
    moved = session.shell(line).rewrite["command"]
    done = subprocess.run(["/bin/sh", "-c", moved], cwd=session.project, env=session.env, capture_output=True)
    assert (session.project / "args").read_text().splitlines()[-1] == line
    assert b"tmux capture-pane" in done.stdout
    for other in ("(npm run dev &)", "timeout 9 npm run dev", "npm run dev-build", "echo npm run dev", "npm i dev"):
        assert vars(session.shell(other)) == vars(session.shell("true")), other
    assert "never exits" in session.shell("make && npm run dev").context


def test_without_tmux_a_dev_server_only_gets_advice(session):
    verdict = session.using("auto-tmux", PATH=str(session.project)).shell("yarn dev")
    assert (verdict.rewrite, "never exits" in verdict.context) == (None, True)


def test_reminders_belong_to_the_strict_profile(session):
    assert not session.using("reminder").shell("cargo build && git push").context
    session.env["ECC_HOOK_PROFILE"] = "strict"
    assert "tmux" in session.shell("cargo build").context
    assert "push" in session.shell("git -C x push").context
    assert not session.shell("echo git push make").context


def test_a_commit_is_judged_by_the_lines_that_it_adds(session):
    session.using("commit-quality", ECC_HOOK_PROFILE="strict").git("init")
    session.file("a b.js", f"// {TOKEN}\n")
    session.git("add", ".")
    session.git("commit", "-m", "start")
    session.file("a b.js", f"// {TOKEN}\nconsole.log(1)\n")
    assert not session.shell("git commit -m x").context
    verdict = session.shell(f"git commit -am {'x' * 80}")
    assert not verdict.deny
    assert "a b.js:2: debugging" in verdict.context and "80 characters" in verdict.context

    session.file("new.py", f"\nkey = '{TOKEN}'\n<<<<<<< HEAD\n")
    assert not session.shell("git commit -am x").deny
    denial = session.shell("git add -A && git commit -m x").deny
    assert "new.py:2" in denial and "new.py:3: conflict marker" in denial and TOKEN not in denial
    session.git("add", ".")
    assert "new.py:2" in session.shell("git commit -m x").deny
    session.file("new.py", f"keys = 'sk-your-api-key-here', 'ghp_{'x' * 36}'\n")
    assert not session.shell("git add new.py && git commit -m x").deny


def test_scratch_documents_get_a_warning_outside_the_usual_folders(session):
    session.using("doc-file")
    warned = [bool(session.write(name).context) for name in ("NOTES.md", "a/todo.txt", "docs/NOTES.md", "README.md")]
    assert warned == [True, True, False, False]


def test_compaction_is_suggested_at_the_threshold_and_every_25_edits_after(session):
    session.using("suggest-compact", COMPACT_THRESHOLD="3")
    assert [number for number in range(1, 30) if session.edit("a").context] == [3, 28]


def test_an_unreachable_mcp_server_is_left_alone_for_a_while(session, monkeypatch):
    monkeypatch.setattr("time.time", lambda: clock)
    clock = 1000.0
    session.using("mcp-health").ran("mcp__db__query", {}, "PostToolUseFailure", output="no such table")
    assert not session.pre("mcp__db__query", {}).deny
    for pause in (30, 60):
        session.ran("mcp__db__query", {}, "PostToolUseFailure", output="MCP error: Connection closed")
        clock += pause - 1
        assert "ECC_MCP_HEALTH_FAIL_OPEN=1" in session.pre("mcp__db__other", {}).deny
        assert not session.pre("mcp__web__query", {}).deny
        clock += 2
        assert not session.pre("mcp__db__query", {}).deny
