"""The text of an asset, cut into plain text and the pieces that each harness spells in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from harnessc_ir.diagnostics import Kind, Location


class PartKind(StrEnum):
    TEXT = "text"
    ESCAPED = "escaped"  # `\$1`; the value is the text that it stands for.
    ARGUMENTS = "arguments"
    ARGUMENT = "argument"  # The value is its index, from 0.
    SHELL = "shell"  # The value is the command.
    FILE = "file"  # `@path` of a file in the pack; the value is its path there.
    LINK = "link"  # A relative link's destination; the value is its path in the pack, or empty if it is dead.
    PACK_ROOT = "pack-root"  # The root variable with the path after it; the value is that path, if the pack has it.
    SKILL_DIR = "skill-dir"
    PROJECT_DIR = "project-dir"
    # The name of another asset. The value is its kind and its name in the pack, as in `skill:review`. If the pack has
    # no such asset, the name is as written, and the value is empty where the text does not tell the kind either.
    MENTION = "mention"
    TOOL = "tool"  # The name of one of Claude Code's tools; the value is that name in `harnessc_ir.tools`.
    SESSION_ID = "session-id"
    VARIABLE = "variable"  # One that only Claude Code fills in, such as `${CLAUDE_PLUGIN_DATA}`.


@dataclass(frozen=True, slots=True)
class Part:
    kind: PartKind
    text: str  # As written: joining the text of all parts gives the body back.
    location: Location
    value: str = ""
    only: tuple[str, ...] = ()  # The targets that get this part; empty for all.
    inner: "tuple[Part, ...]" = ()  # A shell command, cut at its placeholders: joining them gives the value back.


@dataclass(frozen=True, slots=True)
class Mention:
    """The name of an asset in text that is not cut into parts: a header's value, or Markdown beside a skill."""

    text: str
    value: str  # As that of a part of kind MENTION.
    location: Location
    start: int  # In characters.
    item: int = 0  # Which text it is in, where the value is a list.


Body = tuple[Part, ...]

BUILT_IN_AGENTS = ("general-purpose", "Explore", "Plan")  # Those of Claude Code that a pack's text may ask for.
NAMES = (PartKind.MENTION, PartKind.TOOL)


def named(mention: Mention | Part) -> tuple[Kind, str] | None:
    """The kind and name of what a mention means, which the pack may not have."""
    kind, _, name = mention.value.partition(":")
    return (Kind(kind), name) if name else None


def with_inner(body: Body) -> list[Part]:
    return [*body, *(inner for part in body for inner in part.inner)]


def without_mentions(body: Body) -> Body:
    """The parts as they would be if the names of assets and tools were plain text."""
    if not any(part.kind in NAMES for part in body):
        return body
    runs: list[list[Part]] = []
    for part in body:
        if runs and _is_cut_at_a_name(runs[-1][-1], part):
            runs[-1].append(part)
        else:
            runs.append([part])
    return tuple(
        Part(PartKind.TEXT, plain_text(run), run[0].location, only=run[0].only)
        if len(run) > 1 or run[0].kind in NAMES
        else run[0]
        for run in runs
    )


def _is_cut_at_a_name(before: Part, after: Part) -> bool:
    """A cut at a directive is not: a line lies between the two sides. Columns do not tell once a name is respelt."""
    return (
        (before.kind in NAMES or after.kind in NAMES)
        and {before.kind, after.kind} <= {PartKind.TEXT, *NAMES}
        and before.location.path == after.location.path
        and before.location.line + before.text.count("\n") == after.location.line
    )


def plain_text(body: Iterable[Part]) -> str:
    return "".join(part.text for part in body)
