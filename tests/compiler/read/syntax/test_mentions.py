import pytest

from harnessc_ir import plain_text
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets import TARGETS
from tests.support import bundle_of, document

KIT = {
    ".claude-plugin/plugin.json": '{"name": "kit"}',
    "skills/review/SKILL.md": document(),
    "commands/git/fix.md": document(),
    "agents/file.md": "---\nname: planner\ndescription: d\n---\n",
}


@pytest.fixture
def rule(read_files):
    return lambda body: read_files(KIT | {"rules/r.md": body}).pack.rules[0]


def marked(asset):
    return [(part.kind, part.text, part.value) for part in asset.body if part.kind != "text"]


@pytest.mark.parametrize(
    ("body", "kind", "text", "value"),
    [
        ("Use kit:review.", "mention", "kit:review", "skill:review"),
        ("Run `/kit:git:fix`: now", "mention", "/kit:git:fix", "command:git/fix"),
        ("(kit:planner)", "mention", "kit:planner", "agent:planner"),
        ("the `review` skill", "mention", "review", "skill:review"),
        ("the `kit:review` skill", "mention", "kit:review", "skill:review"),
        ('subagent_type: "kit:planner"', "mention", "kit:planner", "agent:planner"),
        ("the `Explore` agent", "mention", "Explore", "agent:Explore"),
        ("the `other:review` skill", "mention", "other:review", "skill:other:review"),
        ("subagent_type: planner", "mention", "planner", "agent:planner"),
        ("with `subagent_type=Explore`.", "mention", "Explore", "agent:Explore"),
        ("Subagent (general-purpose):", "mention", "general-purpose", "agent:general-purpose"),
        ("Task(\n  subagent_type=$TYPE)", "tool", "Task", "Agent"),
        ("Skill(other:x)", "tool", "Skill", "Skill"),
        ("kit:gone", "mention", "kit:gone", ""),
        ("Use the Task tool.", "tool", "Task", "Agent"),
        ("Use the Read tool.", "tool", "Read", "Read"),
        ("a `Skill` tool call", "tool", "Skill", "Skill"),
        ("the `TodoWrite` tool", "tool", "TodoWrite", "TodoWrite"),
        ("Call AskUserQuestion.", "tool", "AskUserQuestion", "AskUserQuestion"),
        ("with `TaskCreate`", "tool", "TaskCreate", "TaskCreate"),
        ("[x](TodoWrite.md)", "link", "TodoWrite.md", ""),
    ],
)
def test_a_name_of_an_asset_or_tool_is_a_part(rule, body, kind, text, value):
    asset = rule(body)
    assert (marked(asset), plain_text(asset.body)) == ([(kind, text, value)], body)


@pytest.mark.parametrize(
    "body",
    [
        "Read the file, `Write` it, then Edit. Read tool output with care.",
        "class TaskCreate: pass, a `TaskList` in `PowerShell`, myTodoWrite, WebFetcher, the Hammer tool",
        "toolkit:review, my-kit:review, example.com/kit:review, kit: review, other:review",
        "npm run kit:review, kit:review.md, kit:review/notes, kit:review@sha256, a general-purpose library",
        'Task("a"), asyncio.Task(x), subagent_type: planner-${n}, subagent_type: <name>',
    ],
)
def test_ordinary_words_are_no_mentions(rule, body):
    assert marked(rule(body)) == []


def test_only_a_mention_that_tells_its_kind_is_a_reference(rule):
    asset = rule("kit:planner and the `gone` skill, subagent_type: string")
    assert [(each.kind, each.name, each.location) for each in asset.references] == [
        ("skill", "gone", asset.body[2].location)
    ]


def test_text_is_joined_at_a_mention_but_not_at_a_directive(rule):
    body = rule("a TodoWrite b\n<!-- harnessc:only pi -->\nkit:review\n<!-- harnessc:end -->\nWebFetch").body
    assert [(part.kind, part.text, part.location.line, part.only) for part in without_mentions(body)] == [
        ("text", "a TodoWrite b\n", 1, ()),
        ("text", "kit:review\n", 3, ("pi",)),
        ("text", "WebFetch", 5, ()),
    ]


@pytest.mark.parametrize("target", [name for name in TARGETS if name != "pi-core"])
def test_a_name_that_stays_changes_no_byte_and_no_loss(tmp_path, target):
    """Each line has a trap that must see across the name. The long rule fits Codex's cap only if names are text."""
    body = "`a NAME @docs/x` ${NAME} @NAME\n$10 NAME $11\n```sh\nNAME $12\n```\n"

    def built(name):
        paths = ["agents/a.md", "commands/c.md", "rules/r.md", "skills/s/SKILL.md"]
        files = dict.fromkeys(paths, document(body=body.replace("NAME", name))) | {"rules/l.md": f"{name} " * 700}
        bundle = bundle_of(tmp_path / name, files, target)
        texts = {path: file.content.replace(name.encode(), b"NAME") for path, file in bundle.files.items()}
        return {path: text for path, text in texts.items() if path.endswith((".md", ".mdc", ".toml"))}, bundle.losses

    assert built("MultiEdit") == built("MultiEdat")
