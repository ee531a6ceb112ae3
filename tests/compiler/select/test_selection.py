import json

import pytest

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc.diagnostics.errors import UsageError
from tests.support import bundle_of, document, make_pack

HOOKS = {"hooks": {"Stop": [{"id": "bye", "hooks": [{"type": "command", "command": "echo bye"}]}]}}
PACK = {
    "agents/critic.md": document(skills="style", tools="Read, mcp__docs__search"),
    "agents/scout.md": document("Use to explore."),
    "commands/review.md": document(agent="critic", context="fork"),
    "skills/style/SKILL.md": document("Use for style.", "See [naming](../naming/table.md).\n"),
    "skills/naming/SKILL.md": document("Use for names."),
    "skills/naming/table.md": "Names.\n",
    "skills/python-tests/SKILL.md": document("Use for pytest."),
    "rules/common/base.md": "Be brief.\n",
    "hooks/hooks.json": json.dumps(HOOKS),
    ".mcp.json": json.dumps({"mcpServers": {"docs": {"command": "docs"}}}),
    "mcp-configs/all.json": json.dumps({"mcpServers": {"browser": {"command": "browser"}}}),
    "pack.yaml": """
profiles:
  python: [skill:python-*]
  review: {extends: python, include: command:review}
  quiet: {exclude: [hook:*, agent:scout]}
  loud: {extends: quiet, include: hook:bye}
  servers: [mcp:*]
""",
}
REVIEW = {"command:review", "agent:critic", "skill:style", "skill:naming", "mcp:docs"}
EVERYTHING = REVIEW | {"agent:scout", "skill:python-tests", "rule:common/base", "hook:bye"}


def selected(tmp_path, files=PACK, **selection):
    return {f"{node.kind}:{node.name}" for node in bundle_of(tmp_path, files, "claude", **selection).plan.pack.nodes}


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ({}, EVERYTHING),
        ({"profile": "python"}, {"skill:python-tests"}),
        ({"profile": "review"}, REVIEW | {"skill:python-tests"}),
        ({"profile": "quiet"}, EVERYTHING - {"hook:bye", "agent:scout"}),
        ({"profile": "loud"}, EVERYTHING - {"agent:scout"}),
        ({"profile": "quiet", "include": ("agent:scout",)}, EVERYTHING - {"hook:bye"}),
        ({"profile": "python", "include": ("Skills:Style",)}, {"skill:python-tests", "skill:style", "skill:naming"}),
        ({"include": ("command:review",)}, REVIEW),
        ({"exclude": ("hook:*", "rule:common/*")}, EVERYTHING - {"hook:bye", "rule:common/base"}),
        ({"profile": "servers"}, {"mcp:docs"}),
        ({"mcp": ("browser",)}, EVERYTHING | {"mcp:browser"}),
        ({"include": ("mcp:browser",)}, EVERYTHING | {"mcp:browser"}),
    ],
)
def test_a_selection_holds_what_is_named_and_what_that_needs(tmp_path, selection, expected):
    assert selected(tmp_path, **selection) == expected


def test_the_default_profile_applies_when_none_is_named(tmp_path):
    files = PACK | {"pack.yaml": PACK["pack.yaml"] + "default-profile: python\n"}
    assert selected(tmp_path, files) == {"skill:python-tests"}


def test_an_exclusion_wins_over_a_need_with_a_warning_and_no_copy(tmp_path):
    request = Request(str(make_pack(tmp_path, PACK)), ("claude",), exclude=("skill:naming", "hook:*"))
    compilation = compile_pack(request)
    (warning,) = (found for found in compilation.diagnostics if found.code == "excluded-reference")
    assert (warning.location.path, warning.location.line) == ("skills/style/SKILL.md", 4)
    assert not [path for path in compilation.bundles[0].files if "naming" in path]


@pytest.mark.parametrize(
    ("selection", "hint"),
    [
        ({"profile": "pyton"}, "did you mean 'python'"),
        ({"include": ("skill:stile",)}, "did you mean 'skill:style'"),
        ({"exclude": ("gadget:*",)}, "matches nothing"),
        ({"mcp": ("browsr",)}, "did you mean 'browser'"),
        ({"exclude": ("*",)}, "nothing to build"),
    ],
)
def test_a_name_that_the_pack_lacks_is_a_usage_error(tmp_path, selection, hint):
    with pytest.raises(UsageError, match=hint):
        compile_pack(Request(str(make_pack(tmp_path, PACK)), **selection))


def test_a_selector_in_pack_yaml_that_matches_nothing_is_a_warning(tmp_path):
    make_pack(tmp_path, PACK | {"pack.yaml": "profiles:\n  old:\n    - skill:stile\n"})
    found = [d for d in compile_pack(Request(str(tmp_path), ("claude",))).diagnostics if d.location.path == "pack.yaml"]
    assert [(each.code, each.location.line) for each in found] == [("unmatched-selector", 3)]


def test_install_manifests_are_profiles_and_components(tmp_path):
    modules = [
        {"id": "base", "paths": ["rules", "mcp-configs"], "dependencies": []},
        {"id": "python", "paths": ["skills/python-tests"], "dependencies": ["base"]},
        {"id": "agents", "paths": ["agents"], "dependencies": []},
    ]
    components = [{"id": "lang:python", "modules": ["python"]}, {"id": "agent:scout", "modules": ["agents"]}]
    files = PACK | {
        "manifests/install-modules.json": json.dumps({"version": 1, "modules": modules}),
        "manifests/install-profiles.json": json.dumps({"version": 1, "profiles": {"small": {"modules": ["base"]}}}),
        "manifests/install-components.json": json.dumps({"version": 1, "components": components}),
    }
    found = selected(tmp_path, files, profile="small", include=("lang:python", "agent:scout"))
    assert found == {"rule:common/base", "skill:python-tests", "agent:scout"}
