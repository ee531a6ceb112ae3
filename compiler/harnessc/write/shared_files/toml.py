"""TOML. A table of ours goes at the end, and is cut out line by line; tomlkit edits inside the user's own tables."""

import re
import tomllib
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from harnessc.write.shared_files.nodes import Keys

_HEADER = re.compile(r"[ \t]*\[.*\][ \t]*(?:#.*)?\r?\n")


def load(text: str) -> Any:
    return tomllib.loads(text)


def blank(text: str, keys: Keys) -> str:
    return ""


def put(text: str, keys: Keys, value: Any) -> str:
    addition = value
    for key in reversed(keys):
        addition = {key: addition}
    if isinstance(value, dict) and isinstance(keys[-1], str):
        rest = drop(text, keys, "")
        appended = (rest and rest + "\n") + tomlkit.dumps(addition)
        with suppress(tomllib.TOMLDecodeError):  # The parent may be an inline table, which nothing can extend.
            load(appended)
            return appended
    return _edited(text, keys, value)


def drop(text: str, keys: Keys, blank: str) -> str:
    # tomlkit would delete the comments that follow a table with it, and leave the empty line before it.
    text = _without_table(text, keys)
    with suppress(KeyError):  # It was a table with a header, or one that only its own tables implied.
        _below(load(text), keys)
        return _edited(text, keys, None)
    return text


def _edited(text: str, keys: Keys, value: Any) -> str:
    """TOML has no null, so None deletes."""
    document = tomlkit.parse(text)
    container = _below(document, keys[:-1])
    inline = container.as_string() if isinstance(container, InlineTable) else ""
    if value is None:
        del container[keys[-1]]
    elif keys[-1] == len(container):
        container.append(value)
    else:
        container[keys[-1]] = value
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


def _without_table(text: str, keys: Keys) -> str:
    kept: list[str] = []
    spacing: list[str] = []
    is_ours = False
    for line in re.findall(r".*\n", text):
        if not line.strip():
            spacing.append(line)
            continue
        if (header := _header(line)) is not None:
            is_ours = header[: len(keys)] == keys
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
