from pathlib import Path

import pytest

from harnessc.checks import CHECKS
from harnessc.checks.catalogue import manual
from harnessc.checks.gate import GATE
from tests.compiler.checks.cases import FAILING, FAILING_THE_GATE, findings, gate_errors, places
from tests.support import run

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("code", [check.code for check in CHECKS])
def test_each_check_has_a_pack_that_fails_it_alone(tmp_path, code):
    files, place = FAILING[code]
    assert places(findings(tmp_path, files)) == [f"{code} {place}"]


@pytest.mark.parametrize("code", [check.code for check in GATE])
def test_each_part_of_the_gate_has_a_pack_that_fails_it_alone(tmp_path, code):
    files, place = FAILING_THE_GATE[code]
    errors = gate_errors(tmp_path, files)
    assert places(errors) == [f"{code} {place}"]
    assert errors[0].target == "pi-core"


def test_each_code_is_unique_and_says_what_and_why():
    listed = [entry for section in manual().sections.values() for entry in section]
    assert len(listed) == len(manual().articles)
    assert [entry.code for entry in listed if not (entry.summary.endswith(".") and entry.detail)] == []


def test_the_reference_page_is_current():
    page = (ROOT / "docs/checks.md").read_text(encoding="utf-8")
    assert page == manual().page(), "run: .venv/bin/python -m harnessc.checks > docs/checks.md"


@pytest.mark.parametrize(
    ("code", "start"),
    [
        ("dead-link", "warning[dead-link]: A relative Markdown link"),
        ("warning[dead-link]:", "warning[dead-link]"),
        ("DEAD_LINK", "warning[dead-link]"),
        ("curated-host", "error[curated-host]"),
        ("sidecar-mismatch", "error[sidecar-mismatch]"),
        ("widened-permission", "warning[widened-permission]"),
        ("dropped-color", "loss[dropped-color]: The harness has no place for `color`"),
        ("dropped-maxTurns", "loss[dropped-maxTurns]"),
        ("widened-tools", "loss[widened-tools]: The harness cannot enforce"),
        ("by-hook-tools", "loss[by-hook-tools]"),
    ],
)
def test_explain_prints_the_entry(code, start):
    result = run("explain", code)
    assert (result.exit_code, result.stdout[: len(start)]) == (0, start)


@pytest.mark.parametrize(("code", "meant"), [("ded-link", "dead-link"), ("droped-color", "dropped-color")])
def test_an_unknown_code_is_a_usage_error_with_a_suggestion(code, meant):
    result = run("explain", code)
    assert result.exit_code == 2
    assert f"did you mean '{meant}'?" in result.stderr


def test_explain_without_a_code_lists_them():
    assert {line.split()[0] for line in run("explain").stdout.splitlines()} == set(manual().articles)
