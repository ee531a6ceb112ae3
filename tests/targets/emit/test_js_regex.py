import pytest

from harnessc_runtime.dispatch.matchers import matches_tool
from harnessc_targets.emit.js_regex import InvalidPattern, for_dispatcher, obstacle, takes, to_python


@pytest.mark.parametrize(
    ("matcher", "taken", "left"),
    [
        (r"^(?<x>a)b\k<x>$", "aba", "abb"),
        (r"^(a)?b\1$", "b", "ba"),
        ("B[^]sh", "Bash", "Bsh"),
        ("a[]|b", "b", "a]"),
        (r"B\ash", "MyBash", "Bsh"),
        (r"Bash\Z", "BashZ", "Bash"),
        (r"\p{Lu}", "p{Lu}", "B"),
        (r"a\cJ", "a\n", "acJ"),
        ("a{,2}", "a{,2}", "aa"),
        (r"^[\w-.]$", "-", "+"),
        ("(?<=^B|xx)ash", "Bash", "Cash"),
        ("(?<!B|xx)ash", "Cash", "xxash"),
        ("(?i:bash)", "Bash", "Bush"),
    ],
)
def test_a_pattern_means_what_it_does_in_javascript(matcher, taken, left):
    assert takes(matcher, taken) and not takes(matcher, left)


@pytest.mark.parametrize("matcher", ["(?i)Bash", "(?P<n>Bash)", "Ba++sh", "*.py", "Bash(", "Bash)", "[z-a]", "Bash\\"])
def test_what_javascript_refuses_matches_nothing_and_is_no_loss(matcher):
    with pytest.raises(InvalidPattern):
        to_python(matcher)
    assert not takes(matcher, "Bash") and not obstacle(matcher)


def test_a_server_still_matches_without_its_hyphens():
    assert matches_tool(for_dispatcher(r"mcp__my\-db__.*"), "mcp__my_db__query")
