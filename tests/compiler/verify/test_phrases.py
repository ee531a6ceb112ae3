import pytest

from harnessc.verify.scenarios.expected import Expected
from harnessc.verify.scenarios.invoked import matching_path
from tests.support import bundle_of, document

SHARED = "Every agent of this pack starts with these words.\n"
BODIES = {
    "one": f"{SHARED}The first has an opening of its own.\nIt ends with a second phrase.\n",
    "two": f"{SHARED}The other says something else.\n",
    "signs": "$$ !!\n",
}


@pytest.fixture
def expected(tmp_path):
    bundle = bundle_of(tmp_path, {f"agents/{name}.md": document(body=body) for name, body in BODIES.items()}, "claude")
    return Expected(bundle.plan, bundle.losses)


def agent(expected, name):
    return next(each for each in expected.plan.pack.agents if each.name == name)


def test_a_body_is_not_taken_for_another_that_shares_its_opening(expected):
    assert [expected.arrived(agent(expected, name), BODIES["one"]) for name in ("one", "two")] == [True, False]


def test_a_body_that_was_cut_short_has_not_arrived(expected):
    assert not expected.arrived(agent(expected, "one"), BODIES["one"][:-12])


def test_a_body_with_no_word_is_not_recognisable(expected):
    assert not expected.is_recognisable(agent(expected, "signs"))


@pytest.mark.parametrize(
    ("globs", "path"),
    [
        (["**/*.go"], "x.go"),
        (["src/**"], "src/x"),
        (["./docs/"], "docs/x"),
        (["*.[ch]"], "x.c"),
        (["../*.py", ".git/**", "go.mod"], "go.mod"),
        (["!(a)"], ""),
    ],
)
def test_a_scoped_rule_is_tried_on_a_file_inside_the_project(globs, path):
    assert matching_path(globs) == path
