"""What a pack has because Claude Code can load it as a plugin."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc_ir.diagnostics import Location


@dataclass(frozen=True, kw_only=True)
class Option:
    """A value that Claude Code asks the plugin's user for, and fills in for `${user_config.NAME}`."""

    name: str
    location: Location
    default: str | None = None  # As it would be filled in. A sensitive option has none.
    sensitive: bool = False

    @property
    def variable(self) -> str:
        return f"CLAUDE_PLUGIN_OPTION_{self.name.upper()}"


@dataclass(frozen=True, kw_only=True)
class Plugin:
    name: str  # As Claude Code puts it before the names of its assets. It need not be in kebab-case.
    options: tuple[Option, ...] = ()
    # Its manifest with what its marketplace adds, less its hooks and servers. None if nothing declares it.
    manifest: Mapping[str, Any] | None = None
    places: tuple[str, ...] = ()  # The files and folders that Claude Code loads and the IR does not model.
    # The author's own manifests for other harnesses, by their paths.
    other_manifests: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
