"""`harnessc context` against what each real harness sends to its model, before and after an install."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from harnessc.build.request import Request
from harnessc.context import survey
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec import probe as p
from tests.pinned.support import HARNESSES

pytestmark = pytest.mark.pinned

TOUCHED = "pkg/api/handler.txt"
MIXED = {
    "AGENTS.md": "Say MARK_agents.\n",
    "CLAUDE.md": "@AGENTS.md\n@docs/style.md\n\nSay MARK_claude, and see `@docs/unused.md`.\n",
    "GEMINI.md": "Say MARK_agents.\n\n## Also\n\nSay MARK_gemini.\n",
    "docs/style.md": "Say MARK_style. More is in @deeper.md, as well.\n",
    "docs/deeper.md": "Say MARK_deeper.\n",
    "docs/unused.md": "Say MARK_unused.\n",
    ".github/copilot-instructions.md": "Say MARK_copilot.\n",
    ".claude/rules/tone.md": "Say MARK_rule.\n",
    "pkg/AGENTS.md": "Say MARK_pkg.\n",
    "pkg/api/CLAUDE.md": "Say MARK_api.\n",
    "web/CLAUDE.md": "Say MARK_web.\n",
}
ONLY_AGENTS = {
    "AGENTS.md": "Say MARK_agents.\n\n@docs/style.md\n",
    "docs/style.md": "Say MARK_style.\n",
    ".claude/rules/tone.md": "Say MARK_rule.\n",
    "pkg/AGENTS.md": "Say MARK_pkg.\n",
    "pkg/CLAUDE.md": "Say MARK_beside.\n",
    "pkg/api/AGENTS.md": "Say MARK_api.\n",
}
PROJECTS = {
    "mixed": (MIXED, "agents claude gemini style deeper copilot rule", "pkg api"),
    "only-agents": (ONLY_AGENTS, "agents style rule", "pkg beside api"),
}
IN_THE_HOME = {"claude": "CLAUDE.md", "copilot": "copilot-instructions.md", "gemini": "GEMINI.md", "qwen": "QWEN.md"}


def marks(*texts):
    return Counter(re.findall(r"MARK_([a-z]+)", "\n".join(texts)))


def place_of(box):
    return Place(box.project, box.home, box.environment)


def fill(box, files):
    for path, text in {**files, TOUCHED: "Nothing.\n"}.items():
        box.put(path, text)


def install_all(box):
    assert install(Request(str(box.project / ".claude"), (*HARNESSES, "cursor")), place_of(box)).ok


def held_to_the_harness(box, harness, touched=TOUCHED):
    """The account, and the marks of the first request and of what the touch adds, which the account must foretell."""
    session = box.session(probe_of(load_target(harness)), pack="project")
    (account,) = survey(str(box.project), [harness], place_of(box)).accounts
    played = session.play([p.Read(touched)])
    first, later = marks(played.first.text), marks(played.requests[-1].text) - marks(played.first.text)
    assert marks(*(told.loaded.text for told in account.at_start)) == first
    assert marks(*(told.loaded.text for told in account.on_touch if told.loaded.globs[0].startswith("pkg/"))) == later
    return account, first, later


@pytest.mark.parametrize("name", PROJECTS)
def test_context_foretells_the_request_and_an_install_adds_only_what_is_lacking(harness, bin_dir, name):
    files, always, nested = PROJECTS[name]
    with Sandbox(bin_dir) as box:
        fill(box, files)
        account, before, touched_before = held_to_the_harness(box, harness)
        assert any(not gap.globs for gap in account.lacks) == (set(before) != set(always.split()))
        install_all(box)
        account, after, touched_after = held_to_the_harness(box, harness)
    assert after == {mark: max(before[mark], 1) for mark in always.split()}
    assert touched_after == {mark: max(touched_before[mark], 1) for mark in nested.split()}
    assert not account.lacks


def test_context_foretells_the_first_request_in_a_sub_folder_with_a_file_in_the_home(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        fill(box, MIXED | {"CLAUDE.md": "Say MARK_claude.\n"})
        install_all(box)
        session = box.session(probe_of(load_target(harness)), pack="project")  # It trusts the root.
        root, box.project = box.project, box.project / "pkg"
        box.environment["PWD"], session.site = str(box.project), replace(session.site, project=box.project)
        place = Place(root, box.home, box.environment | session.env)
        box.put(place.user_root_of(harness) / IN_THE_HOME.get(harness, "AGENTS.md"), "Say MARK_home.\n")
        (account,) = survey(str(box.project), [harness], place).accounts
        assert marks(*(told.loaded.text for told in account.at_start)) == marks(session.play().first.text)


def test_codex_is_sent_the_part_of_its_file_that_it_cuts(bin_dir):
    lines = [f"Line {number} of the file says what line {number} has to say." for number in range(800)]
    with Sandbox(bin_dir) as box:
        fill(box, {"AGENTS.md": "\n".join(lines) + "\n", ".claude/settings.json": "{}"})
        session = box.session(probe_of(load_target("codex")), pack="project")
        (account,) = survey(str(box.project), ["codex"], place_of(box)).accounts
        before = session.play().first.text
        install_all(box)
        after = session.play().first.text
    assert [line for line in lines if line in before] == [
        line for line in lines if line in account.at_start[0].loaded.text
    ]
    assert lines[-1] not in before
    assert {after.count(line) for line in lines} == {1}
