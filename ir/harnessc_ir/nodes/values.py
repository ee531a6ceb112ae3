"""The placeholders in a setting or a command. Only this module knows how the source format spells them.

Parts are worked out from the text and never stored beside it, so a text that is changed or blanked has no stale parts.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple


class ValueKind(StrEnum):
    TEXT = "text"
    VARIABLE = "variable"  # Of the environment.
    PACK_ROOT = "pack-root"
    PROJECT_DIR = "project-dir"
    PLUGIN_DATA = "plugin-data"


@dataclass(frozen=True, slots=True)
class ValuePart:
    kind: ValueKind
    text: str  # As written: joining the text of all parts gives the value back.
    name: str = ""
    default: str | None = None


class PackPath(NamedTuple):
    path: str  # As written after the pack's root, without the first slash; empty for the root itself.
    command: str  # The text that names it.


_FOLDERS = {
    "CLAUDE_PLUGIN_ROOT": ValueKind.PACK_ROOT,
    "CLAUDE_PROJECT_DIR": ValueKind.PROJECT_DIR,
    "CLAUDE_PLUGIN_DATA": ValueKind.PLUGIN_DATA,
}
_REFERENCE = re.compile(r"\$\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^${}]*))?\}")
_OPTION = re.compile(r"\$\{user_config\.(\w+)\}", re.ASCII)
# The path after the root variable as a shell reads it, and a redirection to it.
_PATH_IN_A_COMMAND = re.compile(r"""(>\s*"?)?\$\{?CLAUDE_PLUGIN_ROOT\}?"?(/[^\s"'`;&|<>()$:]*)?""")
_ROOT_WITH_PATH = re.compile(r"\$(?:\{CLAUDE_PLUGIN_ROOT\}|CLAUDE_PLUGIN_ROOT\b)((?:/[\w.@+-]*[\w@+-])*)")


@lru_cache(maxsize=4_096)  # Every target asks about the same values.
def parts_of(value: str) -> tuple[ValuePart, ...]:
    parts, done = [], 0
    for match in _REFERENCE.finditer(value):
        kind = _FOLDERS.get(match["name"], ValueKind.VARIABLE)
        parts += [ValuePart(ValueKind.TEXT, value[done : match.start()]), ValuePart(kind, match[0], *match.groups())]
        done = match.end()
    return tuple(part for part in (*parts, ValuePart(ValueKind.TEXT, value[done:])) if part.text)


def respelt(value: str, spell: Callable[[ValuePart], str]) -> str:
    """With each placeholder as `spell` writes it."""
    return "".join(part.text if part.kind is ValueKind.TEXT else spell(part) for part in parts_of(value))


def options_in(values: Iterable[str]) -> list[str]:
    """The names of the plugin's options that these use."""
    return list(dict.fromkeys(name for value in values for name in _OPTION.findall(value)))


def with_options(value: str, spell: Callable[[str], str | None]) -> str:
    """With each option as `spell` writes it, given its name. None leaves it as it is."""
    return _OPTION.sub(lambda match: match[0] if (spelt := spell(match[1])) is None else spelt, value)


def pack_paths(commands: Iterable[str]) -> list[PackPath]:
    """What these name below the pack's root, unless they only write there."""
    return [
        PackPath(path.lstrip("/"), command)
        for command in commands
        for redirection, path in _PATH_IN_A_COMMAND.findall(command)
        if not redirection
    ]


def with_root(data: Any, spell: Callable[[str], str]) -> Any:
    """JSON data in which the pack's root and the path after it, with its slash, give way to `spell(path)`."""
    if isinstance(data, dict):
        return {key: with_root(item, spell) for key, item in data.items()}
    if isinstance(data, list):
        return [with_root(item, spell) for item in data]
    return _ROOT_WITH_PATH.sub(lambda match: spell(match[1]), data) if isinstance(data, str) else data


def strings_in(data: Any, with_keys: bool = False) -> Iterator[str]:
    """Those of JSON data, at any depth."""
    if isinstance(data, Mapping):
        data = [*data, *data.values()] if with_keys else list(data.values())
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | tuple):
        for item in data:
            yield from strings_in(item, with_keys)
