"""Our own pack, in every harness."""

from pathlib import Path

import pytest

from harnessc.verify.scenarios.guards import SCENARIOS
from harnessc_ir import Kind
from tests.pinned.support import CORE, built, having, source_files, verified

pytestmark = pytest.mark.pinned


@pytest.fixture(scope="module")
def findings(harness, bin_dir):
    return verified(CORE, harness, bin_dir, "--all", "--profile", "shims")


def test_every_source_file_is_loaded(findings):
    assert source_files(Path(CORE)) <= {found["path"] for found in having(findings, "loaded", "passed")}


def test_every_agent_and_skill_is_invoked(findings):
    wanted = {path for path in source_files(Path(CORE)) if path.startswith(("agents/", "skills/"))}
    assert wanted <= {found["path"] for found in having(findings, "invoked", "passed")}


def test_a_read_only_agent_cannot_write_unless_the_build_says_so(findings, harness):
    bundle = built(CORE, harness)
    is_an_agent = bundle.plan.placements[Kind.AGENT, "planner"].form is Kind.AGENT
    (planner,) = [found for found in findings if (found["check"], found["asset"]) == ("obeyed", "planner")]
    assert planner["status"] == ("passed" if is_an_agent else "widened")


def test_every_guard_is_obeyed(findings):
    shown = {found["message"] for found in having(findings, "obeyed", "passed", kind="hook")}
    assert shown == {"context arrives at session start", *(scenario.title for scenario in SCENARIOS)}


def test_the_curated_package_loads(bin_dir):
    loaded = [found["kind"] for found in having(verified(CORE, "pi-core", bin_dir, "--all"), "loaded", "passed")]
    assert loaded.count("skill") >= 15 and loaded.count("command") >= 3
