"""The file that a harness takes an agent, a skill, a command or a rule in."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from harnessc_ir import Activation
from harnessc_targets.spec.keys import Key
from harnessc_targets.spec.layout import Scope


class FileFormat(Enum):
    MARKDOWN = auto()  # With a YAML header.
    TOML = auto()


@dataclass(frozen=True, kw_only=True)
class AssetFile:
    """A key of the source that none of `keys`, `kept` and `implied` accounts for is a loss."""

    keys: tuple[Key, ...] = ()  # In the order in which they are written.
    kept: tuple[Key, ...] = ()  # Keys that it reads as the source format does. They follow, in the source's order.
    implied: tuple[str, ...] = ()  # Attributes that hold without a key of their own.
    format: FileFormat = FileFormat.MARKDOWN
    body_key: str = ""  # Holds the body, in a format that has only keys.
    needs_body: bool = False  # The harness ignores a file with a blank body, so the description stands in for one.
    activations: tuple[Activation, ...] = (Activation.ALWAYS, Activation.ON_GLOBS)  # Those that a rule's file can say.

    @cached_property
    def kept_by_name(self) -> Mapping[str, Key]:
        return {key.name: key for key in self.kept}


def kept(names: str, scopes: frozenset[Scope] = frozenset(Scope)) -> tuple[Key, ...]:
    return tuple(Key(name, scopes=scopes) for name in names.split())


def skill_file(more_keys: str = "") -> AssetFile:
    """`SKILL.md` with the keys of the Agent Skills standard, and those of the source format that are named."""
    keys = (Key("name", "name"), Key("description", "description"))
    return AssetFile(keys=keys, kept=kept(f"license compatibility metadata {more_keys}"), implied=("explicit_only",))
