import json

import pytest

from tests.support import document, make_pack, run

PACK = {
    "agents/planner.md": document("Use to plan.", model="opus"),
    "skills/long/SKILL.md": document("Use to plan at length, with a good many more words than the others have."),
    "skills/only/SKILL.md": document("Use in one harness.", targets="pi"),
}


@pytest.fixture
def listed(tmp_path):
    return lambda *flags: json.loads(run("list", make_pack(tmp_path, PACK), "--format", "json", *flags).stdout)


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ([], ["planner", "long", "only"]),
        (["--kind", "Skill"], ["long", "only"]),
        (["--search", "PLAN use"], ["planner", "long"]),
        (["--sort", "cost"], ["long", "planner", "only"]),
        (["--without", "skill:*"], ["planner"]),
    ],
)
def test_filters_and_order(listed, flags, names):
    assert [asset["name"] for asset in listed(*flags)["assets"]] == names


def test_cost_and_losses_are_given_for_each_target(listed):
    planner, _, only = listed("--target", "claude", "--target", "pi")["assets"]
    assert planner["losses"] == {"claude": 0, "pi": 1}
    assert only["cost"]["claude"] is None and only["cost"]["pi"] > len(only["description"])


def test_the_text_has_a_row_for_each_asset_and_the_total(tmp_path):
    lines = run("list", make_pack(tmp_path, PACK)).stdout.splitlines()
    assert [line.split()[1] for line in lines[1:4]] == ["planner", "long", "only"]
    assert "characters on every turn" in lines[-1]
