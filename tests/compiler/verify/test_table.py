from harnessc.cli.output import proof_table
from harnessc.verify.findings import Aspect, Finding, Proof, Status, overall


def found(name, status, message="", kind="skill", check=Aspect.LOADED):
    return Finding(check, status, kind, name, f"{kind}s/{name}.md", message)


def row(*findings):
    return " ".join(proof_table.table([Proof("pi", overall(findings), findings, version="1.0.0")])[1].split())


def test_an_asset_counts_once_and_as_missed_if_any_finding_says_so():
    findings = found("a", Status.MISSED), found("a", Status.PASSED), found("b", Status.PASSED)
    assert row(*findings) == "pi 1.0.0 loaded 1/2"


def test_what_was_not_shown_is_never_counted_as_passed():
    findings = found("a", Status.PASSED), found("b", Status.WIDENED), found("c", Status.NOT_OBSERVABLE)
    assert row(*findings) == "pi 1.0.0 loaded 1/1, 1 widened, 1 not observable"


def test_a_bundle_in_which_nothing_was_shown_has_not_passed():
    assert overall([found("a", Status.NOT_RUN), found("b", Status.WIDENED)]) is Status.NOT_OBSERVABLE


def test_each_miss_names_its_source_file_and_each_other_reason_is_given_once():
    hidden = [found(name, Status.NOT_OBSERVABLE, "hidden") for name in "bc"]
    proof = Proof("pi", Status.MISSED, [found("a", Status.MISSED, "absent"), *hidden])
    assert list(proof_table.misses(proof)) == ["skills/a.md: skill 'a' not loaded in pi: absent"]
    assert list(proof_table.notes(proof)) == ["pi: loaded: not observable for 2 skills: hidden"]
