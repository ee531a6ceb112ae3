"""How a harness spells an MCP server."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harnessc_ir import ValueKind
from harnessc_targets.spec.keys import Key, TimeUnit
from harnessc_targets.spec.layout import Home, Scope


@dataclass(frozen=True, kw_only=True)
class ServerFile:
    """The file at one layout's `mcp`. `{pack}` is the pack's name."""

    container: str = "mcpServers"
    # How a value names the layout's base, and the project. `.` is the folder in which the harness starts a server.
    # Without a spelling the placeholder stays as it is written, for the harness or a shim to fill in.
    base: str = ""
    project: str = ""
    variable: str = "${%(name)s}"
    with_default: str = "${%(name)s:-%(default)s}"  # Empty if a variable cannot have a default.
    unset_is_empty: bool = False  # So an empty default need not be written.
    sets_plugin_data: bool = False
    caveats: Mapping[ValueKind, str] = field(default_factory=dict)  # A loss for each server that has such a part.

    def in_home(self, home: Home, below: str = "") -> "ServerFile":
        """With its base in the harness's home folder, where a variable cannot fall back on another."""
        folder = f"{home.default}/{below}".rstrip("/")
        caveat = f"its files are looked for in ~/{folder}, even where {home.variable} names another folder"
        return replace(self, base=f"${{HOME}}/{folder}", caveats={**self.caveats, ValueKind.PACK_ROOT: caveat})


@dataclass(frozen=True, kw_only=True)
class McpFormat:
    files: Mapping[Scope, ServerFile]
    # The transports that it has, each with the keys of an entry. Besides a server's own attributes, a key may hold
    # `argv`, which is the command with its arguments, and `oauth`.
    entries: Mapping[str, tuple[Key, ...]]
    timeout_unit: TimeUnit = TimeUnit.MILLISECONDS
    kept: tuple[str, ...] = ()  # Other keys of the source format, which it reads as they are.
    oauth_keys: frozenset[str] = frozenset()  # An `oauth` with any other key is a loss.
    frame: Mapping[str, Any] = field(default_factory=dict)  # What stands beside the container.
    schema: str = "mcp"
    hyphen_is_underscore: bool = False  # It takes two names that differ only in these for one.
    bare_variable: re.Pattern[str] | None = None  # Text that it expands although it has no braces.
    without_a_file: str = ""  # What a user can do instead, where a layout has no `mcp`.
