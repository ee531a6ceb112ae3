"""A limit that is written in an unusual way is kept, or is reported as widened."""

import json

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document

HARNESSES = [name for name in TARGETS if name != "pi-core"]


def agent(tmp_path, target, **header):
    """In a project, since Claude Code's bundle would keep the header as it is written."""
    bundle = bundle_of(tmp_path, {".claude/agents/scout.md": document(**header)}, target)
    return bundle.files[bundle.placements[0].path].content, {loss.code for loss in bundle.losses}


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize(
    ("unusual", "usual"),
    [
        ({"disallowedTools": "'*'"}, {"tools": "[]"}),
        ({"targets": "{TARGET: {allowed-tools: Read}}"}, {"tools": "Read"}),
    ],
)
def test_it_gives_the_same_agent_as_the_usual_spelling(tmp_path, target, unusual, usual):
    unusual = {key: value.replace("TARGET", target) for key, value in unusual.items()}
    assert agent(tmp_path, target, **unusual)[0] == agent(tmp_path, target, **usual)[0]


@pytest.mark.parametrize("target", ["gemini", "copilot"])
def test_denying_every_server_wins_over_a_listed_tool(tmp_path, target):
    assert b"query" not in agent(tmp_path, target, tools="Read, mcp__db__query", disallowedTools="mcp__*")[0]


@pytest.mark.parametrize("target", HARNESSES)
def test_a_limit_in_the_words_of_another_harness_is_reported_as_widened(tmp_path, target):
    _, lost = agent(tmp_path, target, readonly="true", permission="{edit: deny}")
    assert {"widened-readonly", "widened-permission"} <= lost
    assert "widened-readonly" not in agent(tmp_path, target, readonly="true", tools="Read")[1]


@pytest.mark.parametrize("switch", [{"disabled": True}, {"enabled": False}])
def test_a_server_that_is_switched_off_stays_off(tmp_path, switch):
    files = {".mcp.json": json.dumps({"on": {"command": "a"}, "off": {"command": "b"} | switch})}
    assert [server.name for server in bundle_of(tmp_path, files, "opencode").plan.pack.mcp_servers] == ["on"]
