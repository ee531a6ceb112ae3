"""A whole pack, with the settings that emitters need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc_ir.diagnostics import Location
from harnessc_ir.nodes.assets import Agent, Asset, Command, Field, Resource, Rule, Skill
from harnessc_ir.nodes.hooks import Handler, Hook
from harnessc_ir.nodes.mcp import McpServer
from harnessc_ir.nodes.permissions import Effect, Permission
from harnessc_ir.nodes.plugin import Option, Plugin

Node = Asset | Hook | McpServer


@dataclass(frozen=True, kw_only=True)
class ScanExemption:
    path: str
    contains: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Curation:
    """Which skills and commands go into the curated package, and why the others do not."""

    location: Location
    package_name: str
    description: str = ""
    license: str = ""
    keywords: tuple[str, ...] = ()
    include_rules: tuple[str, ...] = ()
    exclude_rules: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    renamed_skills: Mapping[str, str] = field(default_factory=dict)
    excluded_skills: Mapping[str, str] = field(default_factory=dict)
    excluded_commands: Mapping[str, str] = field(default_factory=dict)
    allowed_hosts: tuple[str, ...] = ()
    exemptions: tuple[ScanExemption, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Pack:
    name: str  # In kebab-case.
    version: str = "0.0.0"
    description: str = ""
    author: str = ""
    license: str = ""
    license_text: str = ""
    license_file: str = "LICENSE"  # The name that it has in the pack.
    homepage: str = ""
    is_project: bool = False  # Read from a `.claude/` folder, whose scripts name `CLAUDE_PROJECT_DIR`.
    folder: str = ""  # The name of the folder that it was read from. No output depends on it.
    plugin: Plugin | None = None  # None for a project.

    agents: tuple[Agent, ...] = ()
    skills: tuple[Skill, ...] = ()
    commands: tuple[Command, ...] = ()
    rules: tuple[Rule, ...] = ()
    hooks: tuple[Hook, ...] = ()
    hook_rules: tuple[Resource, ...] = ()  # The hookify rules in `hooks/rules/`.
    mcp_servers: tuple[McpServer, ...] = ()
    permissions: tuple[Permission, ...] = ()
    settings: tuple[Field, ...] = ()  # What else the source configures and no bundle carries.

    curation: Curation | None = None
    models: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # Target, then tier, to a model id.
    rule_budget: int = 16_384  # Bytes of always-on rules in a context file.

    @property
    def assets(self) -> tuple[Asset, ...]:
        return (*self.agents, *self.skills, *self.commands, *self.rules)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return (*self.assets, *self.hooks, *self.mcp_servers)

    @property
    def has_content(self) -> bool:
        """A plugin may consist of what we do not model, such as a language server."""
        restricts = any(each.effect is not Effect.ALLOW for each in self.permissions)
        return bool(self.nodes or self.hook_rules or restricts or (self.is_declared and self.settings))

    @property
    def is_declared(self) -> bool:
        """It is a plugin with a manifest, or with an entry in a marketplace."""
        return bool(self.plugin and self.plugin.manifest)

    @property
    def plugin_name(self) -> str:
        """What Claude Code puts before the names of its assets and servers."""
        return self.plugin.name if self.plugin and self.is_declared else self.name

    @property
    def options(self) -> tuple[Option, ...]:
        return self.plugin.options if self.plugin else ()

    @property
    def handlers(self) -> list[tuple[Hook, Handler]]:
        return [(hook, handler) for hook in self.hooks for handler in hook.handlers]

    @property
    def has_foreign_hooks(self) -> bool:
        return any(handler.command and not handler.builtin for _, handler in self.handlers)

    @property
    def disables_hooks(self) -> bool:
        return any(setting.key == "disableAllHooks" and setting.value for setting in self.settings)

    def map_assets(self, change: Callable[[Any], Any]) -> "Pack":
        """With each asset replaced by what `change` makes of it, which is of the same kind."""
        return replace(
            self,
            agents=tuple(map(change, self.agents)),
            skills=tuple(map(change, self.skills)),
            commands=tuple(map(change, self.commands)),
            rules=tuple(map(change, self.rules)),
        )
