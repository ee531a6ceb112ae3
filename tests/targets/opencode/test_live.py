"""Where OpenCode's own permissions and ours meet."""

import json
import shutil

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.opencode.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Read, Shell, ToolCall, Write
from tests.support import make_pack, run

pytestmark = pytest.mark.pinned

AGENTS = {"speccer": "tools: Write(specs/**)", "runner": "tools: Bash", "wary": "disallowedTools: Read(secrets/**)"}
PACK = {
    **{f"agents/{name}.md": f"---\nname: {name}\ndescription: A\n{key}\n---\nWork.\n" for name, key in AGENTS.items()},
    "skills/manual/SKILL.md": "---\ndescription: Only-by-hand.\ndisable-model-invocation: true\n---\nManual-steps.\n",
}


@pytest.fixture
def session(bin_dir, tmp_path):
    pack = make_pack(tmp_path / "demo", PACK)
    assert run("build", str(pack), "--target", "opencode", "--out", str(tmp_path / "out")).exit_code == 0
    with Sandbox(bin_dir) as box:
        yield box.session(PROBE, tmp_path / "out/opencode", "demo")


def patch(*lines):
    return ToolCall("apply_patch", {"patchText": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])})


def test_a_patch_cannot_move_a_file_out_of_a_scope(session):
    config = session.env["OPENCODE_CONFIG_CONTENT"]  # It offers `apply_patch` only to a model with such a name.
    session.env["OPENCODE_CONFIG_CONTENT"] = config.replace("mock/m", "mock/gpt-5").replace('"m"', '"gpt-5"')
    add = patch("*** Add File: specs/a.md", "+one")
    move = patch("*** Update File: specs/a.md", "*** Move to: moved.md", "@@", "-one", "+two")
    [speccer] = session.play([Delegate("speccer", [add, move])]).outcomes
    assert "pre:agent-policy" in speccer.agent.outcomes[1].text
    assert [path.name for path in session.site.project.rglob("*.md")] == ["a.md"]


def test_scopes_hold_outside_a_git_repository(session):
    shutil.rmtree(session.site.project / ".git")
    session.box.put("secrets/key", "the-key")
    session.box.put("open", "the-note")
    writer = Delegate("speccer", [Write("specs/a.md", "x"), Write("b.md", "x")])
    _, wary = session.play([writer, Delegate("wary", [Read("secrets/key"), Read("open")])]).outcomes
    assert [path.name for path in session.site.project.rglob("*.md")] == ["a.md"]
    assert "the-key" not in wary.agent.outcomes[0].text and "the-note" in wary.agent.outcomes[1].text


def test_a_tool_in_an_agents_list_does_not_undo_the_users_rule(session):
    session.box.put("opencode.json", json.dumps({"permission": {"bash": {"*": "allow", "touch denied*": "deny"}}}))
    session.play([Delegate("runner", [Shell("touch denied.dat"), Shell("touch allowed.dat")])])
    assert [path.name for path in session.site.project.glob("*.dat")] == ["allowed.dat"]


def test_an_explicit_skill_is_out_of_the_models_reach(session):
    played = session.play([ToolCall("skill", {"name": "manual"})], ["Begin.", "/manual"])
    assert "Only-by-hand" not in played.first.text and "Manual-steps" not in played.outcomes[0].text
    assert "Manual-steps" in played.requests[-1].news
