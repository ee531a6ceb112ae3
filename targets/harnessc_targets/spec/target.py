"""What a target is: tables about one harness."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from harnessc_ir import Kind, PartKind
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.manifests import Manifest
from harnessc_targets.spec.mcp import McpFormat


class Support(StrEnum):
    NATIVE = "native"
    BY_HOOK = "by hook"
    APPROXIMATED = "approximated"
    ABSENT = "absent"


class Feature(StrEnum):
    """Capabilities that a target's other tables do not already imply."""

    TOOL_LISTS = "agent tool lists"
    TOOL_SCOPES = "tool scopes"
    AGENT_MODELS = "agent models"
    EXPLICIT_SKILLS = "explicit-only skills"
    MCP = "MCP servers"


def native_except(others: Mapping[Feature, Support]) -> dict[Feature, Support]:
    return {feature: others.get(feature, Support.NATIVE) for feature in Feature}


class Trap(NamedTuple):
    """Plain text that a harness would misread, and the smallest edit that stops it."""

    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]  # A match that it leaves unchanged is no loss.
    danger: str  # What the harness would do with the text.


@dataclass(frozen=True, kw_only=True)
class Syntax:
    """How a harness reads the body of one kind of file. A placeholder without a spelling is put into words."""

    # `{}` stands for the part's value; for ARGUMENT, its index counted from `first_argument`.
    spellings: Mapping[PartKind, str] = field(default_factory=dict)
    first_argument: int = 0
    as_written: frozenset[PartKind] = frozenset()  # Parts that it reads just as the source format does.
    traps: tuple[Trap, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Naming:
    reserved: Mapping[Kind, frozenset[str]] = field(default_factory=dict)  # Its built-ins, by the form they would hide.
    command_separator: str = ""  # Between the folders of a nested command's name; empty if commands cannot nest.
    skills_are_commands: bool = False  # Skills and commands share one namespace.
    suffixes: Mapping[Kind, str] = field(default_factory=dict)  # Where a file does not end in `.md`.
    longest: Mapping[Kind, int] = field(default_factory=dict)  # Where a name must be shorter than a skill's may be.
    hides_its_folder: str = ""  # A command whose file has this stem keeps the others beside it from loading.
    reserved_pack_prefixes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The harness's words for what a pack's text says in Claude Code's."""

    typed_skill: str = "/"  # What a person types before a skill's name.
    agents: Mapping[str, str] = field(default_factory=dict)  # A built-in agent of Claude Code to the nearest subagent.
    # A neutral tool to the one that the model is offered. One with `{pack}` is ours, and starts only the pack's agents.
    tools: Mapping[str, str] = field(default_factory=dict)


def built_in_agents(general: str, explorer: str) -> dict[str, str]:
    """`Plan` changes no file, so where no subagent plans, the one that only reads is nearest."""
    return {"general-purpose": general, "Explore": explorer, "Plan": explorer}


@dataclass(frozen=True, kw_only=True)
class Listing:
    """What the harness sends on every turn about each skill, command and agent, in characters."""

    entry_cost: Mapping[Kind, int]  # For each form that it lists: the characters of one entry besides its two texts.
    description_shown: int | None = None  # Where it cuts a skill's description, if it does; 0 if it shows none.
    limit: int = 0  # The size of the skill and command listing past which it drops text; 0 if there is none.
    fixed_cost: int = 0  # Text that it adds once when the pack has anything to list.
    cuts_most: bool = False  # Few descriptions fit in what it shows, so a cut is a loss and no fault of the author.


@dataclass(frozen=True, kw_only=True)
class Target:
    name: str  # The bundle's name.
    harness: str  # The folder under harnessc_targets, and the name that `targets:` and `models:` use.
    title: str
    proved_with: str  # The version of the harness that loaded the bundle; empty if none ever has.
    load: str  # How a user loads the bundle; `{bundle}` is its folder and `{pack}` the pack's name.
    layouts: Mapping[Scope, Layout]
    files: Mapping[Kind, AssetFile]  # For skills, and for each kind that a layout has a folder for.
    support: Mapping[Feature, Support]
    listing: Listing
    manifests: tuple[Manifest, ...] = ()  # Of a bundle.
    mcp: McpFormat | None = None
    hooks: HookSupport | None = None
    quirks: str = ""  # The module whose `QUIRKS` does what no table can say. Only emitting imports it.
    native_rules: str = ""  # The module whose `RULES` are its own permission rules. Few packs need it imported.
    notes: Mapping[Feature, str] = field(default_factory=dict)  # What the matrix should add about a feature.
    naming: Naming = Naming()
    wording: Wording = Wording()
    # By the form of the file; RULE covers the context file.
    syntax: Mapping[Kind, Syntax] = field(default_factory=dict)
    explicit_syntax: Syntax | None = None  # For a skill that only a person starts, if that is read differently.
    lowered_rule_syntax: Syntax | None = None  # For a rule that becomes a skill, if that differs from a skill's.
    description_limit: int = 0  # The length past which it refuses a skill's description.
    lists_one_line: bool = False  # It shows only the first line of a skill's or command's description.
    tools: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # A neutral tool to its own.
    mcp_tool: Callable[[str, str], str | None] = lambda server, tool: None  # Its name for one; `*` is a whole server.
    unseen_tools: tuple[str, ...] = ()  # Neutral tools whose work it does without a hook being told that it is theirs.
    models: Mapping[str, str] = field(default_factory=dict)  # Tiers that have a valid name with no configuration.
    model_pattern: str = r"\S+"  # What a model id must look like.
    gateway_models: bool = False  # A gateway may serve any id, so one that pack.yaml configures need not match.
    is_source_harness: bool = False  # The source format is its own, so it has every tool and setting that one names.
    curated: bool = False  # Built from the pack's curation manifest, behind the safety gate.

    @property
    def skill_keys(self) -> Collection[str]:
        """The header keys that it accepts on a skill, besides name and description."""
        return self.files[Kind.SKILL].kept_by_name
