"""The text of an asset, cut into plain text and the pieces that each harness spells in its own way."""

from dataclasses import dataclass
from enum import StrEnum

from harnessc_ir.diagnostics import Location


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
    MENTION = "mention"  # The name of another asset of the pack; the value is its kind and name, as in `skill:review`.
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
    inner: "tuple[Part, ...]" = ()  # The variables and named arguments within a shell command.


Body = tuple[Part, ...]


def with_inner(body: Body) -> list[Part]:
    return [*body, *(inner for part in body for inner in part.inner)]


def plain_text(body: Body) -> str:
    return "".join(part.text for part in body)
