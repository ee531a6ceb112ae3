import json

import pytest

from harnessc.read.claude.assets import Context
from harnessc.read.claude.discover import Found
from harnessc.read.claude.kinds import read_assets
from harnessc.read.tree import Tree
from harnessc_ir import Kind
from tests.compiler.read.claude import forms
from tests.support import bundle_of, document, make_pack


def names(result):
    return {asset.location.path: (asset.name, asset.called) for asset in result.pack.assets}


def test_each_asset_has_a_unique_name_and_the_one_that_claude_code_calls_it_by(read_files):
    result = read_files(forms.plugin(forms.IN_DEFAULT_PLACES) | forms.BESIDE_A_COMMAND)
    assert (names(result), result.codes) == ({path: form[1:] for path, form in forms.IN_DEFAULT_PLACES.items()}, [])


def test_a_declared_path_gives_no_folders_and_a_declared_skill_goes_by_its_header(read_files):
    result = read_files(forms.plugin(forms.IN_DECLARED_PLACES, **forms.DECLARED))
    assert (names(result), result.codes) == ({path: form[1:] for path, form in forms.IN_DECLARED_PLACES.items()}, [])


def test_a_projects_agent_is_called_without_its_folders(read_files):
    result = read_files({f".claude/agents/{folder}/x.md": document(name="scout") for folder in "ab"})
    assert [*names(result).values()] == [("a/scout", "scout"), ("b/scout", "scout")]
    assert result.found == [("shadowed-name", ".claude/agents/b/x.md", 3)]


def test_of_two_that_claude_code_calls_alike_the_second_is_named_after_its_path(read_files):
    files = {"agents/a.md": document(name="scout"), "agents/b.md": document(name="scout")}
    files |= {f"{folder}/s/SKILL.md": document() for folder in ("skills", "more")}
    result = read_files(files | {".claude-plugin/plugin.json": json.dumps({"skills": "./more"})})
    assert (result.names, result.codes) == (
        ["agent:scout", "agent:b", "skill:s", "skill:more/s"],
        ["shadowed-name"] * 2,
    )


def test_an_override_goes_by_the_unique_name(read_files):
    files = {f"agents/{folder}/x.md": document() for folder in "ab"}
    agents = read_files(files | {"pack.yaml": "overrides:\n  agent:b/x: {tools: Read}"}).pack.agents
    assert [agent.tools is None for agent in agents] == [True, False]


@pytest.mark.parametrize("target", ["codex", "cursor", "gemini", "opencode"])
def test_agents_of_one_name_get_a_file_each(tmp_path, target):
    files = {f"agents/{path}.md": document() for path in ("a/x", "b/x", "X", "x")}
    placed = {each.source: each.path.lower() for each in bundle_of(tmp_path, files, target).placements}
    assert (placed.keys(), len(set(placed.values()))) == (files.keys(), len(files))


def test_one_file_may_be_several_commands_of_other_names(tmp_path):
    tree = Tree(str(make_pack(tmp_path, {"docs/x.md": document()})))
    found = [Found(Kind.COMMAND, name, "docs/x.md") for name in ("go", "run")]
    assets = read_assets(tree, found, Context("kit", lambda kind, name: (), {}, frozenset()), is_project=False)
    assert ([(asset.name, asset.called) for asset in assets], tree.diagnostics) == ([("go", "go"), ("run", "run")], [])
