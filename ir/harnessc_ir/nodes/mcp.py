"""MCP servers."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from harnessc_ir.diagnostics import Kind, Location
from harnessc_ir.nodes.values import PackPath, ValuePart, pack_paths, parts_of


def in_tool_names(server: str) -> str:
    """A server's name as it stands in `mcp__SERVER__tool`."""
    return re.sub(r"[^\w-]", "_", server, flags=re.ASCII)


@dataclass(frozen=True, kw_only=True)
class McpServer:
    """Strings keep their `${VAR}` and `${VAR:-default}` references."""

    kind: ClassVar[Kind] = Kind.MCP
    name: str
    location: Location
    pack: str = ""
    copies: tuple[str, ...] = ()  # The other files of a project that have the same server.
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

    @property
    def values(self) -> list[str]:
        """The strings in which a placeholder is filled in."""
        return [self.command, *self.args, *self.env.values(), self.cwd, self.url, *self.headers.values()]

    @property
    def parts(self) -> list[ValuePart]:
        return [part for value in self.values for part in parts_of(value)]

    @property
    def pack_paths(self) -> list[PackPath]:
        return pack_paths(self.values)

    def map_values(self, change: Callable[[str], Any]) -> dict[str, Any]:
        """Each attribute that holds values, as JSON data, with `change` applied to them."""
        return {
            "command": change(self.command),
            "args": list(map(change, self.args)),
            "env": {key: change(value) for key, value in self.env.items()},
            "cwd": change(self.cwd),
            "url": change(self.url),
            "headers": {key: change(value) for key, value in self.headers.items()},
        }
