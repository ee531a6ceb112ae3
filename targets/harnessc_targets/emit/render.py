"""Serialisers that keep a user's text from becoming YAML, TOML or JSON syntax, and templates for other text."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from json.encoder import encode_basestring
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_PLAIN_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*(?:[-./][A-Za-z0-9_]+)*")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_YAML_KEYWORDS = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])
# Characters that JSON leaves raw, though YAML forbids them or reads them as a line break.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_CONTROL_IN_BLOCK = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def _escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def quoted(text: str) -> str:
    """One line in double quotes that YAML, TOML and JSON all read back as `text`."""
    return _UNPRINTABLE.sub(_escape, encode_basestring(text))


@lru_cache(maxsize=16_384)  # Every target quotes the same keys and descriptions.
def _yaml_text(text: str) -> str:
    if _PLAIN_WORD.fullmatch(text) and text.lower() not in _YAML_KEYWORDS:
        return text
    # Claude Code ends a header at `---` even inside quotes, and then grants an agent every tool.
    return quoted(text).replace("---", "-\\u002d\\u002d")


def yaml_value(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, str):
        return _yaml_text(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{yaml_value(key)}: {yaml_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(yaml_value, value)) + "]"
    return json.dumps(value)


def yaml_block(data: Mapping[str, Any], indent: str = "", open_lists: bool = False) -> str:
    """A mapping in block style, in the order given. With `open_lists`, so is each mapping in a list of them."""
    text = ""
    for key, value in data.items():
        if not isinstance(value, str) and isinstance(value, Mapping) and value:
            text += f"{indent}{yaml_value(key)}:\n{yaml_block(value, indent + '  ', open_lists)}"
        elif open_lists and isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
            items = (f"{indent}  - {yaml_block(item, indent + '    ', open_lists).lstrip()}" for item in value)
            text += f"{indent}{yaml_value(key)}:\n{''.join(items)}"
        else:
            text += f"{indent}{yaml_value(key)}: {yaml_value(value)}\n"
    return text


def toml_value(value: Any) -> str:
    if isinstance(value, str):
        if "\n" not in value:
            return quoted(value)
        text = value.replace("\\", "\\\\").replace('"""', '""\\"')
        return '"""\n' + _CONTROL_IN_BLOCK.sub(_escape, text) + '"""'
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{quoted(key)} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def toml_text(data: Mapping[str, Any]) -> str:
    return "".join(
        f"{key if _BARE_KEY.fullmatch(key) else quoted(key)} = {toml_value(value)}\n" for key, value in data.items()
    )


def markdown_text(header: Mapping[str, Any], body: str) -> str:
    return f"---\n{yaml_block(header)}---\n{body}" if header else body


def present(data: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys whose value is None or an empty string."""
    return {key: value for key, value in data.items() if value is not None and value != ""}


_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).parent.parent),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(yaml=yaml_value, quoted=quoted)


def render(template: str, /, **values: Any) -> str:
    """Fill a template, named by its path under harnessc_targets. The values are data and are never evaluated."""
    return _ENVIRONMENT.get_template(template).render(values)
