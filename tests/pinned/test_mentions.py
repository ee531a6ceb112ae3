"""The names that a built body gives the model are those by which the harness finds things."""

import re

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_ir import Kind
from harnessc_targets.spec.probe import Delegate, SlashCommand, UseSkill
from tests.support import bundle_of, document, make_pack
from tests.targets.live import load

pytestmark = pytest.mark.pinned

CALLS = "Load <kit:Second_Step>, ask <kit:plan>, and type </kit:git:fix>.\n"
KIT = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/first/SKILL.md": document(name="first", body=CALLS),
    "skills/Second_Step/SKILL.md": document(body="Steps of the second skill.\n"),
    "agents/plan.md": document(name="plan", body="Orders for the planner.\n"),
    "commands/git/fix.md": document(body="Words of the fixing command.\n"),
}


def started(box, tmp_path, harness, scope):
    if scope == "bundle":
        bundle = bundle_of(tmp_path, KIT, harness)
        return bundle.plan, load(box, probe_of(bundle.plan.target), bundle)
    request = Request(str(make_pack(tmp_path / "kit", KIT)), (harness,))
    (bundle,) = install(request, Place(box.project, box.home, box.environment)).bundles
    return bundle.plan, box.session(probe_of(bundle.plan.target), pack="kit")


@pytest.mark.parametrize("scope", ["bundle", "project"])
def test_the_harness_finds_what_a_skill_tells_the_model_to_use(harness, bin_dir, tmp_path, scope):
    with Sandbox(bin_dir) as box:
        plan, session = started(box, tmp_path, harness, scope)
        paths = {entry.name: entry.path for entry in session.survey().entries}
        first = plan.called(plan.placements[Kind.SKILL, "first"])
        [told] = session.play([UseSkill(first, paths[first])]).outcomes
        skill, agent, typed = re.search(r"Load <(\S+)>, ask <(\S+)>, and type <(\S+)>", told.text).groups()

        asking = Delegate(agent) if plan.layout.agents else UseSkill(agent, paths[agent])
        played = session.play([UseSkill(skill, paths[skill]), asking])
        assert "Steps of the second skill." in played.outcomes[0].text
        assert any("Orders for the planner." in request.text for request in played.requests)

        # Only a probe knows how to enter a command, and Copilot's adds the plugin's name itself.
        name = typed[1:].removeprefix(plan.layout.prefix) if plan.layout.namespaced else typed[1:]
        played = session.play(prompts=[SlashCommand(name)])
        assert any("Words of the fixing command." in request.text for request in played.requests)


def test_the_harness_offers_the_tools_and_agents_of_its_table(harness, bin_dir, tmp_path):
    with Sandbox(bin_dir) as box:
        plan, session = started(box, tmp_path, harness, "bundle")
        played, wording = session.play(), plan.target.wording
        deferred = re.findall(r'^- "(\w+)": ', played.first.text, re.MULTILINE)  # Qwen Code lists some by name alone.
        assert {name.format(pack="kit") for name in wording.tools.values()} <= {*played.first.tools, *deferred}
        assert set(wording.agents.values()) <= session.survey(played).names("agent")
