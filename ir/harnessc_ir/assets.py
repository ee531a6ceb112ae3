"""The four kinds of asset that are written in Markdown."""

from dataclasses import dataclass
from typing import Any, ClassVar

from harnessc_ir.body import Body
from harnessc_ir.diagnostics import Kind, Location

TIERS = ("haiku", "sonnet", "opus", "fable")


@dataclass(frozen=True, slots=True)
class Field:
    """One key of a header, known or not, with its value as JSON data."""

    key: str
    value: Any
    location: Location
    target: str = ""  # Set for a key of the `targets:` block, which only that target sees.


@dataclass(frozen=True, slots=True)
class ToolGrant:
    """One entry of a tool list: `Read`, `Bash(git log:*)` or `mcp__server__tool`."""

    tool: str
    scope: str
    location: Location

    def __str__(self) -> str:
        return f"{self.tool}({self.scope})" if self.scope else self.tool


@dataclass(frozen=True, slots=True)
class Model:
    tier: str  # One of TIERS, or empty for a model of another family.
    written: str


@dataclass(frozen=True, slots=True)
class Reference:
    """A mention of another asset that this one needs."""

    kind: Kind
    name: str
    location: Location


@dataclass(frozen=True, slots=True)
class Resource:
    """A file that is passed on byte for byte."""

    path: str
    content: bytes
    executable: bool = False


@dataclass(frozen=True, kw_only=True)
class Asset:
    kind: ClassVar[Kind]
    name: str  # Unique within its kind. A nested command or rule keeps its folders: `python/testing`.
    location: Location
    description: str = ""
    header: tuple[Field, ...] = ()
    body: Body = ()
    references: tuple[Reference, ...] = ()
    only: tuple[str, ...] = ()  # The targets that get this asset; empty for all.
    skip: tuple[str, ...] = ()

    def field(self, key: str) -> Field | None:
        for field in self.header:
            if field.key == key:
                return field
        return None

    def get(self, key: str, default: Any = None) -> Any:
        field = self.field(key)
        return default if field is None else field.value


@dataclass(frozen=True, kw_only=True)
class Agent(Asset):
    kind = Kind.AGENT
    tools: tuple[ToolGrant, ...] | None = None  # None grants every tool; an empty list grants none.
    disallowed_tools: tuple[ToolGrant, ...] = ()
    model: Model | None = None

    @property
    def restricted(self) -> bool:
        return self.tools is not None or bool(self.disallowed_tools)


@dataclass(frozen=True, kw_only=True)
class Invocable(Asset):
    argument_hint: str = ""
    allowed_tools: tuple[ToolGrant, ...] = ()  # Approved in advance; unlike an agent's list, it restricts nothing.
    model: Model | None = None
    explicit_only: bool = False  # Only a person may start it.


@dataclass(frozen=True, kw_only=True)
class Skill(Invocable):
    kind = Kind.SKILL
    resources: tuple[Resource, ...] = ()  # Paths are relative to the skill's folder.

    @property
    def folder(self) -> str:
        """Empty for the skill at a pack's root."""
        return self.location.path.rpartition("/")[0]

    def source_of(self, path: str) -> str:
        """A path below its folder, as a path in the pack."""
        return f"{self.folder}/{path}".lstrip("/")


@dataclass(frozen=True, kw_only=True)
class Command(Invocable):
    kind = Kind.COMMAND


@dataclass(frozen=True, kw_only=True)
class Rule(Asset):
    kind = Kind.RULE
    globs: tuple[str, ...] = ()  # With braces expanded. A rule without globs is always on.
