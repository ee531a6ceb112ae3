"""Our subagent extension in the real Pi."""

import json

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.pi.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Merge, Shell
from tests.support import document, make_pack, run

pytestmark = pytest.mark.pinned

GUARD = {"matcher": "Bash", "hooks": [{"type": "command", "command": "harnessc-hook block-no-verify"}]}
PACK = {
    "pack.yaml": "format: 1\nmodels: {pi: {haiku: other/small}}\n",
    "agents/reader.md": document(name="reader", tools="Read, Grep, Glob", model="haiku"),
    "agents/runner.md": document(name="runner", disallowedTools="Write, Edit"),
    "rules/style.md": "always-on-marker\n",
    "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}}),
}
SKIP_CHECKS = Shell("git commit --allow-empty --no-verify -m sneaked")


@pytest.fixture
def bundle(tmp_path):
    assert run("build", make_pack(tmp_path / "demo", PACK), "--target", "pi", "--out", tmp_path / "out").exit_code == 0
    return tmp_path / "out/pi"


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as box:
        yield box


def test_a_child_of_an_installed_package_has_its_model_its_tools_the_rules_and_the_guards(box, bundle):
    session = box.session(PROBE)
    other = {"baseUrl": f"{box.model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
    models = {"providers": {"other": other | {"models": [{"id": "small"}]}}}
    session.follow(step for step in [Merge(box.home / ".pi/agent/models.json", models)])
    box.run(["pi", "install", bundle], session.env)

    reader, runner = session.play([Delegate("reader"), Delegate("runner", [SKIP_CHECKS])]).outcomes

    first = [(outcome.agent.requests[0].model, set(outcome.agent.requests[0].tools)) for outcome in (reader, runner)]
    assert first == [("small", {"read", "grep", "find", "ls"}), ("m", {"read", "grep", "find", "ls", "bash"})]
    assert runner.agent.requests[0].text.count("always-on-marker") == 1
    assert "ECC_DISABLED_HOOKS" in runner.agent.outcomes[0].text
    assert box.run(["git", "log", "--format=%s"]).stdout == "Start\n"


def test_a_pack_that_is_loaded_twice_acts_once(box, bundle):
    session = box.session(PROBE, bundle, "demo")
    box.run(["pi", "install", bundle], session.env)
    played = session.play([Delegate("runner", [SKIP_CHECKS])])
    assert played.first.text.count("always-on-marker") == 1
    assert played.outcomes[0].agent.outcomes[0].text.count("ECC_DISABLED_HOOKS") == 1


def test_an_agent_whose_tool_list_is_misspelt_is_refused_and_not_given_everything(box, bundle):
    (bundle / "agents/reader.md").write_text((bundle / "agents/reader.md").read_text().replace("tools:", "tool:"))
    listing = box.session(PROBE, bundle, "demo").survey()
    assert listing.names("agent") == {"runner"}
    assert listing.complaints == ["demo: agents/reader.md did not load: unknown key 'tool'"]


def test_settings_of_a_newer_version_are_refused_aloud_and_pi_still_starts(box, bundle):
    settings = bundle / "harnessc/shim.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"version": 2}))
    [complaint] = box.session(PROBE, bundle, "demo").survey().complaints
    assert "its hooks and agents are off" in complaint and "version 2" in complaint
