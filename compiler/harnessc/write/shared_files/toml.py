"""TOML. A table of ours goes at the end, and is cut out line by line; tomlkit edits inside the user's own tables."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from harnessc.write.shared_files import toml_blocks
from harnessc.write.shared_files.nodes import Key, Keys

_HEADER = re.compile(r"[ \t]*\[.*\][ \t]*(?:#.*)?\r?\n")


def load(text: str) -> Any:
    return toml_blocks.taken_apart(tomllib.loads(text), text)


def blank(text: str, keys: Keys) -> str:
    return ""


def put(text: str, keys: Keys, members: Mapping[Key, Any]) -> str:
    if keys and toml_blocks.is_for_blocks(keys[0]):
        return toml_blocks.put(text, str(keys[0]), members)
    for name in filter(toml_blocks.is_for_blocks, () if keys else members):
        others = {key: value for key, value in members.items() if key != name}
        return toml_blocks.put(put(text, keys, others), str(name), members[name])
    tables: dict[Key, Any] = {
        key: value for key, value in members.items() if isinstance(value, dict) and isinstance(key, str)
    }
    if others := {key: value for key, value in members.items() if key not in tables}:
        text = _edited(text, keys, others)
    if not tables:
        return text
    additions = (tomlkit.dumps(_nested((*keys, key), value)) for key, value in tables.items())
    appended = "\n".join(filter(None, (drop(text, keys, list(tables), ""), *additions)))
    with suppress(tomllib.TOMLDecodeError):  # The parent may be an inline table, which nothing can extend.
        load(appended)
        return appended
    return _edited(text, keys, tables)


def drop(text: str, keys: Keys, members: Sequence[Key], blank: str) -> str:
    if keys and toml_blocks.is_for_blocks(keys[0]):
        return toml_blocks.drop(text, str(keys[0]), members)
    # tomlkit would delete the comments that follow a table with it, and leave the empty line before it.
    text = _without_tables(text, keys, set(members))
    with suppress(KeyError):  # Only those tables implied the container.
        container = _below(load(text), keys)
        if left := [key for key in members if isinstance(container, list) or key in container]:
            return _edited(text, keys, dict.fromkeys(left))
    return text


def _nested(keys: Keys, value: Any) -> Any:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _edited(text: str, keys: Keys, members: Mapping[Key, Any]) -> str:
    """TOML has no null, so None deletes."""
    document = tomlkit.parse(text)
    container = _below(document, keys)
    inline = container.as_string() if isinstance(container, InlineTable) else ""
    for key, value in members.items():
        if value is None:
            del container[key]
        elif isinstance(key, int) and key == len(container):
            container.append(value)
        else:
            container[key] = value
    edited = tomlkit.dumps(document)
    if not inline:
        return edited
    # Each edit would otherwise leave one more space before the closing brace.
    ending = inline[len(inline[:-1].rstrip()) :]
    table = container.as_string()
    around = ((text[: found.start()], text[found.end() :]) for found in re.finditer(re.escape(inline), text))
    return next((a + table[:-1].rstrip() + ending + b for a, b in around if a + table + b == edited), edited)


def _below(container: Any, keys: Keys) -> Any:
    return _below(container[keys[0]], keys[1:]) if keys else container


def _without_tables(text: str, keys: Keys, names: Collection[Key]) -> str:
    kept: list[str] = []
    spacing: list[str] = []
    is_ours = False
    for line in re.findall(r".*\n", text):
        if not line.strip():
            spacing.append(line)
            continue
        if (header := _header(line)) is not None:
            is_ours = header[: len(keys)] == keys and len(header) > len(keys) and header[len(keys)] in names
        if not is_ours or line.lstrip().startswith("#"):
            kept += [*spacing, line] if kept or text.startswith("".join(spacing) + line) else [line]
        elif header:
            kept += spacing[:-1]
        spacing = []
    return "".join(kept + spacing)


def _header(line: str) -> Keys | None:
    if not _HEADER.fullmatch(line):
        return None
    keys: list[str] = []
    with suppress(tomllib.TOMLDecodeError):
        table = load(line)
        while isinstance(table, dict) and table:
            keys += table
            table = table[keys[-1]]
    return tuple(keys) or None
