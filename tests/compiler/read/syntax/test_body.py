import pytest

from harnessc_ir import Location, plain_text


@pytest.mark.parametrize(
    "body",
    [
        "${{ matrix.os }} {% if x %} {# c #}",
        "It costs $1.50, or $40, or $5 a month.",
        "```sh\nawk '{print $1}'\n```\n",
        "Use `a!` or `b!` here. Wow!`x`",
        "```\n!`date`\n```\n",
        "@media and stash@{2} and me@example.com and @missing.md",
        "${userId} and ~/.claude/x.py",
        "[x](url) [y](https://example.com/a.md) [z](#top) `[w](gone.md)`",
        "\"\"\"a\"\"\" '''b''' \\d",
        "```\n<!-- harnessc:include nothing.md -->\n```\n`<!-- harnessc:end -->`\n",
    ],
)
def test_look_alikes_stay_plain_text(read_header, body):
    result = read_header("command", "description: d", body)
    assert (result.marked, plain_text(result.asset.body), result.codes) == ([], body, [])


@pytest.mark.parametrize(
    ("body", "marked"),
    [
        ("Fix $ARGUMENTS.", [("arguments", "$ARGUMENTS", "")]),
        ("```\n$ARGUMENTS\n```", [("arguments", "$ARGUMENTS", "")]),
        ("$0 then $ARGUMENTS[1]", [("argument", "$0", "0"), ("argument", "$ARGUMENTS[1]", "1")]),
        (r"\$1", [("escaped", r"\$1", "$1")]),
        ("Now: !`date -u`", [("shell", "!`date -u`", "date -u")]),
        ("```!\na\nb\n```\n", [("shell", "```!\na\nb\n```", "a\nb")]),
        ("$CLAUDE_PLUGIN_ROOT/commands/a.md.", [("pack-root", "$CLAUDE_PLUGIN_ROOT/commands/a.md", "commands/a.md")]),
        ("${CLAUDE_PLUGIN_ROOT}/later.txt", [("pack-root", "${CLAUDE_PLUGIN_ROOT}", "")]),
        ("${CLAUDE_SKILL_DIR}/x", [("skill-dir", "${CLAUDE_SKILL_DIR}", "")]),
    ],
)
def test_placeholders_are_typed_and_the_text_is_kept(read_header, body, marked):
    result = read_header("command", "description: d", body)
    assert (result.marked, plain_text(result.asset.body)) == (marked, body)


def test_named_arguments_get_their_index(read_header):
    result = read_header("skill", "description: d\narguments: [issue, branch]", "$branch $issue $other")
    assert result.marked == [("argument", "$branch", "1"), ("argument", "$issue", "0")]


@pytest.mark.parametrize(
    ("kind", "body"), [("agent", "$ARGUMENTS $1 !`date`"), ("rule", "$ARGUMENTS $1"), ("skill", "WHERE id = $1")]
)
def test_what_takes_no_arguments_has_no_placeholders(read_header, kind, body):
    assert read_header(kind, "description: d", body).marked == []


def test_a_digit_in_inline_code_is_reported(read_header):
    (found,) = read_header("command", "description: d", "Run\n`awk '{print $1}'`").diagnostics
    assert (found.code, found.location) == ("ambiguous-argument", Location("commands/a.md", 5, 14))


def test_links_and_files_resolve_to_paths_in_the_pack(read_files):
    body = "[a](refs/a%20b.md#top) [b](../../notes.md) [c](gone.md) [d](../../../out.md) @./refs/t.md\n[e]: refs/t.md\n"
    others = dict.fromkeys(["skills/s/refs/a b.md", "skills/s/refs/t.md", "notes.md"], "")
    assert read_files({"skills/s/SKILL.md": body, **others}).marked == [
        ("link", "refs/a%20b.md#top", "skills/s/refs/a b.md"),
        ("link", "../../notes.md", "notes.md"),
        ("link", "gone.md", ""),
        ("link", "../../../out.md", ""),
        ("file", "@./refs/t.md", "skills/s/refs/t.md"),
        ("link", "refs/t.md", "skills/s/refs/t.md"),
    ]


def test_references_come_from_the_header_and_the_body(read_header):
    asset = read_header("command", "agent: kit:planner", 'Use the `tdd` skill, and subagent_type="p::a".').asset
    assert [(ref.kind, ref.name) for ref in asset.references] == [
        ("agent", "kit:planner"),
        ("skill", "tdd"),
        ("agent", "p::a"),
    ]


def test_an_include_is_filled_in_and_keeps_its_own_location(read_files):
    rule = read_files(
        {
            "rules/r.md": "A\n<!-- harnessc:include partials/x.md -->\nD\n",
            "partials/x.md": b"\xef\xbb\xbfB\r\n<!-- harnessc:include partials/y.md -->\r\n",
            "partials/y.md": "C",
        }
    ).asset
    assert [(part.text, part.location.path, part.location.line) for part in rule.body] == [
        ("A\n", "rules/r.md", 1),
        ("B\n", "partials/x.md", 1),
        ("C\n", "partials/y.md", 1),
        ("D\n", "rules/r.md", 3),
    ]


def test_an_only_block_marks_its_parts_and_includes(read_files):
    text = "A\n<!-- harnessc:only claude, Codex -->\nB\n<!-- harnessc:include x.md -->\n<!-- harnessc:end -->\nD"
    rule = read_files({"rules/r.md": text, "x.md": "C\n"}).asset
    both = ("claude", "codex")
    assert [(part.text, part.only) for part in rule.body] == [("A\n", ()), ("B\n", both), ("C\n", both), ("D", ())]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("x\n<!-- harnessc:only pi -->\n", 2, "never closed"),
        ("<!-- harnessc:end -->\n", 1, "no `only` block"),
        ("<!-- harnessc:only pi -->\n<!-- harnessc:only codex -->\n", 2, "inside another"),
        ("<!-- harnessc:only -->\n", 1, "no target is named"),
        ("<!-- harnessc:only vim -->\n", 1, "no target 'vim'"),
        ("<!-- harnessc:import x.md -->\n", 1, "no directive 'import'"),
        ("<!-- harnessc: only pi -->\n", 1, "never closed"),
        ("<!-- harnessc:include x.md -->\n", 1, "has no 'x.md'"),
        ("see <!-- harnessc:include x.md -->\n", 1, "a line of its own"),
    ],
)
def test_a_directive_that_cannot_be_followed_is_an_error(read_files, text, line, cause):
    result = read_files({"rules/r.md": text})
    assert result.found == [("invalid-directive", "rules/r.md", line)]
    assert cause in result.diagnostics[0].message


@pytest.mark.parametrize(
    ("above", "margin"),
    [
        ("- ```\n  never closed\n\n", ""),
        ("- ```\n  never closed\n", ""),
        ("> ```\n> never closed\n", ""),
        ("- item\n", "  "),
        ("- item\n\n", "    "),
        ("1. item\n\n", "\t\t"),
        ("<div>\n", ""),
        ("<div>a</div>\n", "    "),
        ("<rules>\n\n", "    "),
        ("A stray `\n", ""),
        ("    ```\n\n", ""),
    ],
)
def test_a_directive_is_followed_where_its_author_expects(read_files, above, margin):
    block = "".join(f"{margin}{line}\n" for line in ["<!-- harnessc:only codex -->", "B `", "<!-- harnessc:end -->"])
    body = read_files({"rules/r.md": above + block}).asset.body
    assert [(part.text, part.only) for part in body] == [(above, ()), (f"{margin}B `\n", ("codex",))]


@pytest.mark.parametrize(
    "example",
    [
        "Like this:\n\n    @\n",
        "Like this:\n\n\t@\n",
        "<example>\n```\n@\n```\n</example>\n",
        "<example>\n    ```\n    @\n\n    @\n    ```\n</example>\n",
        "- item\n\n      ```\n      @\n      ```\n",
        "- item\n  ~~~\n  @\n  ~~~\n",
    ],
)
@pytest.mark.parametrize("live", ["<!-- harnessc:end -->", "!`date`", "@a.md"])
def test_an_example_in_a_code_block_stays_text(read_header, example, live):
    body = example.replace("@", live)
    result = read_header("command", "description: d", body)
    assert (result.marked, plain_text(result.asset.body), result.codes) == ([], body, [])


@pytest.mark.parametrize("margin", ["    ", "> ", "> > "])
def test_an_indented_or_quoted_shell_fence_is_an_example(read_header, margin):
    body = f"Like this:\n\n{margin}```!\n{margin}date\n{margin}```\n"
    assert read_header("command", "description: d", body).marked == []


@pytest.mark.parametrize(("before", "after"), [("!`", "`"), ("```!\n", "\n```")])
def test_a_shell_command_is_cut_at_its_placeholders(read_header, before, after):
    command = r"go $ARGUMENTS $3 $ARGUMENTS[1] $file ${CLAUDE_SKILL_DIR} \$1 $HOME TodoWrite | awk '{print $2}'"
    written = before + command + after
    (shell,) = read_header("command", "description: d\narguments: [file]", written).asset.body
    assert plain_text(shell.inner) == shell.value == command
    placeholders = [part for part in shell.inner if part.kind != "text"]
    assert [(part.kind, part.value) for part in placeholders] == [
        ("arguments", ""),
        ("argument", "3"),
        ("argument", "1"),
        ("argument", "0"),
        ("skill-dir", ""),
        ("escaped", "$1"),
    ]
    assert all(part.location == shell.location.after(written, written.index(part.text)) for part in placeholders)


def test_a_shell_fence_does_not_swallow_a_directive(read_header):
    body = "- ```!\n  a\n<!-- harnessc:only codex -->\n  b\n  ```\n"
    assert read_header("command", "description: d", body).codes == ["invalid-directive"]
