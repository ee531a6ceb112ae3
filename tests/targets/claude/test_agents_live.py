from dataclasses import replace

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.claude.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Open, Write
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned


def asking(site, prompts):
    """A session that approves nothing but delegation. With nobody there to ask, a question is a refusal."""
    for step in PROBE.converse(site, prompts):
        if isinstance(step, Open):
            argv = list(step.argv)
            argv[argv.index("--permission-mode") + 1] = "default"
            argv[argv.index("--allowedTools") + 1] = "Agent"
            step = replace(step, argv=argv)
        yield step


def test_an_installed_plugin_agent_must_ask_to_write_and_a_projects_own_need_not(bin_dir, tmp_path):
    mode = "acceptEdits"  # In such a session Claude Code gives `bypassPermissions` to no agent, so that has no control.
    packs = {
        "plugin": {".claude-plugin/plugin.json": '{"name": "kit"}', "agents/guest.md": document(permissionMode=mode)},
        "team": {".claude/agents/own.md": document(permissionMode=mode)},
    }
    with Sandbox(bin_dir) as box:
        place = Place(box.project, box.home, box.environment)
        for name, files in packs.items():
            assert install(Request(str(make_pack(tmp_path / name, files)), ("claude",)), place).ok
        claude = box.session(replace(PROBE, converse=asking))
        played = claude.play([Delegate(name, [Write(f"{name}.text", "x")]) for name in ("guest", "own")])
        refusal = played.outcomes[0].agent.outcomes[0].text
        assert [path.name for path in box.project.glob("*.text")] == ["own.text"]
        assert "permission" in refusal
