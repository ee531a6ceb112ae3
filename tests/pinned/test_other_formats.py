"""A project whose skills and agents were each written for another harness: every harness lists each of them once."""

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.project.subject import for_project
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned

SKILLS = {
    "sorting": ".agents/skills",
    "packing": ".cursor/skills",
    "mending": ".github/skills",
    "baking": ".codex/skills",
}
AGENTS = {"surveyor": ".github/agents/{}.agent.md", "auditor": ".cursor/agents/{}.md"}
FILES = {
    **{f"{folder}/{name}/SKILL.md": document(f"Use for {name}.", name=name) for name, folder in SKILLS.items()},
    **{path.format(name): document(f"Is our {name}.", "Look closely.\n", name=name) for name, path in AGENTS.items()},
}


def test_each_skill_and_agent_is_listed_once(harness, bin_dir):
    target = load_target(harness)
    with Sandbox(bin_dir) as box:
        make_pack(box.project, FILES)
        outcome = install(for_project(Request(str(box.project))), Place(box.project, box.home, box.environment))
        assert outcome.ok, outcome.diagnostics
        first = box.session(probe_of(target)).play().first
    text = f"{first.text}\n{list(first.tools.values())}"
    skill = "{}/SKILL.md" if target.listing.description_shown == 0 else "Use for {}."
    counts = {name: text.count(skill.format(name)) for name in SKILLS}
    counts |= {name: text.count(f"Is our {name}.") for name in AGENTS}
    assert counts == dict.fromkeys(counts, 1)
