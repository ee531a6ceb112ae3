"""A harness as it is on a user's machine: its program, and what it waits for the user to approve.

A target says so in the `HOST` of its `host.py`, which no build imports. Trust records are only ever read.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.outputs import Fragment
from harnessc_targets.spec.target import Target


@dataclass(frozen=True, kw_only=True)
class Installed:
    """One pack's install for one harness."""

    layout: Layout
    base: Path
    home: Path
    user_base: Path  # The harness's own folder in the home.
    env: Mapping[str, str]
    files: Sequence[str]  # Those of ours, shared ones included.
    hooks: Sequence[tuple[str, int, Any]]  # Ours in the shared file `layout.hooks`: the event, position and entry.
    has_servers: bool
    read: Callable[[Path], Mapping[str, Any]]  # The data of a JSON, TOML or YAML file; empty if it cannot be read.

    @property
    def in_project(self) -> bool:
        return self.layout.scope is Scope.PROJECT

    @property
    def folders(self) -> list[str]:
        """The base and the folders above it, nearest first: to trust one is to trust what lies below it."""
        return [str(folder) for folder in (self.base, *self.base.parents)]

    def setting(self, file: Path, *keys: str) -> Any:
        value: Any = self.read(file)
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def items(self, file: Path, *keys: str) -> list[Any]:
        value = self.setting(file, *keys)
        return value if isinstance(value, list) else []

    def decision(self, file: Path, *keys: str, field: str = "") -> Any:
        """In a mapping from folders to decisions, the one for the project or for the nearest folder above it."""
        found = (self.setting(file, *keys, folder, *filter(None, [field])) for folder in self.folders)
        return next((value for value in found if value is not None), None)


@dataclass(frozen=True)
class ManualStep:
    text: str  # What to do, and what is skipped until then.
    is_certain: bool = True  # False if no record tells whether it was done, so that `doctor` does not ask for it.


class Liberty(StrEnum):
    """What people put in a JSON file that strict JSON has not."""

    BOM = "a byte order mark"
    COMMENTS = "comments"
    TRAILING_COMMAS = "trailing commas"


@dataclass(frozen=True, kw_only=True)
class Host:
    program: str
    version_arguments: tuple[str, ...] = ("--version",)
    refuses: tuple[Liberty, ...] = ()  # With one of these in the file that registers them, it runs no hook.
    # For a settings file that we add to, the others that the harness merges with it, key by key.
    merged_settings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # For a project's settings file, the one that the harness reads on top of it and that can be one person's.
    personal_settings: Mapping[str, str] = field(default_factory=dict)
    skill_switch: Callable[[str], Fragment] | None = None  # The project setting that hides the skill of this name.
    model_switch: Callable[[str, str], Fragment] | None = None  # The one that makes a tier mean this model.
    steps_left: Callable[[Installed], Iterable[ManualStep]] = lambda installed: ()


def host_of(target: Target) -> Host:
    module = f"harnessc_targets.{target.harness}.host"
    host: Host = import_module(module).HOST if find_spec(module) else Host(program=target.harness)
    return host
