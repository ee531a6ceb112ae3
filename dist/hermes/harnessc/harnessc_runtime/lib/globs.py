"""The one glob matcher and the one brace expander. A match takes at most the pattern's length times the path's."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

MAX_LENGTH = 256
# An escaped brace is text, and so is a pair that offers no choice, as in a folder called `{{name}}`.
_BRACE_TOKEN = r"(?s)(?:\\.?|\{\{[^{},]*\}\}|\{[^{},]*\}|[^{},\\]+)+|[{},]"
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


class BraceLimit(ValueError):
    """Braces would expand past a limit. The one argument says which: "count", "size" or "depth"."""


def expand_braces(glob: str, count: int = 64, size: int = 64 * 1024, depth: int = 32) -> list[str]:
    """`*.{js,ts}` as `*.js` and `*.ts`. Raises BraceLimit before it builds more globs or characters than allowed."""

    def joined(heads: list[str], tails: list[str]) -> list[str]:
        check(len(heads) * len(tails), sum(map(len, heads)) * len(tails) + sum(map(len, tails)) * len(heads))
        return [head + tail for head in heads for tail in tails]

    def check(globs: int, characters: int) -> None:
        if globs > count or characters > size:
            raise BraceLimit("count" if globs > count else "size")

    tokens = re.findall(_BRACE_TOKEN, glob) if "{" in glob else [glob]
    unclosed = _unclosed(tokens, depth)
    opened: list[tuple[list[str], list[str]]] = []  # For each open brace: what precedes it, and its choices so far.
    current = [""]
    for index, token in enumerate(tokens):
        if token == "{" and index not in unclosed:
            opened.append((current, []))
            current = [""]
        elif token == "," and opened:
            choices = opened[-1][1]
            choices += current
            check(len(choices), sum(map(len, choices)))
            current = [""]
        elif token == "}" and opened:
            heads, choices = opened.pop()
            current = joined(heads, choices + current)
        else:
            current = joined(current, [token])
    return current


def _unclosed(tokens: list[str], depth: int) -> list[int]:
    """The places of the braces that never close, which are text."""
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token == "{":
            opened.append(index)
        elif token == "}" and opened:
            opened.pop()
        if len(opened) > depth:
            raise BraceLimit("depth")
    return opened


def matches(glob: str, path: str) -> bool:
    """Whether the whole path matches. `*` and `?` stay within a segment; `**` is any number of segments."""
    segments = path.split("/")
    reached = {0}
    for part in glob.split("/"):
        if part == "**" and reached:
            reached = set(range(min(reached), len(segments) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(segments) and _fits(part, segments[at])}
    return len(segments) in reached


def _fits(part: str, segment: str) -> bool:
    return fnmatchcase(segment, part) if "?" in part or "[" in part else matches_text(part, segment)


def matches_text(pattern: str, text: str) -> bool:
    """For a command, a host or a name, which has no segments: `*` is any text, and nothing else is special."""
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")  # Compiling a pattern for each rule would double a hook's time.
    at, end = len(first), len(text) - len(last)
    if at > end or not (text.startswith(first) and text.endswith(last)):
        return False
    for piece in middle:
        if (found := text.find(piece, at, end)) < 0:
            return False
        at = found + len(piece)
    return True


def from_gitignore(pattern: str) -> str:
    """The same pattern for `matches`, which knows no backslash, no `[^a]` and no `[[:digit:]]`."""
    return re.sub(_GITIGNORE_SYNTAX, _respelt, pattern) if "\\" in pattern or "[" in pattern else pattern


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
