"""What is emitted for a harness reads back as what it was emitted from, but for the losses that were reported."""

import json

import pytest

from harnessc.build.bundle import _merged
from harnessc.read import read
from harnessc_ir import Kind, PartKind, with_inner
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets import TARGETS, load_target
from tests.support import bundle_of, document, make_pack

SERVERS = {
    "local": {"command": "npx", "args": ["-y", "srv"], "env": {"TOKEN": "${TOKEN}", "MODE": "x"}, "timeout": 5_000},
    "remote": {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${KEY}"}},
    "events": {"type": "sse", "url": "https://example.com/sse"},
}
PACK = {
    "agents/reader.md": document("Reads.", "Read the change and report.\n", tools="Read, Grep, Glob", maxTurns=4),
    "agents/fixer.md": document(
        "Fixes.", "Fix what is broken here.\n", tools="Read, Write, Edit, Bash, mcp__local__go"
    ),
    "agents/careful.md": document("Is careful.", "Never use the shell.\n", disallowedTools="Bash", effort="high"),
    "agents/scoped.md": document("Logs.", "Read the history only.\n", tools="Read, Bash(git log *)", color="red"),
    "agents/free.md": document("Does anything.", "Do whatever is needed.\n", model="haiku"),
    "skills/tidy/SKILL.md": document("Use when tidying.", "See [the list](list.md).\n"),
    "skills/tidy/list.md": "A list.\n",
    "skills/ship/SKILL.md": document("Use when shipping.", "Ship it.\n", disable_model_invocation="true"),
    "commands/fix.md": document("Fixes one.", "Fix $ARGUMENTS after !`git status` is read.\n"),
    "commands/pair.md": document("Pairs.", "Join $0 and $1.\n", argument_hint="A B"),
    "rules/common/small.md": "Keep every change small.\n",
    "rules/python.md": '---\npaths: ["**/*.py", "tools/**"]\n---\nAnnotate every function.\n',
    "rules/asked.md": "---\ndescription: Use when migrating.\nalwaysApply: false\n---\nMigrate in steps.\n",
    "rules/manual.md": "---\nalwaysApply: false\n---\nRelease on a weekday.\n",
    ".mcp.json": json.dumps({"mcpServers": SERVERS}),
}


def meaning(body):
    parts = with_inner(without_mentions(body))
    return " ".join(part.text if part.kind is PartKind.TEXT else f"<{part.kind} >" for part in parts).split() + [
        part.value for part in parts if part.kind is PartKind.ARGUMENT
    ]


def usable(agent):
    """A list and its complement say the same, so each is turned into what the agent has."""
    tools = ["Read", "Grep", "Glob", "Bash", "Write", "Edit", "mcp__local__go"]
    granted = tools if agent.tools is None else map(str, agent.tools)
    return set(granted) - set(agent.denied_tools)


TOOL_LOSSES = {"tools", "disallowedTools"}
# What is compared, and the fields of the losses that excuse a difference.
OF_AN_ASSET = [
    (lambda a: a.description, {"description"}),
    (lambda a: meaning(a.body), {"body", "arguments", *PartKind}),
]
COMPARED = {
    Kind.AGENT: [
        *OF_AN_ASSET,
        (usable, TOOL_LOSSES),
        (lambda a: a.model and a.model.tier, {"model"}),
        (lambda a: a.max_turns, {"maxTurns"}),
        (lambda a: a.effort, {"effort"}),
        (lambda a: a.color, {"color"}),
    ],
    Kind.SKILL: [
        *OF_AN_ASSET,
        (lambda a: a.explicit_only, {"disable-model-invocation"}),
        (lambda a: [(r.path, r.content) for r in a.resources if not r.path.startswith("agents/")], set()),
    ],
    Kind.COMMAND: [*OF_AN_ASSET, (lambda a: a.argument_hint, {"argument-hint"})],
    Kind.RULE: [(lambda a: meaning(a.body), set()), (lambda a: (a.scope, a.activation), {"activation"})],
    Kind.MCP: [
        (lambda s: (s.command, s.args, s.env, s.url, s.headers, s.transport == "stdio"), set()),
        (lambda s: s.timeout, {"timeout"}),
    ],
}
HARNESSES = [name for name in TARGETS if not load_target(name).curated]


@pytest.mark.parametrize("scope", ["bundle", "project"])
@pytest.mark.parametrize("target", HARNESSES)
def test_the_ir_differs_only_by_the_reported_losses(tmp_path, target, scope):
    bundle = bundle_of(tmp_path, PACK, target, scope)
    files = {file.path: file.content for file in (*bundle.files.values(), *_merged(bundle.fragments))}
    back = read(str(make_pack(tmp_path / "out", files)), as_project=scope == "project").only_source().pack
    by_place = {(node.location.path, node.kind is Kind.MCP and node.name): node for node in back.nodes}
    placed = {(each.kind, each.asset): each for each in bundle.placements}
    # What only our own runtime loads is no file of the harness's.
    ours = (f"{bundle.plan.layout.support}/", ".harnessc/")
    compared = 0
    for node in bundle.source.pack.nodes:
        lost = {loss.field for loss in bundle.losses if (loss.kind, loss.asset) == (node.kind, node.name)}
        placement = placed.get((node.kind, node.name))
        if placement is None:
            assert "kind" in lost
            continue
        again = by_place.get((placement.path, node.kind is Kind.MCP and node.name))
        if node.kind is Kind.RULE and not (again and again.kind is Kind.RULE and not again.is_instructions):
            assert " ".join(meaning(node.body)).encode() in files[placement.path]
        elif again is None:
            assert placement.path.startswith(ours), node.name
        elif again.kind is not node.kind:
            assert "kind" in lost
            assert again.description == node.description
        else:
            compared += 1
            for of, excuses in COMPARED[node.kind]:
                assert of(again) == of(node) or lost & excuses, (node.name, of(node), of(again))
    assert compared >= len(bundle.source.pack.skills)
