"""A name that a body calls is tried in each harness, as the emitted file spells it."""

import re

import pytest

from harnessc_ir import Kind
from tests.pinned.support import built, proved
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned

CALLS = {"skill": "kit:lint", "agent": "kit:sec", "command": "/kit:ship"}
PACK = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/lint/SKILL.md": document(body="These are the steps of linting.\n"),
    "agents/sec.md": document(body="These are the steps of reviewing.\n", name="sec"),
    "commands/ship.md": document(body="These are the steps of shipping.\n"),
    **{
        f"skills/{state}-{kind}/SKILL.md": document(body=f"For the {state} {kind} now use {name} at once.\n")
        for kind, name in CALLS.items()
        for state in ("sound", "stale")
    },
}


def test_a_name_that_the_harness_does_not_know_is_a_miss_and_the_others_pass(harness, bin_dir, tmp_path):
    pack = make_pack(tmp_path / "kit", PACK)
    placements = built(pack, harness).plan.placements

    def tamper(folder):
        for kind in CALLS:
            file = folder / placements[Kind.SKILL, f"stale-{kind}"].path
            file.write_text(re.sub("now use .* at once", "now use other:absent at once", file.read_text()))

    proof = proved(pack, harness, bin_dir, tamper, everything=False)
    called = {found.asset: found.status for found in proof.findings if found.check == "called"}
    assert called == {
        f"{s}-{kind}": status for kind in CALLS for s, status in (("sound", "passed"), ("stale", "missed"))
    }
