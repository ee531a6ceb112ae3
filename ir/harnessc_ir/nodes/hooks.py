"""Hooks: the programs that a harness starts at its events."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from harnessc_ir.diagnostics import Kind, Location
from harnessc_ir.nodes.values import PackPath, pack_paths

# A script in a project's `.claude/`, named from the project's root, and not the file of a redirection.
_PROJECT_SCRIPT = re.compile(
    r"""(?P<redirect>>\s*["']?)?(?:\$\{?CLAUDE_PROJECT_DIR\}?(?P<quote>"?)/|(?<![^\s"'>])(?:\./)?)"""
    r"""(?P<path>\.claude/(?:[\w./-]+\.(?:sh|bash|py|[cm]?[jt]s|rb|pl|ps1)|hooks/[\w/-]+))(?![\w./-])"""
)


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

    @property
    def words(self) -> tuple[str, ...]:
        return (self.command, *(self.args or ()))

    @property
    def is_posix_command(self) -> bool:
        """Not one for PowerShell, nor a prompt, an agent or a request."""
        return self.type == "command" and self.written.get("shell") != "powershell"

    @property
    def pack_paths(self) -> list[PackPath]:
        return pack_paths(self.words)

    @property
    def names_plugin_data(self) -> bool:
        return any("CLAUDE_PLUGIN_DATA" in word for word in self.words)

    @property
    def names_plugin_options(self) -> bool:
        return "${user_config." in str(self.written)

    def from_pack_root(self) -> "Handler":
        """With each of a project's scripts named from the pack's root, and no longer from the project's."""

        def move(match: re.Match[str]) -> str:
            return match[0] if match["redirect"] else f"${{CLAUDE_PLUGIN_ROOT}}{match['quote'] or ''}/{match['path']}"

        command, *args = (_PROJECT_SCRIPT.sub(move, word) for word in self.words)
        return replace(self, command=command, args=self.args and tuple(args))


@dataclass(frozen=True, kw_only=True)
class Hook:
    """One matcher group."""

    kind: ClassVar[Kind] = Kind.HOOK
    name: str  # Its id: from the sidecar, inline, or made from the event and the fingerprint.
    location: Location
    pack: str = ""
    event: str
    matcher: str = ""
    handlers: tuple[Handler, ...] = ()
    description: str = ""
    fingerprint: str = ""
    has_empty_matcher: bool = False  # It is written as "", which not every harness takes for none.
