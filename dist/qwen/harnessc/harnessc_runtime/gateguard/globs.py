"""Glob matching for search filters and exemptions, in time bounded by the pattern's length times the path's."""

from __future__ import annotations

from fnmatch import fnmatchcase

MAX_LENGTH = 256
_MAX_ALTERNATIVES = 64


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


def is_literal(glob: str) -> bool:
    return not any(char in glob for char in "*?[{")
