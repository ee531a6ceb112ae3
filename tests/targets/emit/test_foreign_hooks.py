import json
from dataclasses import replace

import pytest

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc_ir import Grade, Location, Option, Plugin
from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of, make_pack


def settings(event="PreToolUse", matcher="Bash", **keys):
    group = {"matcher": matcher, "hooks": [{"type": "command", "command": "true", **keys}]}
    return json.dumps({"hooks": {event: [group]}})


def grades(bundle):
    return {loss.field: loss.grade for loss in bundle.losses}


def with_options(tmp_path, hooks, **defaults):
    options = tuple(Option(name=name, location=Location("x"), default=value) for name, value in defaults.items())
    plugin = Plugin(name="demo", options=options)
    return bundle_of(tmp_path, {"hooks/hooks.json": hooks}, "pi", adapt=lambda pack: replace(pack, plugin=plugin))


def test_an_options_default_is_in_the_manifest(tmp_path):
    bundle = with_options(tmp_path, settings(args=["${user_config.level}"]), level="high")
    manifest = json.loads(bundle.files["harnessc/manifest.json"].content)
    assert (manifest["options"], grades(bundle)) == ({"CLAUDE_PLUGIN_OPTION_LEVEL": "high"}, {})


@pytest.mark.parametrize(
    ("hooks", "grade"),
    [
        (settings(args=["${user_config.level}"]), Grade.WIDENED),
        (settings(args=["${user_config.level}"], onFailure="block"), Grade.DROPPED),
        (settings("PostToolUse", args=["${user_config.level}"]), Grade.DROPPED),
        (settings(), Grade.DROPPED),
    ],
)
def test_an_option_with_no_default_is_a_loss_that_names_its_variable(tmp_path, hooks, grade):
    (loss,) = with_options(tmp_path, hooks, level=None).losses
    assert loss.grade is grade and "CLAUDE_PLUGIN_OPTION_LEVEL" in loss.message


@pytest.mark.parametrize(
    ("target", "hooks", "expected"),
    [
        ("pi", settings(matcher="(?<=^B.*)sh"), {"matcher": Grade.WIDENED}),
        ("claude", settings(matcher="(?<=^B.*)sh"), {}),
        ("pi", settings("PreCompact", "auto"), {}),
        ("qwen", settings("PreCompact", "auto"), {"compaction": Grade.APPROXIMATED}),
        ("opencode", settings("SessionStart", "*"), {}),
        ("codex", settings("SessionStart", "*"), {"variables": Grade.APPROXIMATED}),
        ("cursor", settings("PostToolUse"), {"output": Grade.APPROXIMATED}),
        ("copilot", settings(), {"transcript": Grade.APPROXIMATED}),
    ],
)
def test_what_a_harness_cannot_do_for_a_hook_is_a_loss(tmp_path, target, hooks, expected):
    assert grades(bundle_of(tmp_path, {"hooks/hooks.json": hooks}, target)) == expected


@pytest.mark.parametrize(
    ("hooks", "expected"),
    [
        (settings(), {}),
        (settings(**{"if": "Bash(git *)"}), {"if": Grade.APPROXIMATED}),
        (settings(args=["x"]), {"args": Grade.WIDENED}),
        (settings(matcher=""), {"event": Grade.WIDENED}),
        (settings("Stop", ""), {}),
        (settings("Stop", type="prompt", prompt="Done?"), {"event": Grade.DROPPED}),
        (settings(matcher="^Ba"), {"matcher": Grade.WIDENED}),
        (settings(matcher="Edit|Write"), {"input": Grade.WIDENED}),
    ],
)
def test_what_copilot_misreads_in_a_projects_own_hooks_is_a_loss(tmp_path, hooks, expected):
    request = Request(str(make_pack(tmp_path / "demo", {".claude/settings.json": hooks})), ("copilot",))
    (bundle,) = compile_pack(request, lambda target, _: replace(target.layouts[Scope.PROJECT], in_place=True)).bundles
    assert grades(bundle) == expected
