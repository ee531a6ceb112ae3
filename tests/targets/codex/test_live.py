"""What only Codex needs proved, beyond what `verify` shows of every harness."""

import json
from dataclasses import replace

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.codex.probe import MODEL, PROBE
from harnessc_targets.spec.probe import Delegate, Edit, Grep, Read, Send, Shell, ToolCall, Write
from tests.support import bundle_of
from tests.targets.live import WITH_REWRITER, WITH_SERVER, agent, filled_to, load

pytestmark = pytest.mark.pinned

PLUGIN = {".claude-plugin/plugin.json": '{"name": "demo"}'}
PATCH = "*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch\n"
PING = ToolCall("exec", "text(await tools.mcp__my_srv__ping({}))")


@pytest.fixture
def box(bin_dir):
    with Sandbox(bin_dir) as sandbox:
        yield sandbox


def denied(delegation):
    return ["pre:agent-policy" in outcome.text for outcome in delegation.agent.outcomes]


def made(box):
    return {path.name for path in box.project.iterdir()} - {".git", ".codex"}


def test_a_read_only_role_reads_and_searches_but_has_no_way_to_write(box, tmp_path):
    # Of Codex's models, gpt-5.5 alone calls its tools directly and not from a script.
    files = {"agents/reader.md": agent("Read, Grep, Glob"), "agents/direct.md": agent("Read", "model: haiku\n")}
    files["pack.yaml"] = "models: {codex: {haiku: gpt-5.5}}"
    codex = load(box, PROBE, bundle_of(tmp_path, PLUGIN | files, "codex"))
    box.put("note", "a line\n")
    allowed = [Read("note"), Grep("line", "note"), Shell("git log --oneline | head -1")]
    forbidden = [
        Write("written", "x\n"),
        Edit("note", "a line", "changed"),
        Shell("echo x > redirected"),
        Shell("cat note && touch chained"),
        Shell(f"apply_patch <<'END'\n{PATCH}END"),
        ToolCall("spawn_agent", {"task_name": "a", "message": "Write.", "agent_type": "worker"}, "collaboration"),
    ]
    direct = [ToolCall("exec_command", {"cmd": command}) for command in ("cat note", "touch direct")]
    script = [Delegate("reader", allowed + forbidden), Delegate("direct", [*direct, ToolCall("apply_patch", PATCH)])]
    scripted, called, _ = codex.play([*script, Write("control", "x\n")]).outcomes
    assert denied(scripted) == [False] * len(allowed) + [True] * len(forbidden)
    assert denied(called) == [False, True, True]
    assert all("a line" in outcome.text for outcome in [*scripted.agent.outcomes[:2], called.agent.outcomes[0]])
    assert made(box) == {"note", "control"} and (box.project / "note").read_text() == "a line\n"
    assert codex.survey().complaints == []  # Running the hooks has not cost them their trust.


def test_scopes_hold_and_a_server_gets_its_secret_and_only_the_roles_that_list_it(box, tmp_path):
    files = {"agents/speccer.md": agent("Write(specs/**), Bash(git tag:*), mcp__my-srv"), "agents/none.md": agent("[]")}
    codex = load(box, PROBE, bundle_of(tmp_path, PLUGIN | WITH_SERVER | files, "codex"), SECRET="s3cret")
    tries = [PING, Write("specs/in.md", "x\n"), Shell("git tag v1"), Write("out.md", "x\n"), Shell("git branch b")]
    speccer, none = codex.play([Delegate("speccer", tries), Delegate("none", [PING, Shell("ls")])]).outcomes
    assert (denied(speccer), denied(none)) == ([False, False, False, True, True], [True, True])
    assert "pong default s3cret" in speccer.agent.outcomes[0].text
    assert made(box) == {"specs"}


def test_the_allow_that_goes_with_a_rewrite_does_not_stand_in_for_an_approval(box, tmp_path):
    codex = load(box, PROBE, bundle_of(tmp_path, PLUGIN | WITH_REWRITER, "codex"))
    codex.play([Shell("touch before")])
    assert made(box) == {"after"}

    config = box.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('"never"', '"on-request"').replace("danger-full-access", "read-only"))
    asking = {"cmd": "touch before-2", "sandbox_permissions": "require_escalated", "justification": "May I?"}
    codex.probe = replace(PROBE, converse=until_asked)
    played = codex.play([ToolCall("exec", f"text(await tools.exec_command({json.dumps(asking)}))")])
    [request] = [record for record in played.output.records if record.get("method", "").endswith("requestApproval")]
    assert "touch after-2" in request["params"]["command"] and made(box) == {"after"}


def until_asked(site, prompts):
    """The probe's conversation, which also ends when Codex asks the user for approval."""
    steps, answer = PROBE.converse(site, prompts), None
    while True:
        step = steps.send(answer)
        if isinstance(step, Send) and step.message["method"] == "turn/start":
            yield Send(step.message, lambda record: record.get("method", "").endswith(("Approval", "turn/completed")))
            return
        answer = yield step


@pytest.mark.parametrize(("share", "fits"), [(0.95, True), (1.1, False)])
def test_the_budgets_limit_is_where_the_listing_starts_to_lose_text(box, tmp_path, share, fits):
    bundle = filled_to(share, tmp_path, "codex")
    codex = load(box, PROBE, bundle)
    config = box.home / ".codex/config.toml"
    config.write_text(config.read_text().replace(MODEL, "gpt-6-sol"))  # It has the smallest context window.
    sent = codex.play().first.text
    assert all(f"/{skill.name}/SKILL.md" in sent for skill in bundle.plan.pack.skills) is fits
