"""What the compiler tells its user: diagnostics about the source, and losses on the way to a target."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    AGENT = "agent"
    SKILL = "skill"
    COMMAND = "command"
    RULE = "rule"
    HOOK = "hook"
    MCP = "mcp"
    SETTING = "setting"


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


class Grade(StrEnum):
    BY_HOOK = "by-hook"
    APPROXIMATED = "approximated"
    DROPPED = "dropped"
    WIDENED = "widened"


@dataclass(frozen=True, order=True, slots=True)
class Location:
    """A place in the source. The path is relative to the pack, with forward slashes; lines and columns start at 1."""

    path: str
    line: int = 1
    column: int = 1

    def after(self, text: str, offset: int) -> "Location":
        """Where `text[offset]` is, given that `text` starts here."""
        lines = text.count("\n", 0, offset)
        column = offset - text.rfind("\n", 0, offset) if lines else self.column + offset
        return Location(self.path, self.line + lines, column)


class Cursor:
    """Locations for rising offsets, in time proportional to the text."""

    def __init__(self, text: str, start: Location) -> None:
        self.text, self.offset, self.location = text, 0, start

    def at(self, offset: int) -> Location:
        self.location = self.location.after(self.text[self.offset : offset], offset - self.offset)
        self.offset = offset
        return self.location


@dataclass(frozen=True, order=True, slots=True)
class Diagnostic:
    location: Location  # First, so that sorted() gives report order.
    code: str
    severity: Severity
    message: str
    help: str = ""
    target: str = ""  # Set when the finding concerns one bundle only.


@dataclass(frozen=True, order=True, slots=True)
class Loss:
    target: str
    location: Location
    kind: Kind
    asset: str
    field: str
    grade: Grade
    message: str

    @property
    def code(self) -> str:
        """The name by which `accept` in pack.yaml refers to this sort of loss."""
        return f"{self.grade}-{self.field}"
