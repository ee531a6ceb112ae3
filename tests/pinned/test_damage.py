"""The check can fail: a harness carries on with a damaged bundle, and `verify` names what is damaged."""

import json
import re

import pytest

from harnessc_ir import Kind
from harnessc_targets.emit.hook_wiring import entry_path
from tests.pinned.support import built, proved
from tests.support import document, make_pack

pytestmark = pytest.mark.pinned

HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "harnessc-hook block-no-verify"}]}


def asset(name, **header):
    return document(f"Use when {name} is wanted.", f"These are the steps of {name} alone.\n", name=name, **header)


def pack(reader_tools):
    return {
        ".claude-plugin/plugin.json": '{"name": "demo"}',
        **{f"skills/{name}/SKILL.md": asset(name) for name in ("sound", "garbled", "emptied")},
        "agents/intact.md": asset("intact", tools="Read"),
        "agents/reader.md": asset("reader", tools=reader_tools),
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [HOOK]}}),
    }


def missed(bundle, bin_dir, tamper):
    proof = proved(bundle.source.tree.root, bundle.name, bin_dir, tamper)
    assert [found.message for found in proof.misses if not found.path and "garbled" not in found.message] == []
    return {found.path for found in proof.misses if found.path}


@pytest.fixture
def bundle(harness, tmp_path):
    return built(make_pack(tmp_path / "demo", pack("Read")), harness)


def test_an_invalid_header_a_lost_body_and_a_dead_hook_are_named(bundle, bin_dir):
    def tamper(folder):
        garbled, emptied = (folder / bundle.plan.placements[Kind.SKILL, name].path for name in ("garbled", "emptied"))
        garbled.write_text(re.sub(r"description: .*", 'description: ["never closed', garbled.read_text()))
        emptied.write_text(emptied.read_text().replace("These are the steps of emptied alone.", "Nothing."))
        (folder / entry_path(bundle.plan)).write_text("")

    damaged = {"skills/garbled/SKILL.md", "skills/emptied/SKILL.md", "hooks/hooks.json"}
    # Where the hook also holds the tool lists, the agents go with it.
    held = {loss.location.path for loss in bundle.losses if (loss.field, loss.grade) == ("tools", "by-hook")}
    assert missed(bundle, bin_dir, tamper) == damaged | held


def test_an_agent_with_the_wrong_tools_is_named(bundle, harness, bin_dir, tmp_path):
    if bundle.plan.placements[Kind.AGENT, "reader"].form is not Kind.AGENT:
        pytest.skip("the harness has no agents, and the build reports their tool lists as widened")
    wider = built(make_pack(tmp_path / "wider/demo", pack("Read, Write, Edit, Bash")), harness)

    def tamper(folder):
        for path, file in wider.files.items():
            (folder / path).write_bytes(file.content)

    assert missed(bundle, bin_dir, tamper) == {"agents/reader.md"}
