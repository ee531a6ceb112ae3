"""When a rule reaches the model, and which folder it holds for."""

from dataclasses import replace

import pytest

from harnessc.build.bundle import make_bundle
from harnessc.read import read
from harnessc_ir import Activation, Kind, Location, Rule
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of, make_pack
from tests.targets.emitted import header, text

HARNESSES = [name for name in TARGETS if not load_target(name).curated]
ON_REQUEST = "---\ndescription: Use for SQL.\nalwaysApply: false\n---\nName every column.\n"
MANUAL = "---\nalwaysApply: false\n---\nName every column.\n"


def holders(bundle, words="Name every column."):
    return [path for path, file in bundle.files.items() if words.encode() in file.content] + [
        fragment.path for fragment in bundle.fragments if words in str(fragment.content)
    ]


@pytest.mark.parametrize(
    ("written", "activation", "globs"),
    [
        ("", Activation.ALWAYS, ()),
        ("alwaysApply: true\nglobs: a.py", Activation.ALWAYS, ()),
        ("alwaysApply: false\nglobs: a.py\ndescription: A.", Activation.ON_GLOBS, ("a.py",)),
        ("alwaysApply: false\nglobs:\ndescription: A.", Activation.ON_REQUEST, ()),
        ("alwaysApply: false\ndescription:", Activation.MANUAL, ()),
    ],
)
def test_the_header_gives_the_activation_without_a_warning(tmp_path, written, activation, globs):
    source = read(str(make_pack(tmp_path, {"rules/r.md": f"---\n{written}\n---\nText.\n"}))).only_source()
    (rule,) = source.pack.rules
    assert (rule.activation, rule.globs, source.tree.diagnostics) == (activation, globs, [])


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("rule", [ON_REQUEST, MANUAL], ids=["on request", "manual"])
def test_a_rule_that_waits_is_never_always_on(tmp_path, rule, target, scope):
    bundle = bundle_of(tmp_path, {"rules/sql.md": rule}, target, scope=scope)
    (placement,) = bundle.placements
    assert holders(bundle) == [placement.path]
    if target == "cursor" and scope is not Scope.USER:
        assert (text(bundle, placement.path), bundle.losses) == (rule, [])
        return
    assert (placement.form, placement.explicit) == (Kind.SKILL, rule is MANUAL)
    assert holders(bundle, "at the start of any task") == []
    assert ("approximated-activation", rule.count("\n") - 2) in {(x.code, x.location.line) for x in bundle.losses}
    written = header(bundle, placement.path)
    assert written["description"] == ("The sql rule." if rule is MANUAL else "Use for SQL.")
    can_hide = target not in ("gemini", "hermes")
    assert written.get("disable-model-invocation", False) is (rule is MANUAL and can_hide)


@pytest.mark.parametrize("target", ["claude", "copilot"])
def test_a_harness_that_reads_the_projects_rule_itself_has_it_always_on_and_gets_no_copy(tmp_path, target):
    source, target = read(str(make_pack(tmp_path, {".claude/rules/sql.md": MANUAL}))).only_source(), load_target(target)
    bundle = make_bundle(source, source.pack, target, replace(target.layouts[Scope.PROJECT], in_place=True))
    (loss,) = bundle.losses
    assert (bundle.files, loss.code, "always on" in loss.message) == ({}, "approximated-activation", True)


@pytest.mark.parametrize("target", ["claude", "copilot"])
@pytest.mark.parametrize(
    ("written", "outcomes"),
    [
        ("globs: a.py", ["'globs', so it is always on"]),
        ("paths: a.py\nalwaysApply: true", ["'alwaysApply', so it is on only for its 'paths'"]),
        ("paths: a.py\nalwaysApply: false", []),
        ("globs: a.py\nalwaysApply: true", []),
    ],
)
def test_cursors_keys_are_a_loss_where_they_decide_a_rule_that_is_read_in_place(tmp_path, target, written, outcomes):
    pack = make_pack(tmp_path, {".claude/rules/sql.md": f"---\n{written}\n---\nText.\n"})
    source, target = read(str(pack)).only_source(), load_target(target)
    bundle = make_bundle(source, source.pack, target, replace(target.layouts[Scope.PROJECT], in_place=True))
    found = [(loss.code, loss.message.partition(" ignores ")[2]) for loss in bundle.losses]
    assert found == [("approximated-activation", outcome) for outcome in outcomes]


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(("written", "glob"), [("", "pkg/api/**"), ("---\npaths: src/*.py\n---\n", "pkg/api/src/*.py")])
def test_a_rule_with_a_directory_is_scoped_to_it(tmp_path, written, glob, target, scope):
    source = read(str(make_pack(tmp_path, {"rules/sql.md": f"{written}Name every column.\n"}))).only_source()
    pack = replace(source.pack, rules=(replace(source.pack.rules[0], directory="pkg/api"),))
    bundle = make_bundle(source, pack, load_target(target), load_target(target).layouts[scope])
    (placement,) = bundle.placements
    files = {each.path for each in (placement, *bundle.plan.for_hook)}
    assert (set(holders(bundle)), placement.in_context) == (files, False)
    assert glob in text(bundle, placement.path).partition("\n---\n")[0]
    assert "alwaysApply: true" not in text(bundle, placement.path)


def test_a_directorys_name_is_not_taken_for_a_pattern():
    assert Rule(name="r", location=Location("r.md"), directory="app/[id]").scope == ("app/[[]id]/**",)
