"""The same hooks in Claude Code, which runs them itself, and in Pi, where the dispatcher does."""

import json
from dataclasses import replace

import pytest

from harnessc.build.out_folder import write
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Send
from tests.pinned.hook_cases import CASES, ENDINGS, OPTIONS, Case, observe, plugin
from tests.support import bundle_of, make_pack

pytestmark = pytest.mark.pinned

SESSIONS = (CASES, *ENDINGS)
# The differences that docs/hooks.md lists.
UNKNOWN_ELSEWHERE = {"context_window", "duration_ms", "effort", "model"} | {
    f"tool_response.{key}" for key in ("noOutputExpected", "originalFile", "structuredPatch", "type")
}
ONLY_ELSEWHERE = {"tool_response.success"}
NOT_TOLD = {"async": {"stderr"}}  # A loss.


def in_claude_code(box, cases):
    session = box.session(probe_of(load_target("claude")), make_pack(box.root / "source", plugin(cases)), "demo")
    box.put(box.home / ".claude/settings.json", json.dumps({"pluginConfigs": {"demo@inline": {"options": OPTIONS}}}))
    return observe(session, cases)


def bridged(box, cases, harness="pi"):
    write([bundle_of(box.root, plugin(cases), harness)], box.root / "out")
    env = {f"CLAUDE_PLUGIN_OPTION_{name.upper()}": value for name, value in OPTIONS.items()}
    return observe(box.session(probe_of(load_target(harness)), box.root / "out" / harness, "demo", env=env), cases)


@pytest.fixture(scope="module")
def observed(bin_dir):
    found = {in_claude_code: {}, bridged: {}}
    for play, seen in found.items():
        for cases in SESSIONS:
            with Sandbox(bin_dir) as box:
                seen.update(play(box, cases))
    return found.values()


@pytest.mark.parametrize("name", [name for cases in SESSIONS for name in cases])
def test_a_hook_does_what_it_does_in_claude_code(observed, name):
    source, bundle = (dict(seen[name]) for seen in observed)
    assert (
        source.pop("keys", set()) - UNKNOWN_ELSEWHERE == bundle.pop("keys", set()) - UNKNOWN_ELSEWHERE - ONLY_ELSEWHERE
    )
    assert bundle == source | {"told": source["told"] - NOT_TOLD.get(name, set())}


def test_the_cases_tell_outcomes_apart(observed):
    source, _ = observed
    assert [source[name]["tool ran"] for name in ("silent", "deny")] == [True, False]
    assert [source[name]["told"] for name in ("silent", "deny")] == [{"output"}, {"reason"}]
    assert [source[name]["runs"] for name in ("stop-if", "option", "stop-block")] == [0, 1, 9]


@pytest.mark.parametrize("code", [0, 2])
def test_a_hook_blocks_compaction_in_pi(bin_dir, code):
    probe = probe_of(load_target("pi"))

    def converse(site, prompts):
        yield from probe.converse(site, prompts)
        yield Send({"type": "compact"}, until=lambda record: record.get("command") == "compact")

    with Sandbox(bin_dir) as box:
        (box.root / "log").mkdir()
        write([bundle_of(box.root, plugin({"compact": Case("PreCompact", code=code)}), "pi")], box.root / "out")
        session = box.session(replace(probe, converse=converse), box.root / "out/pi", "demo")
        box.put(".pi/settings.json", '{"compaction": {"keepRecentTokens": 1}}')
        records = session.play(prompts=["One.", "Two."]).output.records
        assert [record["success"] for record in records if record.get("command") == "compact"] == [code == 0]


@pytest.mark.parametrize("harness", ["codex", "copilot", "gemini", "opencode", "qwen"])
def test_a_replaced_result_never_reaches_the_model(bin_dir, harness):
    with Sandbox(bin_dir) as box:
        seen = bridged(box, {name: CASES[name] for name in ("after-replace", "variables")}, harness)
    assert seen["after-replace"]["told"] == {"replacement"}
    assert ("value" in seen["variables"]["told"]) == (harness == "opencode")
