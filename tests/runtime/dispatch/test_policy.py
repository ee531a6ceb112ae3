import random

import pytest

from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import Event
from harnessc_runtime.permissions import agent_policy

READER = {"allow": [["Read", ""], ["Grep", ""]], "deny": [], "reads_by_shell": True, "free": ["update_plan"]}


def limits(allow=None, deny=()):
    def pairs(rules):
        return [list(rule.rstrip(")").partition("(")[::2]) for rule in rules]

    return {"allow": None if allow is None else pairs(allow), "deny": pairs(deny)}


@pytest.fixture
def allows(tmp_path):
    def judge(rules, tool, from_patch=False, **given):
        call = Call({"HOME": str(tmp_path)}, str(tmp_path), manifest={"pack": "demo", "agents": {"a": rules}})
        event = Event("PreToolUse", agent="a", cwd=str(tmp_path), tool=tool, input=given, from_patch=from_patch)
        return agent_policy.handle(event, call) is None

    return judge


@pytest.mark.parametrize("command", ["cat a", "cd src && rg -n x | head -5", "sed -n 1,9p a 2>/dev/null", "git diff"])
def test_a_read_only_agent_reads_through_the_shell(allows, command):
    assert allows(READER, "Bash", command=command)


@pytest.mark.parametrize(
    "command",
    [
        "touch a",
        "cat a > b",
        "> b",
        "ls; rm a",
        "sed -i s/a/b/ a",
        "cat $(touch a)",
        "apply_patch <<E\nx\nE",
        "cat 'a",
        7,
    ],
)
def test_a_read_only_agent_cannot_write_through_it(allows, command):
    assert not allows(READER, "Bash", command=command)


def test_tools_that_are_not_listed_are_denied(allows):
    assert not allows(READER, "Edit", from_patch=True, file_path="a")
    assert not allows(READER, "mcp__srv__write")
    assert not allows(READER, "something_new")
    assert allows(READER, "update_plan")
    assert not allows(limits([]), "Bash", command="ls")
    assert allows(limits(["mcp__my-srv"]), "mcp__my_srv__ping")
    assert not allows(limits(["mcp__srv__ping"]), "mcp__srv__ping_and_write")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git log", True),
        ("cd a && git  log -3 2>&1", True),
        ("bash -lc 'git log; npm test'", True),
        ("git logo", False),
        ("npm test -- x", False),
        ("git log && git push", False),
        ("git log $(git push)", False),
        ("git log > out", False),
        ("GIT_PAGER=rm git log", False),
        ("sudo git log", False),
        ("git log | cat", False),
    ],
)
def test_each_command_of_a_line_must_be_in_scope(allows, command, expected):
    assert allows(limits(["Bash(git log:*)", "Bash(npm test)"]), "Bash", command=command) is expected


@pytest.mark.parametrize(
    ("scope", "path", "expected"),
    [
        ("specs/**", "specs/a/b.md", True),
        ("specs/**", "specs/../a.md", False),
        ("specs/**", "specs2/a.md", False),
        ("specs/**", "src/specs/a.md", False),
        ("./specs/*.md", "specs/a/b.md", False),
        ("/.github/**", ".github/a", True),
        ("*.md", "docs/a.md", True),
        ("*.md", "../a.md", False),
        ("~/notes/", "notes/a", True),
        ("//nowhere/**", "/nowhere/a", True),
    ],
)
def test_path_scopes(allows, scope, path, expected):
    assert allows(limits([f"Write({scope})"]), "Write", file_path=path) is expected


def test_a_link_does_not_lead_out_of_a_scope_or_around_a_denial(allows, tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/link").symlink_to(tmp_path / ".env")
    assert not allows(limits(["Write(specs/**)"]), "Write", file_path="specs/link")
    assert not allows(limits(deny=["Write(.env)"]), "Edit", file_path="specs/link")


def test_a_denied_scope_leaves_the_rest_of_the_tool(allows):
    rules = limits(deny=["Bash(git push:*)", "WebFetch(domain:example.com)"])
    assert allows(rules, "Bash", command="git status")
    assert not allows(rules, "Bash", command="true && sudo /usr/bin/git push")
    assert not allows(rules, "WebFetch", url="https://EXAMPLE.com/a")
    assert allows(rules, "WebFetch", url="https://example.org/example.com")


def test_a_policy_binds_only_the_agent_that_it_names(bundle):
    hook = {"id": "pre:agent-policy", "builtin": "agent-policy", "agents": ["demo:reviewer"]}
    bundle.register(hook, agents={"reviewer": READER})
    assert "Its tools are: Read, Grep." in bundle.patch("*** Add File: a", agent_type="demo:reviewer")["deny"]
    assert bundle.patch("*** Add File: a", agent_type="reviewer") == bundle.patch("*** Add File: a") == {}


def test_a_line_too_complex_to_read_is_within_every_denied_scope(allows):
    rules = limits(deny=["Bash(git push:*)"])
    assert allows(rules, "Bash", command="echo $(echo $(git status))")
    assert not allows(rules, "Bash", command="echo $(" * 40 + "git push" + ")" * 40)


@pytest.mark.parametrize(
    ("scope", "denied", "allowed"),
    [
        ("secrets/[ab].key", "secrets/a.key", "secrets/c.key"),
        ("[[:digit:]].key", "deep/7.key", "d.key"),
        (r"[a\]].key", "].key", "b.key"),
        (r"[a\-c].key", "-.key", "b.key"),
        (r"app/\[id\]/*", "app/[id]/page.tsx", "app/i/page.tsx"),
    ],
)
def test_a_denied_path_may_have_brackets(allows, scope, denied, allowed):
    rules = limits(deny=[f"Write({scope})"])
    assert [allows(rules, "Write", file_path=path) for path in (denied, allowed)] == [False, True]


def test_path_scopes_agree_with_gitignore(allows):
    pathspec = pytest.importorskip("pathspec")  # The oldest Python that runs these tests has only pytest.
    chance = random.Random(1)
    pieces = ["a", "b", ".", "*", "?", "[ab]", "[!a]", "[^b]", "[a-c]", "[]a]", r"\*", r"\[", "a**", "+"]
    names = ["a", "b", "c", "ab", "ba", "a.b", ".a", "*", "[", "]", "a+", "abc"]
    matched = 0
    for _ in range(600):
        parts = ["".join(chance.choices(pieces, k=chance.randint(1, 2))) for _ in range(chance.randint(1, 2))]
        if "." in parts or ".." in parts:
            continue
        scope = chance.choice(["", "", "/", "**/"]) + chance.choice(["/", "/**/"]).join(parts)
        spec = pathspec.GitIgnoreSpec.from_lines([scope])
        for path in ("/".join(chance.choices(names, k=chance.randint(1, 3))) for _ in range(8)):
            # pathspec lets a negated bracket take a slash, which git does not.
            expected = spec.match_file(path)
            if expected and "/" in path and ("[!" in scope or "[^" in scope):
                continue
            matched += expected
            assert allows(limits(deny=[f"Write({scope})"]), "Write", file_path=path) is not expected, (scope, path)
    assert matched > 200


def test_a_pattern_with_the_plugins_name_takes_no_skill_of_another(allows):
    assert allows(limits(["Skill(demo:*)"]), "Skill", skill="demo:mine")
    assert allows(limits(["Skill(demo:mine)"]), "Skill", skill="mine")
    assert allows(limits(["Skill(mi*)"]), "Skill", skill="demo:mine")
    assert not allows(limits(["Skill(demo:*)"]), "Skill", skill="theirs")
    assert not allows(limits(["PowerShell(demo:*)"]), "PowerShell", command="Remove-Item a")
