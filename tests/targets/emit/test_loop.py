"""What holds for every target because there is one loop."""

import ast
import json
from dataclasses import replace
from pathlib import Path

import pytest

import harnessc_targets
from harnessc.read import read
from harnessc_ir import Kind, Loss
from harnessc_targets.emit.loop import emit, plan_for
from harnessc_targets.families.opencode import member
from harnessc_targets.spec.assets import AssetFile, skill_file
from harnessc_targets.spec.keys import Key, same
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.mcp import McpFormat, ServerFile
from harnessc_targets.spec.outputs import File, Fragment
from harnessc_targets.spec.target import Feature, Listing, Support, Target
from tests.support import bundle_of, document, make_pack
from tests.targets.emitted import codes, data, hooks, server

PACKAGE = Path(harnessc_targets.__file__).parent
EVERYTHING = Path(__file__).parents[2] / "fixtures/everything"
ASSET_NAMES = {"asset", "agent", "skill", "command", "rule", "node"}


def raw_lookups(source):
    """The lines that ask an asset for a header key, or compare a field's key with a literal."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(func=ast.Attribute(attr="field"), args=[ast.Constant(), *_]):
                yield node.lineno
            case ast.Call(func=ast.Attribute(attr="get", value=ast.Name(id=name))) if name in ASSET_NAMES:
                yield node.lineno
            case ast.Compare(left=ast.Attribute(attr="key"), comparators=[ast.Constant() | ast.Tuple() | ast.Set()]):
                yield node.lineno


def test_no_emitter_looks_up_a_raw_header_key():
    assert list(raw_lookups('agent.get(KEY)\na.field("model")\nfield.key == "x"\nfield.key in TABLE')) == [1, 2, 3]
    emitters = [path for path in PACKAGE.rglob("*.py") if path.stem not in ("probe", "inspection", "dialect", "host")]
    found = {path: list(raw_lookups(path.read_text("utf-8"))) for path in emitters}
    assert {path: lines for path, lines in found.items() if lines} == {}


def emitted(target, folder, scope=Scope.BUNDLE):
    outputs = list(emit(plan_for(target, read(str(folder)).only_source().pack, target.layouts[scope])))
    contents = {each.path: each.content for each in outputs if isinstance(each, File | Fragment)}
    return contents, [each for each in outputs if isinstance(each, Loss)]


def test_a_target_without_hooks_is_tables_alone(tmp_path):
    target = Target(
        name="new",
        harness="new",
        title="New",
        proved_with="",
        load="new {bundle}",
        layouts={Scope.BUNDLE: Layout(scope=Scope.BUNDLE, skills="s", agents="a", support="h", mcp="m.json")},
        files={
            Kind.SKILL: skill_file(),
            Kind.AGENT: AssetFile(keys=(*same("description tools"), Key("turns", "max_turns"))),
        },
        mcp=McpFormat(
            files={Scope.BUNDLE: ServerFile(container="servers", variable="%%%(name)s%%")},
            entries={"stdio": (Key("run", "argv"),)},
        ),
        support=dict.fromkeys(Feature, Support.ABSENT),
        listing=Listing(entry_cost={}),
        tools={"Read": ("open",), "Bash": ("sh",)},
    )
    files = {"agents/b.md": document(tools="Read", maxTurns=3, color="red"), "commands/c.md": document()}
    pack = make_pack(tmp_path, files | server(command="x", args=["${A}"]) | hooks("PreToolUse", matcher="Bash"))
    contents, losses = emitted(target, pack)
    assert contents.keys() == {"a/b.md", "s/c/SKILL.md", "m.json"}
    assert b"tools: [open]\nturns: 3\n" in contents["a/b.md"]
    assert contents["m.json"] == {"servers": {"srv": {"run": ["x", "%A%"]}}}
    assert {loss.code for loss in losses} == {"dropped-color", "approximated-kind", "widened-event"}


@pytest.mark.parametrize("scope", Scope)
def test_a_fork_of_opencode_gets_its_own_name_in_every_path_and_loss(scope):
    fork = replace(member("fork", "Fork", "", "https://example.com/fork.json"), harness="opencode")  # For the dialect.
    contents, losses = emitted(fork, EVERYTHING, scope)
    assert contents[fork.layouts[scope].mcp]["$schema"] == "https://example.com/fork.json"
    assert fork.layouts[scope].named("everything").hooks in contents
    assert losses
    assert "opencode" not in str([*contents, *losses, fork.layouts, fork.load]).lower()


def test_two_servers_whose_names_become_one_are_not_merged(tmp_path):
    servers = {"a.b": {"command": "one", "args": ["1"]}, "a_b": {"command": "two", "args": ["2"]}}
    bundle = bundle_of(tmp_path, {".mcp.json": json.dumps({"mcpServers": servers})}, "codex")
    assert data(bundle, ".mcp.json") == {"mcpServers": {"a_b": servers["a.b"]}}
    assert [loss.asset for loss in bundle.losses if loss.code == "dropped-kind"] == ["a_b"]


def test_the_packs_root_is_found_even_when_it_is_written_with_a_default(tmp_path):
    bundle = bundle_of(tmp_path, server(command="${CLAUDE_PLUGIN_ROOT:-.}/s.py") | {"s.py": ""}, "gemini")
    path = f"{bundle.plan.carried}/s.py"
    assert data(bundle, "gemini-extension.json")["mcpServers"]["srv"]["command"] == f"${{extensionPath}}/{path}"
    assert path in bundle.files


def test_in_a_project_the_default_of_the_packs_root_counts(tmp_path):
    files = server(command="${CLAUDE_PLUGIN_ROOT:-.}/s.py") | {".claude/rules/r.md": "Text.\n"}
    assert (
        data(bundle_of(tmp_path, files, "gemini"), "gemini-extension.json")["mcpServers"]["srv"]["command"] == "./s.py"
    )


def test_a_source_key_that_only_looks_like_the_harnesss_own_is_a_loss(tmp_path):
    agent = "---\ndescription: Use when asked.\nmax_turns: 3\n---\nText.\n"
    assert codes(bundle_of(tmp_path, {"agents/a.md": agent}, "gemini")) == {"dropped-max_turns"}


@pytest.mark.parametrize(
    ("target", "tool"), [("gemini", "mcp_my_cal_add"), ("copilot", "my_cal/add"), ("qwen", "mcp__my_cal__add")]
)
def test_a_server_with_a_space_in_its_name_and_its_tools_agree(tmp_path, target, tool):
    files = {
        ".mcp.json": '{"my cal": {"command": "cal"}}',
        "agents/a.md": document(tools="mcp__plugin_demo_my_cal__add"),
    }
    bundle = bundle_of(tmp_path, files, target, include=("agent:a",))
    assert bundle.files[bundle.placements[0].path].data["tools"] == [tool]
    assert list(bundle.files[bundle.plan.layout.mcp].data["mcpServers"]) == ["my_cal"]
