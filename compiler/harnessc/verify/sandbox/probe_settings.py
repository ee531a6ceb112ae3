"""Adds a probe's keys to a settings file in the sandbox."""

import io
import json
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from ruamel.yaml import YAML


def _yaml_text(data: Any) -> str:
    text = io.StringIO()
    YAML().dump(data, text)
    return text.getvalue()


FORMATS: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    ".json": (json.loads, json.dumps),
    ".toml": (tomlkit.loads, tomlkit.dumps),
    ".yaml": (lambda text: YAML().load(text), _yaml_text),
}


def merged(path: Path, data: Mapping[str, Any]) -> str:
    load, dump = FORMATS[path.suffix]
    document = (load(path.read_text("utf-8-sig")) if path.exists() else None) or {}
    _update(document, data)
    return dump(document)


def _update(document: MutableMapping[str, Any], data: Mapping[str, Any]) -> None:
    for key, value in data.items():
        if isinstance(value, Mapping) and isinstance(document.get(key), MutableMapping):
            _update(document[key], value)
        else:
            document[key] = value
