"""A harness's key, and the meaning that it holds. Read forwards it gives a file; read backwards it parses one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from harnessc_targets.spec.layout import Scope

IN_A_BUNDLE = frozenset([Scope.BUNDLE])
IN_AN_INSTALL = frozenset(Scope) - IN_A_BUNDLE


@dataclass(frozen=True)
class Key:
    """With neither an attribute nor a constant, the target's quirks supply the value."""

    name: str
    attribute: str = ""  # Of the IR's node.
    # The attribute's value to the harness's. One that is not listed is a loss, and None is said by having no key.
    values: Mapping[Any, Any] | None = None
    constant: Any = None
    comma_separated: bool = False  # A list is written as one line.
    scopes: frozenset[Scope] = frozenset(Scope)


def same(names: str) -> tuple[Key, ...]:
    """Keys that have the names of their attributes."""
    return tuple(Key(name, name) for name in names.split())


def one_of(*values: Any) -> dict[Any, Any]:
    """The `values` of a key that the harness spells as the source does, but of which it knows only these."""
    return {value: value for value in values}


class TimeUnit(Enum):
    MILLISECONDS = auto()
    SECONDS = auto()
    WHOLE_SECONDS = auto()

    def count(self, milliseconds: int) -> float | None:
        """None for 0 in seconds, which a harness could take for no time at all."""
        if self is TimeUnit.MILLISECONDS:
            return milliseconds
        seconds = milliseconds / 1_000
        return (seconds if self is TimeUnit.SECONDS else math.ceil(seconds)) or None
