"""What each target makes of `deny`, `ask` and `allow`, and what its registered command then answers."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from harnessc.build.out_folder import write
from harnessc.build.request import Request
from harnessc.install import Place, install, uninstall
from harnessc.read import read
from harnessc_ir import Grade
from harnessc_targets.emit.hook_wiring import dispatcher_command
from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of, contents, make_pack, run

RULES = {
    "deny": ["Bash(rm:*)", "Bash(git * main)", "Read(./.env)", "Edit(/src/**)", "WebFetch(domain:a.org)", "mcp__db__x"],
    "ask": ["Bash(git push *)"],
    "allow": ["Bash(make:*)"],
}
SHELLS = {"claude": "Bash", "codex": "Bash", "copilot": "Bash", "cursor": "Shell", "gemini": "run_shell_command"}
SHELLS |= {"hermes": "terminal", "opencode": "bash", "pi": "bash", "qwen": "run_shell_command"}
SWITCHES = {"ECC_HOOKS_ENABLED": "0", "ECC_DISABLED_HOOKS": "pre:permissions", "ECC_DRY_RUN": "1"}


def settings(**lists):
    return {".claude/settings.json": json.dumps({"permissions": lists or RULES})}


def answer(tmp_path, target, payload, files=None, env=None):
    bundle = bundle_of(tmp_path, files or settings(), target)
    write([bundle], tmp_path / "out")
    script = tmp_path / "out" / bundle.folder / bundle.plan.layout.support / "hook.py"
    text = payload if isinstance(payload, str) else json.dumps({"tool_name": SHELLS[target], **payload})
    env = {"HOME": str(tmp_path), **(env or {})}
    command = [sys.executable, "-I", "-S", script, "PreToolUse"]
    return subprocess.run(command, input=text, text=True, capture_output=True, env=env, cwd=tmp_path, check=True).stdout


def shell(command, **more):
    return {"tool_input": {"command": command}, **more}


@pytest.mark.parametrize("target", SHELLS)
def test_a_bundle_denies_whatever_the_switches_say(tmp_path, target):
    said = answer(tmp_path, target, shell("A=1 rm f"), env=SWITCHES)
    assert "the rule Bash(rm:*) in .claude/settings.json of demo" in said and "ECC_" not in said


@pytest.mark.parametrize(
    ("target", "more", "env", "asks"),
    [
        *((target, {}, {}, target in ("claude", "copilot", "qwen")) for target in SHELLS),
        ("pi", {"has_ui": True}, {}, True),
        ("qwen", {"permission_mode": "yolo"}, {}, False),
        ("claude", {}, {"CURSOR_PROJECT_DIR": "."}, False),
    ],
)
def test_a_question_is_a_denial_where_nobody_can_be_asked(tmp_path, target, more, env, asks):
    said = answer(tmp_path, target, shell("git push", **more), env=env)
    assert "Bash(git push *)" in said
    assert ('"ask"' in said, "a hook cannot ask" in said) == (asks, not asks)


@pytest.mark.parametrize(("target", "expected"), [("copilot", '"ask"'), ("codex", '"deny"')])
def test_a_foreign_hook_can_ask_too(tmp_path, target, expected):
    specific = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": "Sure?"}
    handler = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': specific})}'"}
    files = {"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})}
    said = answer(tmp_path, target, shell("ls"), files, {"PATH": os.defpath})
    assert expected in said and "Sure?" in said


def test_a_call_that_a_hook_rewrites_is_checked_again(tmp_path):
    specific = {"hookEventName": "PreToolUse", "updatedInput": {"command": "rm f"}}
    handler = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': specific})}'"}
    files = {
        ".claude/settings.json": json.dumps({"permissions": RULES, "hooks": {"PreToolUse": [{"hooks": [handler]}]}})
    }
    assert "denied by the rule Bash(rm:*)" in answer(tmp_path, "pi", shell("ls"), files, {"PATH": os.defpath})


def test_a_call_is_denied_when_it_cannot_be_read_or_the_hook_cannot_start(tmp_path):
    assert '"deny"' in answer(tmp_path, "codex", "{broken")
    command = dispatcher_command(bundle_of(tmp_path, settings(), "codex").plan, "PreToolUse")
    done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(tmp_path)}, capture_output=True, check=True)
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"


def in_a_project(tmp_path, target, path):
    bundle = bundle_of(tmp_path, settings(), target, Scope.PROJECT)
    assert not any(b"make:*" in file.content for file in bundle.files.values() if not file.path.endswith(".py"))
    fragments = [each.content for each in bundle.fragments if each.path == path]
    return {key: value for each in fragments for key, value in each.items()} or bundle.files[path].content.decode()


def test_the_simple_rules_are_written_in_each_harness_s_own_words(tmp_path):
    codex = in_a_project(tmp_path, "codex", ".codex/rules/harnessc-demo.rules")
    assert [line.partition(", just")[0] for line in codex.splitlines()] == [
        'prefix_rule(pattern=["rm"], decision="forbidden"',
        'prefix_rule(pattern=["git", "push"], decision="prompt"',
    ]
    assert in_a_project(tmp_path, "qwen", ".qwen/settings.json")["permissions"] == {
        "deny": ["Bash(rm *)", "Read(./**/.env)", "Read(./**/.env/**)", "Edit(/src)", "Edit(/src/**)", "mcp__db__x"],
        "ask": ["Bash(git push *)"],
    }
    assert in_a_project(tmp_path, "opencode", ".opencode/opencode.json")["permission"] == {
        "bash*": {"rm *": "deny"},
        "read*": {".env": "deny", ".env/*": "deny"},
        "edit*": {"src": "deny", "src/*": "deny"},
    }
    users, ours = in_a_project(tmp_path, "gemini", ".gemini/settings.json")["policyPaths"]
    policy = tomllib.loads(in_a_project(tmp_path, "gemini", ours))["rule"]
    assert users == "~/.gemini/policies"
    assert [(rule["toolName"], rule["decision"]) for rule in policy] == [("run_shell_command", "deny"), ("x", "deny")]


@pytest.mark.parametrize(
    ("target", "lists", "grades"),
    [
        ("codex", {"deny": ["WebSearch"]}, [Grade.WIDENED]),
        ("codex", {"deny": ["Read(.env)", "WebFetch(domain:a.org)"]}, []),
        ("codex", {"ask": ["Edit(*.sql)"]}, [Grade.APPROXIMATED]),
        ("cursor", {"deny": ["mcp__db"]}, [Grade.WIDENED]),
        ("pi", {"deny": ["Skill(deploy)", "CronCreate"]}, [Grade.WIDENED]),
        ("qwen", {"deny": ["WebSearch"], "allow": ["Bash"]}, [Grade.DROPPED]),
    ],
)
def test_what_does_not_hold_is_reported(tmp_path, target, lists, grades):
    assert [loss.grade for loss in bundle_of(tmp_path, settings(**lists), target).losses] == grades


@pytest.mark.parametrize("ending", [":*", " *", "*"])
def test_a_command_s_first_words_are_the_same_before_any_wildcard(tmp_path, ending):
    bundle = bundle_of(tmp_path, settings(ask=[f"Bash(npm run db:drop{ending})"]), "codex", Scope.PROJECT)
    assert b'["npm", "run", "db:drop"], decision="prompt"' in bundle.files[".codex/rules/harnessc-demo.rules"].content


def test_an_install_is_not_read_back_as_source_and_can_be_undone(tmp_path):
    own = {"opencode.json": '{"permission": {"bash": "ask"}}', ".qwen/settings.json": '{"permissions": {"deny": []}}'}
    project = make_pack(tmp_path / "app", settings() | own)
    before, place = contents(project), Place(project, tmp_path / "home", {})
    rules = [str(each.grant) for each in read(str(project)).only_source().pack.permissions]
    assert install(Request(str(project), tuple(SHELLS)), place).ok
    assert [str(each.grant) for each in read(str(project)).only_source().pack.permissions] == rules
    assert uninstall(place).ok and contents(project) == before


CODEX = """prefix_rule(pattern=["git", ["push", "tag"]], decision="prompt")
prefix_rule(pattern=["ls"])
prefix_rule(pattern=WORDS, decision="forbidden")
"""
GEMINI = """[[rule]]
toolName = "run_shell_command"
commandPrefix = ["rm", "git push"]
decision = "deny"
[[rule]]
toolName = "read_file"
argsPattern = "env"
decision = "deny"
"""
OPENCODE = {"bash": {"rm *": "deny", "git *": "deny", "git log *": "allow"}, "read": {"*.env": "deny"}, "edit": "ask"}


@pytest.mark.parametrize(
    ("path", "content", "rules", "unheld"),
    [
        (".codex/rules/a.rules", CODEX, ["ask Bash(git push *)", "ask Bash(git tag *)"], ["line 3"]),
        (".gemini/policies/a.toml", GEMINI, ["deny Bash(rm *)", "deny Bash(git push *)"], ["rule 2"]),
        ("opencode.jsonc", {"permission": OPENCODE}, ["deny Bash(rm *)", "deny Read(*.env)"], ["bash: git *"]),
        (
            ".qwen/settings.json",
            {"permissions": {"deny": ["Shell(rm)", "Read(./.env)", "WebFetch(a.org)", "Odd"]}},
            ["deny Bash(rm *)", "deny Read(/.env)", "deny WebFetch(domain:a.org)", "deny WebFetch(domain:*.a.org)"],
            ["Odd"],
        ),
        (
            ".cursor/cli.json",
            {"permissions": {"allow": ["Shell(ls)"], "deny": ["Shell(rm)", "Write(**/*.key)", "Mcp(db:*)"]}},
            ["deny Bash(rm *)", "deny Edit(**/*.key)", "deny mcp__db__*"],
            [],
        ),
    ],
)
def test_another_harness_s_rules_are_read_where_they_are_exact(tmp_path, path, content, rules, unheld):
    bundle = bundle_of(tmp_path, {path: content if isinstance(content, str) else json.dumps(content)}, "pi")
    assert [f"{each.effect} {each.grant}" for each in bundle.plan.pack.permissions] == rules
    widened = [loss.field.removesuffix(f" in {path}") for loss in bundle.losses if loss.grade is Grade.WIDENED]
    assert widened == unheld


def test_hooks_run_shows_a_question(tmp_path):
    tried = ("hooks", "run", "PreToolUse", make_pack(tmp_path, settings()), "--command")
    assert "Needs approval: This call needs approval under the rule Bash(git push *)" in run(*tried, "git push").stdout
    report = json.loads(run(*tried, "rm f", "--format", "json").stdout)
    assert (report["denied"], report["ask"]) == (True, None)
