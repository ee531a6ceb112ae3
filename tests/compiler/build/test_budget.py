from harnessc.build.budget import context_cost, over_budget
from tests.support import bundle_of, document


def skills(count, length):
    return {f"skills/s{n}/SKILL.md": document(f"Use when {n} " + "x" * (length + n)) for n in range(count)}


def test_what_is_sent_on_every_turn_counts_and_what_loads_later_does_not(tmp_path):
    base = skills(1, 10) | {"rules/base.md": "Short.\n"}
    later = {"skills/s0/notes.md": "x" * 500, "skills/manual/SKILL.md": document(disable_model_invocation="true")}
    totals = [
        context_cost(bundle_of(tmp_path / str(n), files, "claude")).total
        for n, files in enumerate([base, base | later, base | skills(1, 110), base | {"rules/base.md": "x" * 206}])
    ]
    assert [total - totals[0] for total in totals] == [0, 0, 100, 200]


def test_a_listing_past_the_harness_limit_is_a_warning_that_names_the_largest(tmp_path):
    assert not list(over_budget(bundle_of(tmp_path / "small", skills(20, 900), "claude")))
    (warning,) = over_budget(bundle_of(tmp_path / "large", skills(40, 900), "claude"))
    assert "30,000" in warning.message and "skill 's39'" in warning.message
    assert warning.location.path == "skills/s39/SKILL.md"


def test_a_description_that_the_harness_cuts_is_a_warning(tmp_path):
    (warning,) = over_budget(bundle_of(tmp_path, skills(2, 1_600), "claude"))
    assert "cuts 2 of the descriptions at 1,536" in warning.message


def test_a_cut_that_nearly_every_description_meets_is_a_loss_and_no_warning(tmp_path):
    bundle = bundle_of(tmp_path, skills(2, 100) | {"skills/short/SKILL.md": document("Use when short.")}, "hermes")
    assert not list(over_budget(bundle))
    assert [loss.asset for loss in bundle.losses if loss.code == "approximated-description"] == ["s0", "s1"]


def test_a_pack_may_set_a_budget_of_its_own(tmp_path):
    (warning,) = over_budget(bundle_of(tmp_path, skills(2, 100) | {"pack.yaml": "budgets: {context: 50}"}, "claude"))
    assert "the budget is 50" in warning.message
