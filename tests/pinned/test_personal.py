"""A personal layer, in the real harnesses."""

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec import probe as p
from harnessc_targets.spec.host import host_of
from tests.compiler.install.machine import OWN_HOOK, hooks
from tests.pinned.support import HARNESSES
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned


def installs(box, pack, target, is_local=False, **selection):
    result = install(
        Request(str(pack), (target,), **selection), Place(box.project, box.home, box.environment, is_local=is_local)
    )
    assert result.ok and not result.undone
    if not is_local:
        box.run(["sh", "-c", "git add --all && git commit --quiet --message Install"])
    assert box.run(["git", "status", "--porcelain"]).stdout == ""


@pytest.mark.parametrize("target", [name for name in HARNESSES if host_of(load_target(name)).skill_switch])
def test_the_switch_hides_one_of_the_teams_skills_and_not_the_other(bin_dir, target):
    with Sandbox(bin_dir) as box:
        skills = {
            f"skills/{name}/SKILL.md": document(name=name, description=f"About {name}s.") for name in ("yak", "zebra")
        }
        pack = make_pack(box.root / "demo", skills)
        installs(box, pack, target)
        installs(box, pack, target, is_local=True, exclude=("skill:zebra",))
        request = repr(box.session(probe_of(load_target(target)), pack="demo").play().first)
        assert "About yaks." in request and "About zebras." not in request


@pytest.mark.parametrize("target", ["claude", "opencode"])
def test_ones_own_pack_works_through_the_personal_settings_beside_the_teams(bin_dir, target):
    with Sandbox(bin_dir) as box:
        for name in ("teams", "mine"):
            files = {"hooks/hooks.json": hooks(OWN_HOOK), "scripts/note.sh": f'echo {name} >> "$HOME/ran"\n'}
            pack = make_pack(box.root / name, files | {"rules/common/rule.md": f"The rule of {name}.\n"})
            installs(box, pack, target, is_local=name == "mine")
        played = box.session(probe_of(load_target(target)), pack="teams").play([p.Shell("echo hello")])
        assert sorted((box.home / "ran").read_text().split()) == ["mine", "teams"]
        assert all(f"The rule of {name}." in repr(played.first) for name in ("teams", "mine"))


def test_claude_code_runs_the_teams_agent_on_ones_own_model(bin_dir):
    with Sandbox(bin_dir) as box:
        box.put(".claude/agents/helper.md", document(name="helper", model="opus", body="You help with things.\n"))
        installs(box, box.project, "claude")
        box.put(box.home / "models.yaml", "models: {claude: {opus: claude-mine}}\n")
        installs(box, box.project, "claude", is_local=True, config=str(box.home / "models.yaml"))
        played = box.session(probe_of(load_target("claude"))).play([p.Delegate("helper", [])])
        assert played.outcomes[0].agent.requests[0].model == "claude-mine"
