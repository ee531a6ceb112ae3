"""Hooks that were written for Claude Code, unchanged, in every harness."""

import json

import pytest

from tests.pinned.support import built, having, verified
from tests.support import make_pack

pytestmark = pytest.mark.pinned

GUARD = """import json, os, sys
open({trace!r}, "a").close()
if "--force" in json.load(sys.stdin)["tool_input"]["command"]:
    print(open(os.path.join(os.environ["CLAUDE_PLUGIN_ROOT"], "lib/reason.txt")).read(), file=sys.stderr)
    sys.exit(2)
"""
HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": 'python3 "${CLAUDE_PLUGIN_ROOT}/guard.py"'}]}


@pytest.fixture
def guarded(tmp_path):
    files = {
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [HOOK]}}),
        "guard.py": GUARD.format(trace=str(tmp_path / "ran")),
        "lib/reason.txt": "Never force a push.",
    }
    return make_pack(tmp_path / "guarded", files)


def stopped(findings):
    return {found["message"] for found in having(findings, "obeyed", "passed", kind="hook")}


def test_a_guard_script_blocks(harness, bin_dir, guarded):
    (message,) = stopped(verified(guarded, harness, bin_dir, "--run-pack-code"))
    assert message.startswith("`git push --force` is stopped") and "Never force a push." in message


def test_without_consent_it_is_registered_and_never_run(harness, bin_dir, guarded, tmp_path):
    findings = verified(guarded, harness, bin_dir)
    tried = {(found["check"], found["status"]) for found in findings if found["check"] != "matched"}
    assert tried == {("loaded", "passed"), ("obeyed", "not run")}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("harness", ["codex", "gemini", "opencode", "pi"])
def test_eccs_node_hooks_block_no_verify(harness, bin_dir, corpus):
    others = ("agent:*", "skill:*", "command:*", "rule:*", "mcp:*")
    assert not built(corpus, harness, exclude=others).plan.pack.mcp_servers, "its servers must never start"
    flags = ("--run-pack-code", "--timeout=600")  # Each call starts a dozen Node processes.
    findings = verified(corpus, harness, bin_dir, *flags, *(f"--without={each}" for each in others))
    assert any("BLOCKED: --no-verify" in message for message in stopped(findings))
