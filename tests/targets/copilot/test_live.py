"""What only Copilot CLI needs proved, beyond what `verify` shows of every harness."""

import json

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.copilot.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Shell, ToolCall, Write
from tests.support import bundle_of
from tests.targets.live import WITH_REWRITER, WITH_SERVER, agent, filled_to, load

pytestmark = pytest.mark.pinned

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo"}'}
SPECCER = {"agents/speccer.md": agent("Write(specs/**), Bash(git tag:*)")}


@pytest.fixture
def box(bin_dir, tmp_path_factory):
    with Sandbox(bin_dir) as sandbox:
        # Copilot unpacks itself on its first start, which takes seconds, so the tests share one copy.
        sandbox.environment["COPILOT_PKG_CACHE_HOME"] = str(tmp_path_factory.getbasetemp() / "copilot")
        yield sandbox


def patch(path):
    return ToolCall("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n")


def made(box):
    return {path.name for path in box.project.iterdir()} - {".git"}


@pytest.mark.parametrize(("model", "write"), [("mock", lambda path: Write(path, "x\n")), ("gpt-5.4", patch)])
def test_a_subagent_is_held_to_its_scopes_and_given_the_rules_once(box, tmp_path, model, write):
    bundle = bundle_of(tmp_path, PLUGIN | SPECCER | {"rules/a.md": "always-on-marker\n"}, "copilot")
    (box.project / "specs").mkdir()
    tries = [write("specs/in.md"), Shell("git tag v1"), write("out.md"), Shell("touch touched")]
    played = load(box, PROBE, bundle, COPILOT_MODEL=model).play([Delegate("demo:speccer", tries), write("control")])
    speccer = played.outcomes[0].agent
    assert ["pre:agent-policy" in outcome.text for outcome in speccer.outcomes] == [False, False, True, True]
    assert made(box) == {"specs", "control"} and (box.project / "specs/in.md").exists()
    assert [request.text.count("always-on-marker") for request in (played.first, speccer.requests[0])] == [1, 1]


def test_from_its_marketplace_a_server_gets_its_secret_and_a_hook_rewrites_a_call(box, tmp_path):
    files = PLUGIN | WITH_SERVER | WITH_REWRITER | {"agents/pinger.md": agent("mcp__my-srv__ping")}
    loaded = load(box, PROBE, bundle_of(tmp_path, files, "copilot"))
    box.run(["copilot", "plugin", "marketplace", "add", loaded.site.bundle], loaded.env)
    box.run(["copilot", "plugin", "install", "demo@demo"], loaded.env)
    installed = box.session(PROBE, env={"SECRET": "s3cret"})
    script = [Shell("touch before"), Delegate("demo:pinger", [ToolCall("my-srv-ping", {})])]
    pinger = installed.play(script).outcomes[1].agent
    assert list(pinger.requests[0].tools) == ["my-srv-ping"]
    assert "pong default s3cret project" in pinger.outcomes[0].text
    assert made(box) == {"after"}


def test_a_denial_holds_beside_a_notice_and_a_hook_that_cannot_start_denies_nothing(box, tmp_path):
    guard = """print('{"systemMessage": "A notice.", "decision": "block", "reason": "Not today."}')"""
    copilot = load(box, PROBE, bundle_of(tmp_path, PLUGIN | WITH_REWRITER | {"hook.py": guard}, "copilot"))
    assert "Not today." in copilot.play([Shell("touch denied")]).outcomes[0].text
    (copilot.site.bundle / "harnessc/hook.py").unlink()
    copilot.play([Shell("touch after")])
    assert made(box) == {"after"}


@pytest.mark.parametrize(("share", "fits"), [(0.95, True), (1.1, False)])
def test_the_budgets_limit_is_where_the_listing_starts_to_lose_text(box, tmp_path, share, fits):
    bundle = filled_to(share, tmp_path, "copilot")
    sent = load(box, PROBE, bundle).play().first.text
    assert all(skill.description.strip() in sent for skill in bundle.plan.pack.skills) is fits


@pytest.mark.parametrize(("matcher", "runs"), [("Bash", True), ("", False), ("^Ba", False), ("Edit,Bash", False)])
def test_it_runs_a_projects_own_hooks_as_their_losses_say(box, matcher, runs):
    handler = {"type": "command", "command": "touch heard", "if": "Bash(git *)"}
    box.put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [handler]}]}}))
    box.session(PROBE).play([Shell("true")])
    assert ("heard" in made(box)) == runs
