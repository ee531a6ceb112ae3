"""What a pack has because Claude Code can load it as a plugin."""

from dataclasses import dataclass
from typing import Any

from harnessc_ir.diagnostics import Location
from harnessc_ir.nodes.assets import Field, Resource


@dataclass(frozen=True, kw_only=True)
class Option:
    """A value that Claude Code asks the plugin's user for, and fills in for `${user_config.NAME}`."""

    name: str
    location: Location
    default: str | None = None  # As it would be filled in. A sensitive option has none.
    sensitive: bool = False
    required: bool = False

    @property
    def variable(self) -> str:
        return f"CLAUDE_PLUGIN_OPTION_{self.name.upper()}"


@dataclass(frozen=True, kw_only=True)
class OwnManifest:
    """One that the author wrote for another harness, with the files that it names, such as a logo."""

    path: str
    keys: tuple[Field, ...]
    files: tuple[Resource, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Plugin:
    name: str  # As Claude Code puts it before the names of its assets. It need not be in kebab-case.
    harness: str = ""  # Set if it was written for another harness, so that Claude Code cannot load it as it is.
    options: tuple[Option, ...] = ()
    places: tuple[str, ...] = ()  # The files and folders that Claude Code loads and the IR does not model.
    hook_modules: tuple[str, ...] = ()  # As `hooks/hooks.json` names them, from its own folder.
    # One manifest that says what its own, its marketplace's entry and pack.yaml do, less the hooks and servers.
    manifest: tuple[Field, ...] = ()  # Empty if it has neither a manifest nor an entry.
    listing: tuple[Field, ...] = ()  # The keys of that entry which only a marketplace can have.
    own_manifests: tuple[OwnManifest, ...] = ()

    def get(self, key: str) -> Any:
        return next((field.value for field in (*self.manifest, *self.listing) if field.key == key), None)
