"""The two kinds of asset that start a program: hooks and MCP servers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from harnessc_ir.diagnostics import Kind, Location


@dataclass(frozen=True, kw_only=True)
class Handler:
    location: Location
    type: str = "command"
    command: str = ""
    args: tuple[str, ...] | None = None  # With args, the command runs without a shell.
    timeout: float | None = None  # Seconds.
    background: bool = False
    builtin: str = ""  # NAME in `harnessc-hook NAME [PROFILES]`; empty for a foreign handler.
    profiles: tuple[str, ...] = ()
    written: Mapping[str, Any] = field(default_factory=dict)  # Every key, as in the source.


@dataclass(frozen=True, kw_only=True)
class Hook:
    """One matcher group."""

    kind: ClassVar[Kind] = Kind.HOOK
    name: str  # Its id: from the sidecar, inline, or made from the event and the fingerprint.
    location: Location
    event: str
    matcher: str = ""
    handlers: tuple[Handler, ...] = ()
    description: str = ""
    fingerprint: str = ""


@dataclass(frozen=True, kw_only=True)
class McpServer:
    """Strings keep their `${VAR}` and `${VAR:-default}` references."""

    kind: ClassVar[Kind] = Kind.MCP
    name: str
    location: Location
    transport: str = "stdio"  # Or http, sse, ws.
    command: str = ""
    args: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: str = ""
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    timeout: int | None = None  # Milliseconds.
    description: str = ""
    enabled: bool = True  # False for an entry of the catalogue that nobody asked for.
    extra: Mapping[str, Any] = field(default_factory=dict)
