"""The one glob matcher. Its time is bounded by the pattern's length times the path's."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

MAX_LENGTH = 256
_MAX_ALTERNATIVES = 64
# An escaped character, or a bracket expression: whether it is negated, and its members.
_GITIGNORE_SYNTAX = r"\\(.)|\[([!^]?)(\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*)\]"
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "cntrl": "\x01-\x1f\x7f",
    "digit": "0-9",
    "graph": '"-.0-~!',
    "lower": "a-z",
    "print": " -.0-~",
    "punct": '"-.:-@[-`{-~!',
    "space": " \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def alternatives(glob: str) -> list[str]:
    """`*.{js,ts}` as `*.js` and `*.ts`. Raises ValueError past the limit."""
    done, pending = [], [glob]
    while pending:
        current = pending.pop()
        inside, closed, tail = current.partition("}")
        head, opened, choices = inside.rpartition("{")
        if opened and closed:
            pending += [head + choice + tail for choice in choices.split(",")]
        else:
            done.append(current)
        if len(done) + len(pending) > _MAX_ALTERNATIVES:
            raise ValueError(f"{glob} has too many alternatives")
    return done


def matches(glob: str, path: str) -> bool:
    """Whether the whole path matches. `*` and `?` stay within a segment; `**` is any number of segments."""
    segments = path.split("/")
    reached = {0}
    for part in glob.split("/"):
        if part == "**" and reached:
            reached = set(range(min(reached), len(segments) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(segments) and fnmatchcase(segments[at], part)}
    return len(segments) in reached


def from_gitignore(pattern: str) -> str:
    """The same pattern for `matches`, which knows no backslash, no `[^a]` and no `[[:digit:]]`."""
    return re.sub(_GITIGNORE_SYNTAX, _respelt, pattern)


def _respelt(match: re.Match[str]) -> str:
    escaped, negated, inside = match.groups()
    if escaped:
        return f"[{escaped}]" if escaped in "*?[" else escaped
    members = re.findall(r"\[:([a-z]+):\]|\\(.)|(.)", inside)
    spelt = "".join(
        _CLASSES.get(name, "") + plain + (char if char not in "]-!" else "") for name, char, plain in members
    )
    # With no backslash, these three are members only in one place each.
    first, late, last = (char * (("", char, "") in members) for char in "]!-")
    return (
        "!"
        if (negated, first, spelt, late) == ("", "", "", "!")
        else f"[{'!' * bool(negated)}{first}{spelt}{late}{last}]"
    )


def is_literal(glob: str) -> bool:
    return not any(char in glob for char in "*?[{")
