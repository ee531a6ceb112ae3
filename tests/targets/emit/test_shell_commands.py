"""Placeholders inside a shell command, for a harness that runs the command and for one that does not."""

import pytest

from tests.support import bundle_of, document
from tests.targets.emitted import body


@pytest.mark.parametrize(
    ("target", "path", "wanted"),
    [
        ("claude", "commands/go.md", "!`go $ARGUMENTS $0 $ARGUMENTS[1] | awk '{print $1, \\$2}'`"),
        ("opencode", "commands/go.md", "!`go $ARGUMENTS $1 $2 | awk '{print $ 1, $ 2}'`"),
        (
            "codex",
            "skills/go/SKILL.md",
            "(run `go <the user's arguments> <argument 1> <argument 2> | awk '{print $1, $2}'` and use its output)",
        ),
    ],
)
def test_arguments_are_respelt_and_fields_of_awk_are_not(tmp_path, target, path, wanted):
    written = "!`go $ARGUMENTS $0 $ARGUMENTS[1] | awk '{print $1, \\$2}'`\n"
    assert body(bundle_of(tmp_path, {"commands/go.md": document(body=written)}, target), path) == wanted + "\n"
