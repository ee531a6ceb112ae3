"""The four kinds of asset that are written in Markdown."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

from harnessc_ir.diagnostics import Kind, Location
from harnessc_ir.nodes.body import Body, Mention, Part, PartKind
from harnessc_ir.nodes.values import PackPath, pack_paths, strings_in
from harnessc_ir.tools import BASIC_TOOLS, SHELL_TOOLS, TOOL_LIST_KEYS, WRITING_TOOLS, ToolGrant

TIERS = ("haiku", "sonnet", "opus", "fable")
# A header key to the attribute that holds its meaning. A key without one can only be passed on, or reported as lost.
ATTRIBUTES = {
    "name": "declared_name",
    "description": "description",
    "model": "model",
    "tools": "tools",
    "disallowedTools": "disallowed_tools",
    "skills": "skills",
    "maxTurns": "max_turns",
    "effort": "effort",
    "color": "color",
    "background": "background",
    "when_to_use": "when_to_use",
    "argument-hint": "argument_hint",
    "allowed-tools": "allowed_tools",
    "disable-model-invocation": "explicit_only",
    "user-invocable": "user_invocable",
    "context": "context",
    "agent": "agent",
    "metadata": "metadata",
    "paths": "globs",
    "alwaysApply": "activation",
}
COMMAND_KEYS = frozenset(["hooks", "mcpServers"])  # The header keys whose values start programs.


@dataclass(frozen=True, slots=True)
class Field:
    """One key of a header, known or not, with its value as JSON data."""

    key: str
    value: Any
    location: Location
    target: str = ""  # Set for a key of the `targets:` block, which only that target sees.
    mentions: tuple[Mention, ...] = ()

    @property
    def pack_paths(self) -> list[PackPath]:
        """What the programs that it starts name in the pack."""
        return pack_paths(["\n".join(strings_in(self.value))]) if self.key in COMMAND_KEYS else []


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
    """A file that is passed on byte for byte, but for the names of assets in it."""

    path: str
    content: bytes
    executable: bool = False
    mentions: tuple[Mention, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Asset:
    kind: ClassVar[Kind]
    name: str  # Unique within its kind. A nested command or rule keeps its folders: `python/testing`.
    location: Location
    pack: str = ""  # The name of the pack that it was read from.
    copies: tuple[str, ...] = ()  # The other paths at which a project has the same asset, by a link or kept by hand.
    declared_name: str | None = None  # The name in its header, which need not be the one that counts.
    invoked_as: str = ""  # What Claude Code calls it after its plugin's name, where `name` does not tell.
    description: str = ""
    header: tuple[Field, ...] = ()
    # The text above its body. None where that was repaired or changed, and so says less than `header` does.
    written_header: str | None = None
    body: Body = ()
    references: tuple[Reference, ...] = ()
    only: tuple[str, ...] = ()  # The targets that get this asset; empty for all.
    skip: tuple[str, ...] = ()

    @property
    def called(self) -> str:
        """What Claude Code calls it in the source, without the plugin's name: `review:sec`."""
        return self.invoked_as or self.name.replace("/", ":")

    @property
    def states_description(self) -> bool:
        """Otherwise `description` is its first line."""
        return bool(self.get("description"))

    @property
    def mentions(self) -> list[Mention | Part]:
        """The names of what it points the model to. A name in a tool list only limits what it may use."""
        in_header = (each for field in self.header if field.key not in TOOL_LIST_KEYS for each in field.mentions)
        return [*in_header, *(part for part in self.body if part.kind is PartKind.MENTION)]

    def field(self, key: str) -> Field | None:
        for field in self.header:
            if field.key == key:
                return field
        return None

    def get(self, key: str, default: Any = None) -> Any:
        field = self.field(key)
        return default if field is None else field.value

    def locate_key(self, key: str) -> Location:
        """That key of its header, or else the file."""
        field = self.field(key)
        return field.location if field else self.location

    def locate(self, *attributes: str) -> Location:
        """The header key that gave the first of these attributes, or else the file."""
        written = {ATTRIBUTES.get(field.key): field.location for field in self.header}
        return next((written[name] for name in attributes if name in written), self.location)

    @property
    def native_keys(self) -> set[str]:
        """The keys of its `targets:` block, which are in a harness's own words."""
        return {field.key for field in self.header if field.target}


@dataclass(frozen=True, kw_only=True)
class Agent(Asset):
    kind = Kind.AGENT
    tools: tuple[ToolGrant, ...] | None = None  # None grants every tool; an empty list grants none.
    disallowed_tools: tuple[ToolGrant, ...] = ()
    model: Model | None = None
    skills: tuple[str, ...] = ()  # Loaded when it starts.
    max_turns: int | None = None
    effort: str = ""
    color: str = ""
    background: bool = False

    @property
    def restricted(self) -> bool:
        return self.tools is not None or bool(self.disallowed_tools)

    @property
    def denied_tools(self) -> list[str]:
        """Those that it is refused outright, and not only within a scope."""
        return [grant.tool for grant in self.disallowed_tools if not grant.scope]

    @property
    def scoped_grants(self) -> list[ToolGrant]:
        return [grant for grant in (*(self.tools or ()), *self.disallowed_tools) if grant.scope]

    @property
    def may_write(self) -> bool:
        """It has a tool that writes files. The shell does not count."""
        return self.has_any(WRITING_TOOLS)

    @property
    def may_change(self) -> bool:
        return self.has_any(WRITING_TOOLS | SHELL_TOOLS)

    def has_any(self, tools: frozenset[str]) -> bool:
        """Whether it keeps one of these, whole or with a scope."""
        granted = BASIC_TOOLS if self.tools is None else [grant.tool for grant in self.tools]
        return bool(tools.intersection(granted).difference(self.denied_tools))


@dataclass(frozen=True, kw_only=True)
class Invocable(Asset):
    argument_hint: str = ""
    allowed_tools: tuple[ToolGrant, ...] = ()  # Approved in advance; unlike an agent's list, it restricts nothing.
    model: Model | None = None
    explicit_only: bool = False  # Only a person may start it.
    user_invocable: bool = True
    when_to_use: str = ""
    context: str = ""  # With `fork` it runs in an agent, and not in the conversation.
    agent: str = ""  # That agent.
    globs: tuple[str, ...] = ()  # The model is told of it only once a matching file is in use.


@dataclass(frozen=True, kw_only=True)
class Skill(Invocable):
    kind = Kind.SKILL
    resources: tuple[Resource, ...] = ()  # Paths are relative to the skill's folder.
    metadata: Mapping[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def folder(self) -> str:
        """Empty for the skill at a pack's root."""
        return self.location.path.rpartition("/")[0]

    @property
    def mentions(self) -> list[Mention | Part]:
        return [*super().mentions, *(each for file in self.resources for each in file.mentions)]

    def source_of(self, path: str) -> str:
        """A path below its folder, as a path in the pack."""
        return f"{self.folder}/{path}".lstrip("/")


@dataclass(frozen=True, kw_only=True)
class Command(Invocable):
    kind = Kind.COMMAND
    subtask: bool = False  # OpenCode's spelling of `context: fork`, which other harnesses ignore.


class Activation(StrEnum):
    """When a rule reaches the model."""

    ALWAYS = "always"
    ON_GLOBS = "globs"
    ON_REQUEST = "request"  # When the model asks for it, going by its description.
    MANUAL = "manual"  # When a person names it.


@dataclass(frozen=True, kw_only=True)
class Rule(Asset):
    kind = Kind.RULE
    globs: tuple[str, ...] = ()  # With braces expanded, and relative to `directory`.
    activation: Activation = Activation.ALWAYS
    directory: str = ""  # The folder of the project that it holds for; empty for the root.
    is_instructions: bool = False  # From a file such as AGENTS.md, or one that it imports, so no budget applies to it.

    @property
    def scope(self) -> tuple[str, ...]:
        """The files that it holds for, as globs from the project's root; empty for all."""
        if not self.directory:
            return self.globs
        folder = re.sub(r"[*?[{}]", r"[\g<0>]", self.directory)
        return tuple(f"{folder}/{glob.removeprefix('./').lstrip('/')}" for glob in self.globs or ["**"])

    @property
    def has_paths(self) -> bool:
        """Its header has globs in Claude Code's own spelling, whether or not they decide its activation."""
        return bool(self.get("paths"))

    @property
    def is_always_on(self) -> bool:
        return self.activation is Activation.ALWAYS and not self.scope

    @property
    def waits_to_be_asked(self) -> bool:
        return self.activation in (Activation.ON_REQUEST, Activation.MANUAL)
