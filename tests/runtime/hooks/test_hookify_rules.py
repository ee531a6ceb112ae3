import contextlib
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harnessc_runtime.hooks.hookify import patterns, rules

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
RULE = r"""---
name: protect-env  # a comment
event: File
action: block
tool_matcher: Edit | write

conditions:
  # another
  - field: file_path
    pattern: \.env$
  -
    operator: contains
    field: new_text
    pattern: "a: #b"
---

Ask the user.
---
Really.
"""


def pattern_of(value):
    return rules.parse(f"---\nname: a\npattern: {value}\n---\nm")["conditions"][0]["pattern"]


def test_a_rule_is_read_however_it_was_saved():
    rule = rules.parse(RULE)
    assert (rule["name"], rule["enabled"], rule["event"], rule["action"]) == ("protect-env", True, "file", "block")
    assert (rule["tools"], rule["message"]) == (["edit", "write"], "Ask the user.\n---\nReally.")
    assert [(each["field"], each["operator"], each["pattern"], each["line"]) for each in rule["conditions"]] == [
        ("file_path", "regex_match", r"\.env$", 10),
        ("new_string", "contains", "a: #b", 14),
    ]
    assert rules.parse("\ufeff" + RULE.replace("\n", "\r\n")) == rule


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"rm\s+-rf\b # why", r"rm\s+-rf\b"),
        ("a#b: c", "a#b: c"),
        (r'"\\d\t"', "\\d\t"),
        (r"'[''\d]' # why", r"['\d]"),
        ("|\n  a\n   #b\n", "a\n #b"),
        (">-\n  a\n  b", "a b"),
        (r"(?<x>a)\k<x>\(?<b", r"(?P<x>a)(?P=x)\(?<b"),
    ],
)
def test_values_follow_the_header_dialect(written, meant):
    assert pattern_of(written) == meant


@pytest.mark.parametrize(
    ("header", "line", "words"),
    [
        ("pattern: a\ncolour: red", 4, "unknown key"),
        ("pattern: a\npattern: b", 4, "twice"),
        ("event: bash", 1, "either"),
        ("pattern: a\nconditions:\n  - field: command", 4, "either"),
        ("pattern: a\nevent: shell", 4, "expected one of"),
        ("pattern: a\nenabled: maybe", 4, "expected one of"),
        ("pattern: a\ntool_matcher: mcp__.*", 4, "not a regex"),
        ("pattern: [ab]", 3, "single quotes"),
        ('pattern: a"', 3, "single quotes"),
        (r'pattern: "\d"', 3, "JSON"),
        ("pattern: 'a' b", 3, "after the closing quote"),
        ("pattern: (", 3, "not a valid regex"),
        ("pattern:", 3, "1 to 512"),
        ("pattern: " + "a" * 513, 3, "1 to 512"),
        ("pattern: a\n  b", 4, "indented"),
        ("conditions:\n- field: command", 4, "must be indented"),
        ("conditions:\n  - field: command", 4, "needs"),
        ("conditions:\n  - field: comand\n    pattern: a", 4, "expected one of"),
        ("conditions:" + "\n  - field: command\n    pattern: a" * 17, 3, "1 to 16"),
        ("pattern: a\n#" + "x" * 70_000, 1, "64 KiB"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_reported_at_its_line(header, line, words):
    with pytest.raises(rules.RuleError, match=words) as caught:
        rules.parse(f"---\nname: a\n{header}\n---\nm")
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text", ["", "name: a", "---\nname: a", "---\npattern: a\n---\nm", "---\nname: a\npattern: a\n---\n"]
)
def test_a_rule_needs_a_header_a_name_and_a_message(text):
    with pytest.raises(rules.RuleError):
        rules.parse(text)


def test_patterns_that_could_stall_are_told_from_everyday_ones():
    risky = ["(a+)+$", "(a|aa)*b", r"(a)\1", "(?<=a)b", "a.*b.*c", r"\w*a\w*!", "a?a?a?a?a?a?b", "(?=(a*)*b)"]
    plain = [
        r"rm\s+-rf\s+/",
        r"git\s+push.*--force",
        r"\.(env|pem)$",
        "(ab)+c",
        r"(sudo\s+)?rm",
        "a.*b|c.*d",
        "https?://",
    ]
    assert [pattern for pattern in risky + plain if patterns.risk(pattern)] == risky


PIECES = [
    *" \n:-#'\"|>[(\\a",
    "\n  ",
    "\n  - ",
    "\nconditions:",
    "\npattern: ",
    "field: ",
    "command",
    "\n---\n",
    "name: ",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_header_gives_a_rule_or_an_error_with_a_real_line(header):
    text = f"---\nname: a\n{header}\n---\nm"
    try:
        rule = rules.parse(text)
    except rules.RuleError as error:
        assert 1 <= error.line <= text.count("\n") + 1
    else:
        assert json.loads(json.dumps(rule)) == rule


@seeded
@given(st.text(min_size=1, max_size=20))
def test_any_text_survives_quoting(value):
    spellings = [json.dumps(value), *["'" + value.replace("'", "''") + "'"] * ("\n" not in value)]
    for spelling in spellings:
        text = f"---\nname: a\nconditions:\n - field: command\n   operator: equals\n   pattern: {spelling}\n---\nm"
        assert rules.parse(text)["conditions"][0]["pattern"] == value


@seeded
@given(
    st.lists(st.sampled_from([*"aBc|?*.", "(a|b)", "(bc)", "(?!a)", "[ab]", "(|c)"]), max_size=6).map("".join),
    st.text("abcAB", max_size=6),
)
def test_the_shortcut_never_hides_a_match(pattern, text):
    with contextlib.suppress(re.error):
        if re.search(pattern, text, re.IGNORECASE):
            assert any(needle in text.lower() for needle in patterns.needles(pattern))
