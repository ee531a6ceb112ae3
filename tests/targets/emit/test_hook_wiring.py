import json
import subprocess
from dataclasses import replace

import pytest

from harnessc_ir import Agent, Grade, Handler, Hook, Location, Loss, McpServer, Pack, Resource, ToolGrant
from harnessc_targets import load_target
from harnessc_targets.claude import dialect
from harnessc_targets.emit.hook_wiring import wire
from harnessc_targets.emit.loop import emit, plan_for
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import File, Fragment
from harnessc_targets.spec.target import Feature, Support

AT = Location("hooks/hooks.json")
CLAUDE = load_target("claude")
EVENTS = {"PreToolUse": "before", "PostToolUse": "after", "PostToolUseFailure": "after", "Stop": "done"}


def hook(event="PreToolUse", matcher="", builtin="", **written):
    known = {key: written[key] for key in ("type", "command", "args", "timeout") if key in written}
    handler = Handler(location=AT, builtin=builtin, background="async" in written, written=written, **known)
    return Hook(name=f"{event}:{matcher}", location=AT, event=event, matcher=matcher, handlers=(handler,))


def agent(*tools):
    grants = (ToolGrant(*tool.rstrip(")").partition("(")[::2], AT) for tool in tools)
    return Agent(name="writer", location=Location("agents/writer.md"), tools=tuple(grants))


def plan(*hooks, target=CLAUDE, scope=Scope.BUNDLE, in_place=False, **more):
    pack = Pack(name="demo", folder="Demo", hooks=hooks, **more)
    return plan_for(target, pack, replace(target.layouts[scope], in_place=in_place))


@pytest.fixture
def wired(monkeypatch):
    """Wires a made-up harness that has a shell, a patch tool and no tool lists."""
    monkeypatch.setattr(dialect, "TOOLS", {"sh": "Bash", "patch": "apply_patch"})

    def run(*hooks, agents=(), hook_rules=(), **support):
        features = {**CLAUDE.support, Feature.TOOL_LISTS: Support.BY_HOOK}
        target = replace(CLAUDE, hooks=HookSupport(events=EVENTS, **support), support=features)
        outputs, registrations = [], []

        def emitted():
            registrations.extend(
                (yield from wire(plan(*hooks, target=target, agents=agents, hook_rules=hook_rules), agents))
            )

        outputs.extend(emitted())
        manifest = next((json.loads(out.content) for out in outputs if isinstance(out, File)), None)
        return registrations, manifest, {(out.field, out.grade) for out in outputs if isinstance(out, Loss)}

    return run


def native(*hooks, **more):
    outputs = emit(plan(*hooks, **more))
    found = (out for out in outputs if isinstance(out, File | Fragment) and out.schema == "hooks")
    return next(out.data if isinstance(out, File) else out.content for out in found)["hooks"]


def shell(command, **env):
    return subprocess.run(["/bin/sh", "-c", command], env=env, input="{}", capture_output=True, text=True)


def test_a_pack_without_hooks_gets_no_runtime(wired):
    assert wired() == ([], None, set())


def test_one_registration_an_event_with_the_harnesss_own_tools(wired):
    registrations, manifest, losses = wired(
        hook(matcher="Bash", command="a", timeout=20.5),
        hook(matcher="Edit|MultiEdit", builtin="b"),
        hook(matcher="Bash", command="c", **{"async": True}),
        hook("PostToolUse", "Bash", builtin="b"),
        hook("PostToolUseFailure", "^mcp__", command="d"),
    )
    assert [(each.event, each.neutral, each.matcher, each.timeout) for each in registrations] == [
        ("before", "PreToolUse", "^(patch|sh)$", 26),
        ("after", "PostToolUse", "", 605),
    ]
    assert (manifest["pack_root"], len(manifest["hooks"]["PreToolUse"])) == ("pack/demo", 3)
    assert losses == {("async", Grade.APPROXIMATED)}


@pytest.mark.parametrize(
    ("source", "loss"),
    [
        (hook("Notification", command="a"), ("event", Grade.DROPPED)),
        (hook(matcher="WebFetch", command="a"), ("matcher", Grade.DROPPED)),
        (hook(type="prompt", prompt="Is it safe?"), ("type", Grade.WIDENED)),
        (hook(command="a", shell="powershell"), ("shell", Grade.WIDENED)),
        (hook(command="a", once=True), ("once", Grade.DROPPED)),
        (hook(command="a", asyncRewake=True), ("asyncRewake", Grade.APPROXIMATED)),
        (hook(command="a", timeout=60), ("timeout", Grade.APPROXIMATED)),
        (hook("Stop", command="a"), ("event", Grade.APPROXIMATED)),
    ],
)
def test_what_a_harness_cannot_do_is_a_loss(wired, source, loss):
    assert wired(source, longest={"PreToolUse": 30}, caveats={"Stop": "cannot go on"})[2] == {loss}


def test_a_policy_sees_every_tool_and_a_reader_keeps_the_shell_for_reading(wired):
    (registration,), manifest, losses = wired(hook(matcher="Bash", builtin="b"), agents=(agent("Read"),))
    assert (registration.matcher, losses) == ("", set())
    assert manifest["agents"] == {"writer": {"allow": [["Read", ""]], "deny": [], "reads_by_shell": True}}
    assert wired(agents=(agent(),))[1]["agents"]["writer"] == {"allow": [], "deny": [], "reads_by_shell": False}
    assert wired(agents=(agent("Read(docs/**)", "Grep"),))[2] == {("tools", Grade.WIDENED)}


def test_shipped_hookify_rules_bring_their_own_hooks(wired):
    _, manifest, _ = wired(hook_rules=(Resource("hooks/rules/a.md", b"\xef\xbb\xbfx\r\n"),))
    assert manifest["hook_rules"] == [{"name": "a.md", "text": "x\n"}]
    assert manifest["hooks"]["PreToolUse"][0]["id"] == "pre:hookify-runtime"


@pytest.mark.parametrize("interpreter", ["", "exit 2", "exit 49"])
def test_a_missing_interpreter_or_script_warns_and_blocks_nothing(tmp_path, interpreter):
    if interpreter:
        (tmp_path / "python3").write_text(f"#!/bin/sh\n{interpreter}\n")
        (tmp_path / "python3").chmod(0o755)
    (group,) = native(hook(builtin="b"))["PreToolUse"]
    done = shell(group["hooks"][0]["command"], PATH=str(tmp_path))
    assert done.returncode == 0
    assert json.loads(done.stdout) == {"systemMessage": "harnessc hooks did not run: see harnessc doctor"}


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize(
    "written",
    [
        {"command": "printf '%s|' ${CLAUDE_PLUGIN_ROOT}/x \"it's\"; printenv CLAUDE_PLUGIN_ROOT"},
        {
            "command": "sh",
            "args": ("-c", 'printf "%s|" "$@"; printenv CLAUDE_PLUGIN_ROOT', "", "${CLAUDE_PLUGIN_ROOT}/x", "it's"),
        },
    ],
)
def test_a_native_hooks_root_is_the_carried_pack(scope, written):
    (handler,) = native(hook(**written), scope=scope)["PreToolUse"][0]["hooks"]
    bases = dict.fromkeys(["CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR"], "/a b")
    root = "/a b/" + plan(scope=scope).carried
    assert shell(handler["command"], PATH="/usr/bin:/bin", **bases).stdout == f"{root}/x|it's|{root}\n"
    assert "args" not in handler
    assert scope is Scope.BUNDLE or "${CLAUDE_PLUGIN_ROOT}" not in handler["command"]


@pytest.mark.parametrize(
    "script",
    ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh', "${CLAUDE_PROJECT_DIR}/.claude/hooks/a.sh", "./.claude/hooks/a.sh"],
)
def test_a_projects_script_is_taken_from_the_carried_copy_unless_it_runs_in_place(script):
    source = hook(command=f"echo {script} $CLAUDE_PROJECT_DIR/.claude/log.txt")
    command = native(source, is_project=True)["PreToolUse"][0]["hooks"][0]["command"]
    said = shell(command, CLAUDE_PLUGIN_ROOT="/b", CLAUDE_PROJECT_DIR="/p").stdout
    assert said == "/b/harnessc/pack/demo/.claude/hooks/a.sh /p/.claude/log.txt\n"
    in_place = native(source, is_project=True, scope=Scope.PROJECT, in_place=True)
    assert in_place["PreToolUse"][0]["hooks"][0]["command"] == source.handlers[0].command


def test_claude_registers_a_policy_only_for_the_scoped_tools():
    assert native(agents=(agent("Read", "Bash(git log:*)"),))["PreToolUse"][0]["matcher"] == "Bash"


def test_a_matcher_follows_the_name_of_the_packs_own_server():
    servers = (McpServer(name="srv", location=AT),)
    source = hook(matcher="mcp__srv__.*|mcp__other__x", command="a")
    assert native(source, mcp_servers=servers)["PreToolUse"][0]["matcher"] == "mcp__plugin_demo_srv__.*|mcp__other__x"
