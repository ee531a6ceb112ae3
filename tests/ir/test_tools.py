"""The runtime cannot import the IR, so its few names for tools are held to the vocabulary here."""

from importlib import import_module

import pytest

from harnessc_ir import tools
from harnessc_runtime.dispatch.dialects import PATCH
from harnessc_runtime.instincts.shell_habits import EDITS
from harnessc_runtime.permissions import scopes
from harnessc_targets import TARGETS, load_target

NAMES = {*tools.KNOWN_TOOLS, *tools.TOOL_ALIASES}


def test_every_group_is_of_known_tools():
    assert {*tools.TRANSLATED_TOOLS, *tools.BASIC_TOOLS, *tools.TOOL_ALIASES.values()} <= NAMES


def test_the_runtime_has_the_same_readers_and_writers():
    assert set(scopes.READING_TOOLS) == tools.READING_TOOLS
    for names in (scopes.WRITING_TOOLS, EDITS):
        assert {tools.TOOL_ALIASES.get(name, name) for name in names} == tools.WRITING_TOOLS


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_and_its_dialect_map_only_known_tools(name):
    target = load_target(name)
    assert {*target.tools, *target.unseen_tools} <= NAMES
    if target.hooks:
        assert set(import_module(f"harnessc_targets.{target.harness}.dialect").TOOLS.values()) <= NAMES | {PATCH}


@pytest.mark.parametrize("name", [name for name in TARGETS if load_target(name).proved_with])
def test_a_probe_accounts_for_tools_only_by_known_ones(name):
    probe = import_module(f"harnessc_targets.{load_target(name).harness}.probe").PROBE
    assert {grant for grants in probe.tools.values() for grant in grants} <= NAMES | {PATCH}
